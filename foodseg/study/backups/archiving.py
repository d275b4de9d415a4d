"""Write everything, or one study, to a zip of an SQLite file and the photos."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from foodseg import names
from foodseg.errors import BusyError, FoodsegError, Problem
from foodseg.formats.output_folders import replacing
from foodseg.locations import PRIVATE, data_folder
from foodseg.progress import Progress, silent, tracked
from foodseg.store import discarding, files
from foodseg.store.database import reading, writing
from foodseg.store.migrations import migrate, plain_sqlite
from foodseg.store.photos import photo_files
from foodseg.store.rows import copy_rows
from foodseg.store.schema.experiment import Photo, Study
from foodseg.store.selections import selection
from foodseg.study.access import rights

DATABASE = "foodseg.db"
_MOST_IN_MEMORY = 2 * 10**9  # bytes


@dataclass
class ArchiveReport:
    verb: str
    studies: list[str]
    photos: int
    problems: list[Problem] = field(default_factory=list)  # photos whose files are missing
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        which = names.some_of([f"“{name}”" for name in self.studies]) or "no study"
        return f"{self.verb} {which}, with {names.counted(self.photos, 'photo')}."


def backup(
    file: str | Path, study: str | None = None, progress: Progress = silent
) -> ArchiveReport:
    """As things stood at one moment, while work goes on. One study comes without accounts."""
    file = Path(file).expanduser()
    if file.exists():
        raise FoodsegError(f"{file} already exists; name a new file, such as study-2027-01-31.zip.")
    study_id = _allowed(study)
    file.parent.mkdir(parents=True, exist_ok=True)
    with _files_kept(), tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        progress("Copying the database", 0, 0)
        database = Path(scratch, DATABASE)
        with reading() as session, plain_sqlite(database) as copy:
            migrate(copy, "head")
            for table, rows in selection(study_id, accounts=not study_id).items():
                copy_rows(session.connection(), copy, table, rows)
            pictures = copy.execute(select(Photo.sha256, Photo.name)).all()
            report = ArchiveReport(
                "Backed up", list(copy.scalars(select(Study.name))), len(pictures)
            )
        with replacing(file, PRIVATE) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.write(database, DATABASE, zipfile.ZIP_DEFLATED, 1)
            for sha256, name in tracked(
                list({p.sha256: p for p in pictures}.values()), "Copying photos", progress
            ):
                try:
                    for kind in files.KINDS:
                        archive.writestr(member_name(kind, sha256), files.photo_bytes(sha256, kind))
                except FoodsegError as error:
                    report.problems.append(Problem(name, str(error)))
    return report


def study_archive(study: str) -> bytes:
    """For a browser, which gets it from memory."""
    with reading() as session:
        row = rights.study_for(session, study, rights.INVESTIGATOR)
        stored = {files.file_of("photos", photo.sha256) for photo in photo_files(session, row.id)}
    if sum(file.stat().st_size for file in stored if file.exists()) > _MOST_IN_MEMORY:
        raise FoodsegError("It is too large for a download; use `foodseg backup FILE --study`.")
    with tempfile.TemporaryDirectory(dir=data_folder()) as scratch:
        backup(Path(scratch, "study.zip"), study)
        return Path(scratch, "study.zip").read_bytes()


def member_name(kind: str, sha256: str) -> str:
    return f"{kind}/{sha256[:2]}/{sha256}.jpg"


def _allowed(study: str | None) -> int | None:
    with reading() as session:
        row = None if study is None else rights.study_for(session, study, rights.INVESTIGATOR)
        if row is None:
            rights.require_admin(session)
    with suppress(BusyError), writing() as session:  # a full disk is a reason to back up
        rights.log(session, rights.EXPORT, f"Exported {'an archive' if row else 'a backup'}", row)
    return row.id if row else None


@contextmanager
def _files_kept() -> Iterator[None]:
    try:
        with discarding.keeping_files():
            yield
    finally:
        discarding.purge()
