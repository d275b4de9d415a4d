import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import create_engine, text

import foodseg
from foodseg import FoodsegError
from foodseg.store.database import migration_config, reading
from foodseg.study import studies
from foodseg.study.accuracy.evaluation import latest_evaluation
from foodseg.study.worker import run_next_job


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


def rows_of(database, table, columns):
    return database.execute(f"SELECT {columns} FROM {table} ORDER BY 1, 2").fetchall()


def test_a_database_in_the_first_format_opens_whole(trained, home, tmp_path, monkeypatch):
    figures = foodseg.evaluate("drawn").as_dict()
    first = tmp_path / "first"
    shutil.copytree(home, first, ignore=shutil.ignore_patterns("foodseg.db*"))
    with create_engine(f"sqlite:///{first / 'foodseg.db'}").begin() as connection:
        command.upgrade(migration_config(connection), "0001")
    with closing(sqlite3.connect(first / "foodseg.db", isolation_level=None)) as old:
        old.execute("ATTACH ? AS new", [str(home / "foodseg.db")])
        tables = {name for (name,) in old.execute("SELECT tbl_name FROM main.sqlite_master")}
        columns = {
            table: ", ".join(
                f'"{row[1]}"'
                for row in old.execute(f"PRAGMA table_info({table})")
                if row[1] != "table_food_id"
            )
            for table in tables - {"alembic_version", "sqlite_sequence", "pixel_counts", "jobs"}
        }
        for table, names in columns.items():
            old.execute(f"INSERT INTO main.{table} ({names}) SELECT {names} FROM new.{table}")
        before = {table: rows_of(old, table, names) for table, names in columns.items()}

        monkeypatch.setenv("FOODSEG_HOME", str(first))
        assert latest_evaluation("drawn").left_out["not_analysed"] == 3
        assert run_next_job()
        assert latest_evaluation("drawn").as_dict() == figures
        assert {table: rows_of(old, table, names) for table, names in columns.items()} == before
