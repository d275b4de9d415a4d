"""Add an archive's studies to those that are here. Nothing that is here is replaced."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Connection, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.sources import MAX_FILE_BYTES, check_expansion
from foodseg.locations import data_folder
from foodseg.progress import Progress, silent, tracked
from foodseg.store import accounts, discarding, files, studies
from foodseg.store.database import reading, sqlite_engine, writing
from foodseg.store.migrations import bring_up_to_date, copy_sqlite, format_of
from foodseg.store.schema.experiment import Photo, Study
from foodseg.store.schema.image import Image
from foodseg.study.access import rights
from foodseg.study.access.actors import actor_in
from foodseg.study.backups.archiving import DATABASE, ArchiveReport, member_name
from foodseg.study.backups.merging import Merger


def restore(
    file: str | Path, study: str | None = None, name: str | None = None, progress: Progress = silent
) -> ArchiveReport:
    """From a backup, a study's archive, or a database whose photos are in the data folder.

    Args:
        study: only this one of its studies, and no accounts.
        name: a new name, for the one study.
    """
    with reading() as session:
        rights.require_admin(session)
    with _opened(Path(file).expanduser()) as (source, archive), discarding.keeping_files():
        wanted = _wanted(source, study, name)
        with reading() as session:
            _check_free(session, wanted)
        pictures = source.execute(
            select(Photo.sha256, Photo.name).where(Photo.study_id.in_(wanted))
        ).all()
        report = ArchiveReport("Restored", list(wanted.values()), len(pictures))
        for sha256, photo in tracked(pictures, "Copying photos", progress):
            if not _has_files(sha256, archive):
                report.problems.append(Problem(photo, files.GONE))
        progress("Copying the database", 0, 0)
        with writing() as session:
            _check_free(session, wanted)
            is_whole, has_accounts = study is None, accounts.any_account(session)
            actor = actor_in(session).name  # before any accounts arrive
            Merger(source, session, wanted, is_whole).run(
                with_accounts=is_whole and not has_accounts
            )
            _black_out_both(source, session)
            rights.log(session, rights.EDIT, str(report), actor=actor)
        if has_accounts:
            report.notes.append("Accounts and roles here are unchanged; give people their roles.")
    discarding.purge()
    return report


@contextmanager
def _opened(file: Path) -> Iterator[tuple[Connection, zipfile.ZipFile | None]]:
    """A copy of its database, in today's format."""
    if not file.is_file():
        raise FoodsegError(f"There is no file {file}.")
    damaged = FoodsegError(f"{file} is damaged, or is not an archive of foodseg's.")
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(dir=data_folder()))
        database, archive = Path(scratch, DATABASE), None
        try:
            if file.suffix.lower() == ".db":
                copy_sqlite(file, database)
            else:
                archive = stack.enter_context(zipfile.ZipFile(file))
                check_expansion(archive.infolist())
                with archive.open(DATABASE) as packed, database.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            engine = sqlite_engine(database)
            stack.callback(engine.dispose)
            with engine.connect() as source:
                if (
                    not format_of(source)
                    or source.exec_driver_sql("PRAGMA foreign_key_check").first()
                ):
                    raise damaged
            bring_up_to_date(engine, backups=None)
            source = stack.enter_context(engine.connect())
            # They become file names.
            if not all(
                re.fullmatch("[0-9a-f]{64}", h) for h in source.scalars(select(Image.sha256))
            ):
                raise damaged
            yield source, archive
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, SQLAlchemyError) as error:
            raise damaged from error


def _wanted(source: Connection, study: str | None, name: str | None) -> dict[int, str]:
    """By id in the archive, the name that each will have here."""
    every = {row.id: row.name for row in source.execute(select(Study.id, Study.name))}
    wanted = {
        n: each for n, each in every.items() if study is None or names.key(each) == names.key(study)
    }
    if (study is not None or name is not None) and len(wanted) != 1:
        raise FoodsegError(f"Name one of the archive's studies: {', '.join(every.values())}.")
    return wanted if name is None else dict.fromkeys(wanted, names.checked(name, "study's name"))


def _check_free(session: Session, wanted: dict[int, str]) -> None:
    for name in wanted.values():
        if studies.find_study(session, name):
            raise FoodsegError(
                f"There is already a study “{name}”; restore it under another name with --study "
                "and --name, or into an empty data folder."
            )


def _has_files(sha256: str, archive: zipfile.ZipFile | None) -> bool:
    if archive and not files.has_photo(sha256):
        for kind in files.KINDS:
            try:
                with archive.open(member_name(kind, sha256)) as member:
                    files.store_file(kind, sha256, member.read(MAX_FILE_BYTES))
            except (KeyError, zipfile.BadZipFile, zlib.error):
                return False
    return files.has_photo(sha256)


def _black_out_both(source: Connection, session: Session) -> None:
    """Where a picture was here already, what either side has blacked out is black."""
    theirs = {row.sha256: row.blacked_out for row in source.execute(select(Image.__table__))}
    for row in session.execute(select(Image.__table__)).all():
        boxes = theirs.get(row.sha256, row.blacked_out)
        if boxes != row.blacked_out:
            image = session.get_one(Image, row.sha256)
            image.blacked_out = row.blacked_out + [b for b in boxes if b not in row.blacked_out]
            if files.has_photo(row.sha256):
                files.black_out(row.sha256, image.blacked_out)
