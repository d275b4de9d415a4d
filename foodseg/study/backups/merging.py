"""Copy studies' rows into the live database, under ids that it has never used."""

import ast
import math
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection, Table, func, select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.store import food_tables
from foodseg.store.rows import Row, copy_rows, highest_id
from foodseg.store.schema import Base
from foodseg.store.schema.image import Image
from foodseg.store.schema.nutrition import FoodTable
from foodseg.store.selections import selection
from foodseg.study.setups import fingerprint_of

_STEP = 100  # a meal is chosen for double review by the last two digits of its id


class Merger:
    def __init__(
        self, source: Connection, session: Session, wanted: dict[int, str], is_whole: bool
    ) -> None:
        """`wanted` gives each study's name by its id in `source`."""
        self._source, self._session, self._wanted = source, session, wanted
        self._only = None if is_whole else next(iter(wanted))
        self._shifts = {
            name: self._shift_of(table)
            for name, table in Base.metadata.tables.items()
            if "id" in table.c
        }
        self._images = set(session.scalars(select(Image.sha256)))
        ours = {(t.source, t.digest): t.id for t in food_tables.all_tables(session)}
        self._same_tables = {
            table.id: ours[table.source, table.digest]
            for table in source.execute(select(FoodTable.__table__))
            if (table.source, table.digest) in ours
        }

    def run(self, with_accounts: bool) -> None:
        for table, rows in selection(self._only, with_accounts, list(self._same_tables)).items():
            copy_rows(self._source, self._session.connection(), table, rows, self._changer(table))

    def _shift_of(self, table: Table) -> int:
        lowest = self._source.scalar(select(func.min(table.c.id))) or 1
        short = highest_id(self._session.connection(), table) + 1 - lowest
        return _STEP * math.ceil(max(short, 0) / _STEP)

    def _new_id(self, table: str, old: int | None) -> int | None:
        if table == "food_tables" and old in self._same_tables:
            return self._same_tables[old]
        return old and old + self._shifts[table]

    def _changer(self, table: Table) -> Callable[[Row], Row | None]:
        ids = {
            k.parent.name: k.column.table.name for k in table.foreign_keys if k.column.name == "id"
        }
        ids |= {"id": table.name} if "id" in table.c else {}
        special = getattr(self, f"_in_{table.name}", dict)
        return lambda row: special(
            row | {name: self._new_id(of, row[name]) for name, of in ids.items()}
        )

    # What the schema's references do not show.

    def _in_studies(self, row: Row) -> Row:
        name = self._wanted[row["id"] - self._shifts["studies"]]
        return row | {"name": name, "key": names.key(name)}

    def _in_images(self, row: Row) -> Row | None:
        return None if row["sha256"] in self._images else row

    def _in_food_tables(self, row: Row) -> Row:
        owner = row["owner_id"] and (self._only or row["owner_id"])
        release = food_tables.free_release(self._session, row["source"], row["release"])
        return row | {"release": release, "owner_id": self._new_id("studies", owner)}

    def _in_runs(self, row: Row) -> Row:
        return row | {
            "fingerprint": fingerprint_of(row["engine"], row["model_id"], row["settings"])
        }

    def _in_revisions(self, row: Row) -> Row:
        return (
            row | {"key": names.digest(f"{row['id']}{row['key']}")}
            if self._shifts["revisions"]
            else row
        )

    def _in_meal_amounts(self, row: Row) -> Row:
        photo_id, truth_id, run_id = (
            partial(self._new_id, t) for t in ("photos", "truths", "runs")
        )
        basis = [
            (photo_id(photo), phase, review, truth_id(truth), run_id(run))
            for photo, phase, review, truth, run in ast.literal_eval(row["photos"])
        ]
        servings = [each | {"photo_id": photo_id(each["photo_id"])} for each in row["servings"]]
        return row | {"photos": repr(basis), "servings": servings}
