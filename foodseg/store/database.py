"""Open the SQLite file, bring it up to date, and hand out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError
from sqlalchemy.orm import Session

from foodseg.errors import BusyError, FoodsegError
from foodseg.locations import BUNDLE, data_folder


def reading() -> AbstractContextManager[Session]:
    """One consistent view, which never waits for a writer."""
    return _transaction("BEGIN")


def writing() -> AbstractContextManager[Session]:
    """Takes the write lock at once: SQLite would refuse, not wait, to upgrade a stale reader."""
    return _transaction("BEGIN IMMEDIATE")


def migration_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(BUNDLE / "db" / "migrations").replace("%", "%%"))
    return config


@contextmanager
def _transaction(begin: str) -> Iterator[Session]:
    file = data_folder() / "foodseg.db"
    try:
        engine = _open(file).execution_options(begin=begin)
        with Session(engine, expire_on_commit=False) as session, session.begin():
            yield session
    except IntegrityError:
        raise
    except DatabaseError as error:
        raise BusyError(f"The database {file} cannot be used: {error.orig}.") from error


@cache
def _open(file: Path) -> Engine:
    file.touch(mode=0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(file)), connect_args={"timeout": 60}, max_overflow=-1
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # so that `begin` below is the only BEGIN
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))

    with FileLock(file.with_name("migration.lock")), engine.begin() as connection:
        try:
            command.upgrade(migration_config(connection), "head")
        except CommandError as error:
            raise FoodsegError(
                f"{file} was written by a newer foodseg; upgrade foodseg to open it."
            ) from error
    return engine
