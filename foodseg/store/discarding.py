"""Delete the files of pictures that no study uses, even if the process dies on the way."""

from contextlib import suppress

from filelock import FileLock, Timeout
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from foodseg.locations import PRIVATE, data_folder
from foodseg.store import files
from foodseg.store.database import reading, writing
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.image import Discarded, Image


def discard_unused_images(session: Session) -> None:
    """Their files go at the next `purge`."""
    session.flush()
    unused = delete(Image).where(~exists().where(Photo.sha256 == Image.sha256))
    for sha256 in session.scalars(unused.returning(Image.sha256)).all():
        session.add(Discarded(sha256=sha256))


def purge() -> None:
    with reading() as session:
        if session.scalar(select(Discarded.id).limit(1)) is None:
            return
    # As a writer, so that no import takes a file up just before it goes.
    with suppress(Timeout), keeping_files().acquire(timeout=3), writing() as session:
        unused = select(Discarded.sha256).where(Discarded.sha256.not_in(select(Image.sha256)))
        files.delete_photos(set(session.scalars(unused)))
        session.execute(delete(Discarded))


def keeping_files() -> FileLock:
    """While it is held, no file is purged. Its holder purges afterwards."""
    return FileLock(data_folder() / "backup.lock", mode=PRIVATE)
