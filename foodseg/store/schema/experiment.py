"""The experiment part: who ate what, what the engines said, and what is true.

Masks, items and counts refer to a food by its `number` within the study; 0 is the background.
"""

from datetime import date, datetime, time
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from foodseg.names import natural_key
from foodseg.store.schema.base import NEVER_REUSE_IDS, Base, Created, Id, owned_by
from foodseg.store.schema.image import Image

REVIEWED = ("accepted", "unusable")  # the stages at which a review is over


class Study(Base):
    __tablename__ = "studies"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    # Whose results are shown, and which analyses new photos.
    engine: Mapped[str] = mapped_column(server_default="fusion")
    settings: Mapped[dict[str, Any]] = mapped_column(JSON, server_default="{}")  # of intake
    double_share: Mapped[int] = mapped_column(default=0)  # per cent of meals reviewed twice
    public: Mapped[bool] = mapped_column(
        default=False, server_default=false()
    )  # it may be presented
    demo: Mapped[str | None]  # what it was made from, if it is one
    created_at: Mapped[Created]

    @property
    def is_drawn(self) -> bool:
        return self.demo == "drawn"

    @property
    def has_marker(self) -> bool:
        return bool(self.settings.get("marker_mm"))


class Participant(Base):
    __tablename__ = "participants"
    __table_args__ = (UniqueConstraint("study_id", "key"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies")
    code: Mapped[str]
    key: Mapped[str]
    rank: Mapped[str] = mapped_column(
        default=lambda row: natural_key(row.get_current_parameters()["code"]), server_default=""
    )


class Meal(Base):
    """Photos share a meal when participant, day and meal name agree; else each has its own."""

    __tablename__ = "meals"
    __table_args__ = (Index(None, "study_id", "assignee"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies", index=True)
    participant_id: Mapped[int | None] = owned_by("participants", index=True)
    day: Mapped[date | None]  # local
    name: Mapped[str | None]
    assignee: Mapped[str | None]

    participant: Mapped[Participant | None] = relationship(lazy="joined")


class Photo(Base):
    __tablename__ = "photos"
    __table_args__ = (
        UniqueConstraint("study_id", "stem_key"),
        # These answer the queue's and the summary's questions without reading a row.
        Index(
            "ix_photos_of_study",
            "study_id",
            "review",
            "second_review",
            "flagged",
            "run_id",
            "meal_id",
        ),
        Index("ix_photos_of_meal", "meal_id", "review", "second_review", "run_id", "clock"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies", index=True)
    meal_id: Mapped[int] = owned_by("meals")
    sha256: Mapped[str] = mapped_column(ForeignKey("images.sha256"), index=True)
    original_name: Mapped[str]
    name: Mapped[str]  # the original name, made unique in the study
    stem_key: Mapped[str]
    phase: Mapped[str | None]
    clock: Mapped[time | None]  # local
    edited: Mapped[bool] = mapped_column(default=False)  # a person set its details
    # From its latest revisions. A review is edited, accepted or unusable.
    review: Mapped[str | None]
    second_review: Mapped[str | None]
    flagged: Mapped[bool] = mapped_column(default=False)
    reviewed_at: Mapped[datetime | None] = mapped_column(index=True)
    # The run whose prediction is shown and exported.
    run_id: Mapped[int | None] = mapped_column(
        ForeignKey("runs.id", ondelete="SET NULL"), index=True
    )
    created_at: Mapped[Created]

    meal: Mapped[Meal] = relationship(lazy="joined")
    image: Mapped[Image] = relationship(lazy="joined")


class Food(Base):
    """A food that is taken off the list stays here, since results still name it."""

    __tablename__ = "foods"
    __table_args__ = (UniqueConstraint("study_id", "number"), UniqueConstraint("study_id", "key"))

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies")
    number: Mapped[int]
    name: Mapped[str]
    key: Mapped[str]
    listed: Mapped[bool]
    class_id: Mapped[int | None]  # the id that the user's own files give it
    description: Mapped[str]  # what it looks like, or empty
    group: Mapped[str | None]  # as a person gave it
    # Its confirmed match, in whichever release of that source the study is tied to.
    source: Mapped[str | None]
    code: Mapped[str | None]


class Truth(Base):
    """A true mask. A new one is added beside the old; a photo's latest counts."""

    __tablename__ = "truths"

    id: Mapped[Id]
    photo_id: Mapped[int] = owned_by("photos", index=True)
    created_at: Mapped[Created]
    author: Mapped[str | None]  # who accepted it in review; None if it was imported
    mask: Mapped[bytes] = mapped_column(deferred=True)


class PhotoFood(Base):
    """A food that a photo is known to show somewhere, from a manifest or a folder's name."""

    __tablename__ = "photo_foods"

    photo_id: Mapped[int] = owned_by("photos", primary_key=True)
    food: Mapped[int] = mapped_column(primary_key=True)


class Model(Base):
    __tablename__ = "models"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies", index=True)
    engine: Mapped[str]
    created_at: Mapped[Created]
    chosen: Mapped[bool] = mapped_column(default=False)  # at most one a study and engine
    # Its weights are erased, since it learned from someone who withdrew. Its results stay.
    retired: Mapped[bool] = mapped_column(server_default=false())
    weights: Mapped[bytes] = mapped_column(deferred=True)


class LearnedPhoto(Base):
    """What a model learned from. It outlasts the photo, which may be imported again."""

    __tablename__ = "learned_photos"

    id: Mapped[Id]
    model_id: Mapped[int] = owned_by("models", index=True)
    sha256: Mapped[str]
    participant_key: Mapped[str | None]


class Run(Base):
    """One engine, model and food list. Analysing with the same three again continues it."""

    __tablename__ = "runs"
    __table_args__ = (UniqueConstraint("study_id", "fingerprint"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies")
    model_id: Mapped[int | None] = owned_by("models")
    engine: Mapped[str]
    fingerprint: Mapped[str]
    settings: Mapped[dict[str, Any]] = mapped_column(JSON)
    created_at: Mapped[Created]
    used_at: Mapped[datetime | None]  # when its results were last made the ones shown


class Prediction(Base):
    """Never changed once written."""

    __tablename__ = "predictions"
    __table_args__ = (UniqueConstraint("photo_id", "run_id"),)

    id: Mapped[Id]
    photo_id: Mapped[int] = owned_by("photos")
    run_id: Mapped[int] = owned_by("runs", index=True)
    lowest_confidence: Mapped[float | None]  # None without items
    created_at: Mapped[Created]

    items: Mapped[list["Item"]] = relationship(order_by="Item.position", passive_deletes=True)
    maps: Mapped["PredictionMaps"] = relationship(passive_deletes=True)


class PredictionMaps(Base):
    """PNG files, apart from the rows that pages search."""

    __tablename__ = "prediction_maps"

    prediction_id: Mapped[int] = owned_by("predictions", primary_key=True)
    small_item_map: Mapped[bytes]  # at working size; pixel = item position
    confidence_map: Mapped[bytes]  # at working size; pixel = per cent
    item_map: Mapped[bytes]  # at the photo's size


class Item(Base):
    __tablename__ = "items"
    __table_args__ = (Index(None, "food", "confidence", "prediction_id"),)

    prediction_id: Mapped[int] = owned_by("predictions", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)  # from 1, largest first
    food: Mapped[int]
    pixels: Mapped[int]
    confidence: Mapped[float]
    candidates: Mapped[list[list[float]]] = mapped_column(JSON)  # [food, probability], best first
    look: Mapped[bytes | None]  # little-endian float16, for finding similar items


class Job(Base):
    """Work for the background process."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies", index=True)
    kind: Mapped[str]  # one of those in `study.jobs`
    options: Mapped[dict[str, Any]] = mapped_column(JSON)
    state: Mapped[str]  # queued, running, done, failed or cancelled
    stage: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    starts: Mapped[int] = mapped_column(default=0)  # since it last got further
    message: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]
    ended_at: Mapped[datetime | None]
