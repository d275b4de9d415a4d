"""A study's engine"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "studies", sa.Column("engine", sa.String(), server_default="fusion", nullable=False)
    )
    # A comparison may now span engines, each of which its model names.
    jobs = sa.table("jobs", sa.column("id"), sa.column("kind"), sa.column("options", sa.JSON))
    for job in op.get_bind().execute(jobs.select().where(jobs.c.kind == "compare")).all():
        options = {"model_ids": job.options["model_ids"]}
        op.get_bind().execute(jobs.update().where(jobs.c.id == job.id).values(options=options))
