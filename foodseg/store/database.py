"""Open the database, SQLite or PostgreSQL, and hand out transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, DataError, IntegrityError
from sqlalchemy.orm import Session

from foodseg.errors import BusyError, FoodsegError
from foodseg.locations import PRIVATE, data_folder
from foodseg.store.migrations import bring_up_to_date

# One writer at a time in both, so that the same code is right in both. A reader never waits.
_BEGIN = {
    # SQLite would refuse, not wait, to turn a stale reader into a writer.
    "sqlite": {"read": "BEGIN", "write": "BEGIN IMMEDIATE"},
    "postgresql": {
        "read": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "write": "SELECT pg_advisory_xact_lock(1718579044)",
    },
}


def reading() -> AbstractContextManager[Session]:
    """One consistent view."""
    return _transaction("read")


def writing() -> AbstractContextManager[Session]:
    return _transaction("write")


def sqlite_engine(file: Path) -> Engine:
    file.touch(mode=PRIVATE)
    engine = _engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 60})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # so that ours is the only BEGIN
        for setting in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")

    return engine


def scrub() -> None:
    """Rewrite the database, so that nothing that was deleted lingers in its files."""
    with _in_plain_words():
        engine = _open(*_address())
        with engine.execution_options(intent=None, **_autocommit(engine)).connect() as connection:
            connection.exec_driver_sql("VACUUM")
            if engine.name == "sqlite":
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _autocommit(engine: Engine) -> dict[str, str]:
    return {} if engine.name == "sqlite" else {"isolation_level": "AUTOCOMMIT"}


@contextmanager
def _transaction(intent: str) -> Iterator[Session]:
    with _in_plain_words():
        engine = _for(intent, *_address())
        with Session(engine, expire_on_commit=False) as session, session.begin():
            yield session


@contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise
    except DataError as error:
        raise FoodsegError("That is not something that the database can hold.") from error
    except DatabaseError as error:
        url, home = _address()
        name = "at FOODSEG_DATABASE_URL" if url else home / "foodseg.db"
        cause = str(error.orig).partition("\n")[0]
        raise BusyError(f"The database {name} cannot be used: {cause}.") from error


def _address() -> tuple[str, Path]:
    return os.environ.get("FOODSEG_DATABASE_URL", ""), data_folder()


@cache
def _for(intent: str, url: str, home: Path) -> Engine:
    return _open(url, home).execution_options(intent=intent)


@cache
def _open(url: str, home: Path) -> Engine:
    engine = _postgresql_engine(url) if url else sqlite_engine(home / "foodseg.db")
    with FileLock(home / "migration.lock", mode=PRIVATE):
        bring_up_to_date(engine, backups=home / "backups")
        if not url:
            with engine.execution_options(intent=None).connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    return engine


def _postgresql_engine(address: str) -> Engine:
    try:
        url = make_url(address)
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise ArgumentError
        return _engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True)
    except (ArgumentError, ValueError):
        raise FoodsegError(
            "FOODSEG_DATABASE_URL must look like postgresql://user:password@host/database."
        ) from None
    except ImportError:
        raise FoodsegError("PostgreSQL needs a driver: pip install 'psycopg[binary]'.") from None


def _engine(url: URL, **options: object) -> Engine:
    # A failed statement's values would otherwise put participants' codes into logs.
    engine = create_engine(url, max_overflow=-1, hide_parameters=True, **options)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if intent := connection.get_execution_options().get("intent", "read"):
            connection.exec_driver_sql(_BEGIN[engine.name][intent])

    return engine
