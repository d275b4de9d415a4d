"""Indexes for large studies"""

import re

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    with op.batch_alter_table("items", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_items_food_confidence_prediction_id"),
            ["food", "confidence", "prediction_id"],
            unique=False,
        )

    with op.batch_alter_table("labels", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_labels_food_confirmed_photo_id"),
            ["food", "confirmed", "photo_id"],
            unique=False,
        )

    with op.batch_alter_table("meals", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_meals_study_id_assignee"), ["study_id", "assignee"], unique=False
        )

    op.add_column("participants", sa.Column("rank", sa.String(), server_default="", nullable=False))

    with op.batch_alter_table("photos", schema=None) as batch_op:
        batch_op.drop_index(batch_op.f("ix_photos_meal_id"))
        batch_op.create_index(
            "ix_photos_of_meal",
            ["meal_id", "review", "second_review", "run_id", "clock"],
            unique=False,
        )
        batch_op.create_index(
            "ix_photos_of_study",
            ["study_id", "review", "second_review", "flagged", "run_id", "meal_id"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_photos_reviewed_at"), ["reviewed_at"], unique=False)

    with op.batch_alter_table("revisions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_revisions_author"), ["author"], unique=False)

    people = sa.table("participants", sa.column("id"), sa.column("key"), sa.column("rank"))
    for person in op.get_bind().execute(people.select()).all():
        rank = re.sub(r"\d+", lambda digits: digits[0].zfill(20), person.key)
        op.get_bind().execute(people.update().where(people.c.id == person.id).values(rank=rank))
