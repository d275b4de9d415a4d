"""Intake"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "portion_models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("framed", sa.Boolean(), nullable=False),
        sa.Column("weights", sa.LargeBinary(), nullable=False),
        sa.Column("checks", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"],
            ["studies.id"],
            name=op.f("fk_portion_models_study_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_portion_models")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("portion_models", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_portion_models_study_id"), ["study_id"], unique=False)

    op.create_table(
        "study_tables",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=op.f("fk_study_tables_study_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["table_id"], ["food_tables.id"], name=op.f("fk_study_tables_table_id")
        ),
        sa.PrimaryKeyConstraint("study_id", "table_id", name=op.f("pk_study_tables")),
    )
    op.create_table(
        "meal_amounts",
        sa.Column("meal_id", sa.Integer(), nullable=False),
        sa.Column("photos", sa.String(), nullable=False),
        sa.Column("settings", sa.String(), nullable=True),
        sa.Column("servings", sa.JSON(), nullable=False),
        sa.Column("remarks", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["meal_id"], ["meals.id"], name=op.f("fk_meal_amounts_meal_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("meal_id", name=op.f("pk_meal_amounts")),
    )
    op.create_table(
        "weights",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("food", sa.String(), nullable=False),
        sa.Column("grams", sa.Double(), nullable=True),
        sa.Column("kcal", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["photo_id"], ["photos.id"], name=op.f("fk_weights_photo_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_weights")),
    )
    with op.batch_alter_table("weights", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_weights_photo_id"), ["photo_id"], unique=False)

    op.add_column(
        "food_tables", sa.Column("digest", sa.String(), server_default="", nullable=False)
    )

    # This rebuilds the table, on which no other depends. Nothing ever filled the dropped column.
    with op.batch_alter_table("foods", schema=None) as batch_op:
        batch_op.add_column(sa.Column("source", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("code", sa.String(), nullable=True))
        batch_op.drop_constraint(batch_op.f("fk_foods_table_food_id"), type_="foreignkey")
        batch_op.drop_column("table_food_id")

    op.add_column("studies", sa.Column("settings", sa.JSON(), server_default="{}", nullable=False))

    op.add_column(
        "table_foods", sa.Column("synonyms", sa.String(), server_default="", nullable=False)
    )
