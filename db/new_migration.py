"""Draft a migration from the changed schema: `python db/new_migration.py "What changes"`."""

import sys

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from foodseg.store.migrations import migration_config

with create_engine("sqlite://").begin() as connection:
    config = migration_config(connection)
    command.upgrade(config, "head")
    number = len(list(ScriptDirectory.from_config(config).walk_revisions())) + 1
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
