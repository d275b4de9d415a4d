"""The experiment part, continued: how results compare with the truth."""

from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import NEVER_REUSE_IDS, Base, Created, Id, owned_by


class StoredTally(Base):
    """A `metrics.tally.Tally` against the photo's latest truth. It can always be made again."""

    __tablename__ = "tallies"

    id: Mapped[Id]
    photo_id: Mapped[int] = owned_by("photos", index=True)
    # None for the photo's second review.
    prediction_id: Mapped[int | None] = owned_by("predictions", unique=True)
    pixels: Mapped[bytes]
    items: Mapped[bytes]
    foods: Mapped[bytes]
    regions: Mapped[bytes]


class Validation(Base):
    """Models that were trained on parts of a study only to be scored on the rest."""

    __tablename__ = "validations"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    study_id: Mapped[int] = owned_by("studies", index=True)
    engine: Mapped[str]
    design: Mapped[str]  # folds, halves or curve
    fingerprint: Mapped[str]
    finished: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]


class Round(Base):
    __tablename__ = "rounds"

    validation_id: Mapped[int] = owned_by("validations", primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int] = owned_by("runs", index=True)
