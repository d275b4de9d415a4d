import sqlite3
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import text

from foodseg import FoodsegError
from foodseg.store.database import migration_config, reading
from foodseg.study import studies


def test_the_migrations_give_the_schema_that_the_code_expects():
    with reading() as session:
        command.check(migration_config(session.connection()))
        assert session.scalar(text("PRAGMA foreign_keys")) == 1
        assert session.scalar(text("PRAGMA journal_mode")) == "wal"


def test_a_newer_database_is_refused(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "foodseg.db")) as database:
        database.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    with pytest.raises(FoodsegError, match="newer foodseg"):
        studies.study_names()


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "foodseg.db").write_text("shopping list " * 50)
    with pytest.raises(FoodsegError, match=r"foodseg\.db cannot be used"):
        studies.study_names()
    assert (home / "foodseg.db").read_text() == "shopping list " * 50


def test_deleting_a_study_leaves_no_row_behind(trained):
    studies.delete_study("drawn")
    with reading() as session:
        tables = session.scalars(text("SELECT name FROM sqlite_master WHERE type = 'table'")).all()
        filled = {name for name in tables if session.scalar(text(f"SELECT count(*) FROM {name}"))}
    assert filled == {"alembic_version", "sqlite_sequence"}
