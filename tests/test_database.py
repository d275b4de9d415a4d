import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import create_engine, text

import foodseg
from foodseg import FoodsegError
from foodseg.store.database import reading
from foodseg.store.migrations import migration_config
from foodseg.store.schema import Base
from foodseg.study import studies
from foodseg.study.accuracy.evaluation import latest_evaluation
from foodseg.study.worker import run_next_job
from support import free_port, run_foodseg


@pytest.mark.store
def test_the_migrations_give_the_schema_that_the_code_expects(database):
    with reading() as session:
        assert session.connection().dialect.name == database
        command.check(migration_config(session.connection()))
        if database == "sqlite":
            assert session.scalar(text("PRAGMA foreign_keys")) == 1
            assert session.scalar(text("PRAGMA journal_mode")) == "wal"


def test_a_newer_database_is_refused_unharmed(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "foodseg.db")) as database:
        database.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    before = (home / "foodseg.db").read_bytes()
    with pytest.raises(FoodsegError, match="newer foodseg"):
        studies.study_names()
    assert (home / "foodseg.db").read_bytes() == before


@pytest.mark.store
def test_a_migration_backs_up_first(home):
    home.mkdir()
    url = os.environ.get("FOODSEG_DATABASE_URL", f"sqlite:///{home}/foodseg.db")
    with create_engine(url.replace("postgresql:", "postgresql+psycopg:")).begin() as connection:
        command.upgrade(migration_config(connection), "0004")
        values = (
            "(name, key, double_share, created_at) VALUES ('Old', 'old', 0, '2026-01-01 00:00:00')"
        )
        connection.execute(text(f"INSERT INTO studies {values}"))
    assert studies.study_names() == ["Old"]
    (copy,) = home.glob("backups/*")
    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT version_num, name FROM alembic_version, studies").fetchall() == [
            ("0004", "Old")
        ]


def test_a_wrong_url_is_one_sentence_without_its_password():
    for url in ("mysql://ann:hunter2@x/y", f"postgresql://ann:hunter2@127.0.0.1:{free_port()}/y"):
        said = run_foodseg("check", FOODSEG_DATABASE_URL=url).stderr
        assert "FOODSEG_DATABASE_URL" in said and "hunter2" not in said and said.count("\n") == 1


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "foodseg.db").write_text("shopping list " * 50)
    with pytest.raises(FoodsegError, match=r"foodseg\.db cannot be used"):
        studies.study_names()
    assert (home / "foodseg.db").read_text() == "shopping list " * 50


@pytest.mark.store
def test_deleting_a_study_leaves_no_row_but_the_audit_log(trained):
    studies.delete_study("drawn")
    with reading() as session:
        tables = Base.metadata.tables.items()
        assert [name for name, t in tables if session.execute(t.select()).first()] == [
            "audit_entries"
        ]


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
