"""The experiment part, continued: how much of each food there was."""

from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import NEVER_REUSE_IDS, Base, Created, Id, owned_by


class StudyTable(Base):
    """A food table that a study is tied to; at most one of each source."""

    __tablename__ = "study_tables"

    study_id: Mapped[int] = owned_by("studies", primary_key=True)
    table_id: Mapped[int] = mapped_column(ForeignKey("food_tables.id"), primary_key=True)


class Weight(Base):
    __tablename__ = "weights"

    id: Mapped[Id]
    photo_id: Mapped[int] = owned_by("photos", index=True)
    food: Mapped[str]  # as the file names it; often an ingredient that no photo shows
    grams: Mapped[float | None]
    kcal: Mapped[float | None]


class StoredPortionModel(Base):
    """A study's latest is in use."""

    __tablename__ = "portion_models"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies", index=True)
    created_at: Mapped[Created]
    framed: Mapped[bool]  # its photos had no scale, so it takes all photos to be framed alike
    weights: Mapped[bytes]
    checks: Mapped[list[dict[str, Any]]] = mapped_column(JSON, deferred=True)  # a row a photo


class MealAmounts(Base):
    """Kept so that no page opens a mask, and an accepted meal's amounts stay as they were."""

    __tablename__ = "meal_amounts"

    meal_id: Mapped[int] = owned_by("meals", primary_key=True)
    photos: Mapped[str]  # a digest of the photos and reviews that it rests on
    settings: Mapped[str | None]  # one of the scale, matches and model; None once it is final
    servings: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    remarks: Mapped[list[str]] = mapped_column(JSON)
