"""Bring a database to today's format, and copy one whole."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import URL, Connection, Engine, MetaData, NullPool, create_engine, inspect, text

from foodseg.errors import BusyError, FoodsegError
from foodseg.formats.output_folders import replacing
from foodseg.locations import BUNDLE, PRIVATE
from foodseg.store.rows import copy_rows

if TYPE_CHECKING:
    from alembic.config import Config

_SCRIPTS = BUNDLE / "db" / "migrations"


def bring_up_to_date(engine: Engine, backups: Path | None) -> None:
    """In one transaction, after a copy has gone to `backups`."""
    formats = sorted(script.name[:4] for script in _SCRIPTS.glob("versions/[0-9]*.py"))
    with engine.connect() as connection:
        found = format_of(connection)
        if found == formats[-1]:
            return
        if found and found not in formats:
            raise FoodsegError(
                "The data was written by a newer foodseg; upgrade foodseg to open it."
            )
        if found and backups:
            backups.mkdir(mode=0o700, exist_ok=True)
            name = f"format-{found}-{datetime.now():%Y%m%d-%H%M%S}.db"
            with replacing(backups / name, PRIVATE) as file:
                copy_database(connection, file)
    with engine.execution_options(intent="write").begin() as connection:
        migrate(connection, "head")


def format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def migrate(connection: Connection, format: str) -> None:
    from alembic import command  # slow to import, and seldom needed

    command.upgrade(migration_config(connection), format)


def migration_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config


def copy_database(source: Connection, file: Path) -> None:
    """Into an SQLite file of the same format, as it stood at one moment."""
    if source.dialect.name == "sqlite":
        copy_sqlite(Path(str(source.engine.url.database)), file)
        return
    with plain_sqlite(file) as target:
        migrate(target, str(format_of(source)))
        tables = MetaData()
        tables.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            copy_rows(source, target, table)


def copy_sqlite(original: Path, file: Path) -> None:
    try:
        with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(file)) as target:
            source.backup(target)
    except sqlite3.Error as error:
        raise BusyError(f"{original.name} could not be copied: {error}.") from error


@contextmanager
def plain_sqlite(file: Path) -> Iterator[Connection]:
    engine = create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool)
    with engine.begin() as connection:
        yield connection
