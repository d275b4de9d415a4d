"""Food tables, which never change once they are stored, and the studies that are tied to them."""

import hashlib
from collections.abc import Collection
from itertools import chain, count
from typing import Any

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from foodseg.nutrition.food_table import Entry, Table
from foodseg.nutrition.nutrients import EVERY
from foodseg.store.schema.intake import StudyTable
from foodseg.store.schema.nutrition import FoodTable, Nutrient, NutrientAmount, Portion, TableFood


def all_tables(session: Session) -> list[FoodTable]:
    """By source, and then oldest first."""
    return list(
        session.scalars(
            select(FoodTable).order_by(FoodTable.source, FoodTable.release, FoodTable.id)
        )
    )


def add_table(session: Session, table: Table) -> tuple[FoodTable, bool]:
    """The row, and whether it is new. Other figures under a known name become a further edition."""
    digest = hashlib.sha256(repr(table.entries).encode()).hexdigest()
    alike = [each for each in all_tables(session) if each.source == table.source]
    if same := next((each for each in alike if each.digest == digest), None):
        return same, False
    release = free_release(session, table.source, table.release)
    row = FoodTable(source=table.source, release=release, digest=digest)
    session.add(row)
    session.flush()

    codes = [code for code in EVERY if any(code in entry.per_100_g for entry in table.entries)]
    nutrients = [Nutrient(table_id=row.id, name=code, unit=EVERY[code].unit) for code in codes]
    session.add_all(nutrients)
    session.flush()
    nutrient_id = {each.name: each.id for each in nutrients}
    first = (session.scalar(select(func.max(TableFood.id))) or 0) + 1
    entries = list(enumerate(table.entries, start=first))
    rows: dict[Any, list[dict[str, Any]]] = {
        TableFood: [
            {"id": n, "table_id": row.id, "code": e.code, "name": e.name, "synonyms": e.synonyms}
            for n, e in entries
        ],
        NutrientAmount: [
            {"table_food_id": n, "nutrient_id": nutrient_id[code], "per_100_g": amount}
            for n, entry in entries
            for code, amount in entry.per_100_g.items()
        ],
        Portion: [
            {"table_food_id": n, "description": measure, "grams": grams}
            for n, entry in entries
            for measure, grams in entry.portions.items()
        ],
    }
    for kind, values in rows.items():
        if values:
            session.connection().execute(insert(kind), values)
    return row, True


def free_release(session: Session, source: str, release: str) -> str:
    taken = set(session.scalars(select(FoodTable.release).filter_by(source=source)))
    editions = chain([release], (f"{release}, edition {number}" for number in count(2)))
    return next(each for each in editions if each not in taken)


def tables_of(session: Session, study_id: int) -> dict[str, FoodTable]:
    """By source."""
    query = select(FoodTable).join(StudyTable).where(StudyTable.study_id == study_id)
    return {table.source: table for table in session.scalars(query.order_by(FoodTable.source))}


def tie(session: Session, study_id: int, table: FoodTable) -> None:
    """In place of any other release of its source."""
    if before := tables_of(session, study_id).get(table.source):
        session.execute(delete(StudyTable).filter_by(study_id=study_id, table_id=before.id))
    session.add(StudyTable(study_id=study_id, table_id=table.id))


def names_in(session: Session, table_id: int) -> list[Entry]:
    """Without their figures."""
    query = select(TableFood.code, TableFood.name, TableFood.synonyms).filter_by(table_id=table_id)
    return [Entry(*row) for row in session.execute(query.order_by(TableFood.id))]


def entries_in(session: Session, table_id: int, codes: Collection[str]) -> dict[str, Entry]:
    wanted = TableFood.table_id == table_id, TableFood.code.in_(codes)
    foods = session.execute(select(TableFood.code, TableFood.name).where(*wanted))
    entries = {code: Entry(code, name) for code, name in foods}
    amounts = select(TableFood.code, Nutrient.name, NutrientAmount.per_100_g).select_from(
        NutrientAmount
    )
    for code, nutrient, amount in session.execute(
        amounts.join(TableFood).join(Nutrient).where(*wanted)
    ):
        entries[code].per_100_g[nutrient] = amount
    portions = select(TableFood.code, Portion.description, Portion.grams).join(Portion)
    for code, measure, grams in session.execute(portions.where(*wanted).order_by(Portion.id)):
        entries[code].portions[measure] = grams
    return entries
