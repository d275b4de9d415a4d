"""Look for damage in the database and the data folder."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, deserialize
from sqlalchemy import select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.masks import decode_mask
from foodseg.locations import home
from foodseg.progress import Progress, silent, tracked
from foodseg.store import discarding, files
from foodseg.store.database import reading, writing
from foodseg.store.schema.experiment import Model, Photo, Study, Truth
from foodseg.store.schema.image import Image
from foodseg.store.schema.review import Revision
from foodseg.study.access.rights import DELETION, log, require_admin

_BEING_WRITTEN = 60  # seconds for which a new file may still be waiting for its row


@dataclass
class CheckReport:
    photos: int = 0
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        found = names.counted(len(self.problems), "fault") if self.problems else "no fault"
        return f"Checked the database and {names.counted(self.photos, 'photo')}; found {found}."


def check(tidy: bool = False, progress: Progress = silent) -> CheckReport:
    """With `tidy`, also delete the files that belong to no photo, as a crash may leave."""
    report = CheckReport()
    with discarding.keeping_files(), reading() as session:
        require_admin(session)
        progress("Checking the database", 0, 0)
        report.problems += [Problem("The database", fault) for fault in _database_faults(session)]
        pictures = session.execute(select(Study.name, Photo.name, Photo.sha256).join(Photo)).all()
        for study, name, sha256 in tracked(pictures, "Checking photos", progress):
            if fault := files.fault_of(sha256):
                report.problems.append(Problem(f"{name} in “{study}”", fault))
        report.photos, strays = len(pictures), _strays(session)
    discarding.purge()
    for entry in home().iterdir() if os.name == "posix" and home().stat().st_mode & 0o077 else ():
        if entry.stat().st_mode & 0o077:
            report.problems.append(Problem(str(entry), "Other users can open it; chmod go-rwx it."))
    if strays:
        count = names.counted(len(strays), "file")
        report.notes.append(
            _tidied() if tidy else f"{count} of no photo; --tidy deletes such files."
        )
    return report


def _database_faults(session: Session) -> Iterator[str]:
    connection = session.connection()
    if connection.dialect.name == "sqlite":
        yield from (
            f"{r}." for (r,) in connection.exec_driver_sql("PRAGMA integrity_check") if r != "ok"
        )
        for table, row, *_ in connection.exec_driver_sql("PRAGMA foreign_key_check"):
            yield f"Row {row} of {table} refers to one that is gone."
    for photo_id, mask in ((Truth.photo_id, Truth.mask), (Revision.photo_id, Revision.item_map)):
        for photo, png in session.execute(select(photo_id, mask).execution_options(yield_per=100)):
            try:
                decode_mask(png)
            except FoodsegError:
                yield f"An outline of photo {photo} is damaged."
    for model, weights in session.execute(select(Model.id, Model.weights).filter_by(chosen=True)):
        try:
            deserialize(weights)
        except SafetensorError:
            yield f"Model {model} is damaged; train again."


def _strays(session: Session) -> list[Path]:
    known, settled = set(session.scalars(select(Image.sha256))), time.time() - _BEING_WRITTEN
    unknown = (file for file in files.every_file() if file.stem not in known)
    return [file for file in unknown if file.exists() and file.stat().st_mtime < settled]


def _tidied() -> str:
    with discarding.keeping_files(), writing() as session:
        strays = _strays(session)
        for file in strays:
            file.unlink(missing_ok=True)
        done = f"Deleted {names.counted(len(strays), 'file')} of no photo."
        log(session, DELETION, done)
    return done
