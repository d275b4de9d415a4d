"""The experiment part, continued: what people made of the results."""

from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import Base, Created, Id, owned_by


class Revision(Base):
    """A photo's whole state after one edit. Never changed once written."""

    __tablename__ = "revisions"

    id: Mapped[Id]
    key: Mapped[str] = mapped_column(unique=True)  # the editor's, so that a resend adds nothing
    photo_id: Mapped[int] = owned_by("photos", index=True)
    second: Mapped[bool]  # of the blind second review
    set_aside: Mapped[bool]  # someone else's edit came first; kept only in the history
    author: Mapped[str] = mapped_column(index=True)
    action: Mapped[str]
    seconds: Mapped[float]  # spent on it
    created_at: Mapped[Created]
    # What the review started from: one of these, or nothing.
    prediction_id: Mapped[int | None] = mapped_column(ForeignKey("predictions.id"), index=True)
    truth_id: Mapped[int | None] = mapped_column(ForeignKey("truths.id"), index=True)
    state: Mapped[dict[str, Any]] = mapped_column(JSON)
    item_map: Mapped[bytes] = mapped_column(deferred=True)  # PNG at editing size; pixel = item id


class Label(Base):
    """An outlined item in a photo's latest revision or, before any, in its imported mask."""

    __tablename__ = "labels"
    __table_args__ = (Index(None, "food", "confirmed", "photo_id"),)

    photo_id: Mapped[int] = owned_by("photos", primary_key=True)
    item: Mapped[int] = mapped_column(primary_key=True)
    food: Mapped[int]
    confirmed: Mapped[bool]
    # Set where the item came from a prediction, whose look then helps to name others.
    prediction_id: Mapped[int | None] = mapped_column(ForeignKey("predictions.id"), index=True)
