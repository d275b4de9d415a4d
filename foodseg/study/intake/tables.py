"""Import and download food tables, and tie studies to them."""

import os
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.sources import Source, from_disk, from_uploads, unzipped
from foodseg.formats.tables import MAX_TABLE_BYTES, TABLE_SUFFIXES
from foodseg.nutrition.builtin import FIGURES_RELEASE
from foodseg.nutrition.food_table import FNDDS, FPED
from foodseg.progress import Progress, silent, tracked
from foodseg.store import food_tables
from foodseg.store.database import reading, writing
from foodseg.store.schema.experiment import Study
from foodseg.store.schema.nutrition import FoodTable
from foodseg.store.studies import all_studies
from foodseg.study.access.actors import actor_in
from foodseg.study.access.rights import (
    EDIT,
    INVESTIGATOR,
    VIEWER,
    changing,
    log,
    require_admin,
    study_for,
)

_USDA = "https://www.ars.usda.gov/ARSUserFiles/80400530/apps/"
_WORKBOOKS = "FNDDS Nutrient Values", "Foods and Beverages", "Portions and Weights"
USDA_FILES = (
    *(f"{FIGURES_RELEASE} FNDDS At A Glance - {part}.xlsx" for part in _WORKBOOKS),
    "FPED_1720.xls",
)


@dataclass
class TablesReport:
    sentences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return " ".join(self.sentences)


def import_nutrients(
    files: str | Path | Iterable[str | Path], study: str | None = None, progress: Progress = silent
) -> TablesReport:
    """Import food tables from files, folders or zips. A `study` is then tied to them."""
    places = [files] if isinstance(files, str | Path) else files
    return import_sources(
        [found for place in places for found in from_disk(place)], study, progress
    )


def download_usda(
    study: str | None = None, progress: Progress = silent, switch: bool = True
) -> TablesReport:
    with reading() as session:
        _asking(session, study)
    address, files = os.environ.get("FOODSEG_USDA_URL", _USDA).rstrip("/"), []
    for name in tracked(USDA_FILES, "Downloading from USDA", progress):
        try:
            with urllib.request.urlopen(f"{address}/{quote(name)}", timeout=30) as reply:
                files.append((name, reply.read(MAX_TABLE_BYTES + 1)))
        except (OSError, HTTPException) as error:
            raise _not_downloaded(f"“{name}” could not be downloaded") from error
    try:
        return import_sources(from_uploads(files), study, progress, switch)
    except FoodsegError as error:
        raise _not_downloaded(str(error).rstrip(".")) from error


def import_sources(
    sources: Iterable[Source], study: str | None, progress: Progress = silent, switch: bool = True
) -> TablesReport:
    """Nothing is stored unless every table can be read.

    Without `switch`, `study` takes up only the sources of which it has no figures yet.
    """
    with reading() as session:
        _asking(session, study)
    given = [member for source in sources for member in unzipped(source)]
    files = [each for each in given if each.path.suffix.lower() in TABLE_SUFFIXES]
    if not files:
        raise FoodsegError("There are no CSV or Excel tables there.")
    report = TablesReport()
    for table in read_food_tables(tracked(files, "Reading tables", progress)):
        with writing() as session:
            asking, admin = _asking(session, study), actor_in(session).admin
            chosen = asking.id if asking else None
            row, is_new = food_tables.add_table(session, table)
            is_for_all = not asking or (admin and row.source in (FNDDS, FPED))
            row.owner_id = None if is_for_all else chosen if is_new else row.owner_id
            log(session, EDIT, f"Added the food table {label_of(row)}", asking)
            # Elsewhere a table is used unasked only if it changes no figure that is known.
            only_adds = row.source == FPED or (row.source, row.release) == (FNDDS, FIGURES_RELEASE)
            users = []
            for each in all_studies(session) if admin or not asking else [asking]:
                tied = food_tables.tables_of(session, each.id).get(row.source)
                is_asked = each.id == chosen and (switch or not (tied or row.source == FNDDS))
                if is_asked or tied is row or (only_adds and not tied):
                    food_tables.tie(session, each.id, row)
                    users.append(each.name)
        count = names.counted(len(table.entries), "food")
        used = f"used by {names.some_of(users)}" if users else "no study uses it yet"
        report.sentences.append(
            f"{'Added' if is_new else 'Already there:'} {label_of(row)} ({count}); {used}."
        )
        report.notes += table.notes
    return report


def label_of(table: FoodTable) -> str:
    return f"{table.source} {table.release}"


def releases(study: str) -> tuple[list[FoodTable], dict[str, FoodTable]]:
    """The tables that the study may use, and those that it does by source."""
    with reading() as session:
        row = study_for(session, study, VIEWER)
        return _open_to(session, row), food_tables.tables_of(session, row.id)


def use_table(study: str, table_id: int) -> None:
    with changing(study, INVESTIGATOR, "Chose another food table") as (session, row):
        table = next((each for each in _open_to(session, row) if each.id == table_id), None)
        if table is None:
            raise FoodsegError("There is no such food table.")
        food_tables.tie(session, row.id, table)


def _open_to(session: Session, study: Study) -> list[FoodTable]:
    """A study's own tables are seen only by its people."""
    tied, admin = food_tables.tables_of(session, study.id).values(), actor_in(session).admin
    every = food_tables.all_tables(session)
    return [
        table for table in every if admin or table.owner_id in (None, study.id) or table in tied
    ]


def _asking(session: Session, study: str | None) -> Study | None:
    if not study:
        require_admin(session)
    return study_for(session, study, INVESTIGATOR) if study else None


def _not_downloaded(cause: str) -> FoodsegError:
    return FoodsegError(
        f"{cause}; get the FNDDS “At A Glance” workbooks and FPED from USDA's Food Surveys "
        "Research Group at ars.usda.gov, and import those files."
    )
