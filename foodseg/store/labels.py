"""Find a study's items by the food that they now bear, whoever gave it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import false, func, null, select, union_all
from sqlalchemy.orm import Session

from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import Item, Photo, Prediction
from foodseg.store.schema.review import Label
from foodseg.store.truths import HAS_TRUTH, IS_USABLE


class Found(NamedTuple):
    photo_id: int
    item: int
    food: int
    confirmed: bool
    confidence: float | None  # None for a person's label


def food_counts(session: Session, study_id: int) -> Counter[int]:
    items = _items(study_id)
    query = select(items.c.food, func.count().label("total")).group_by(items.c.food)
    return Counter({row.food: row.total for row in session.execute(query)})


def items_of(session: Session, study_id: int, food: int) -> list[Found]:
    """Unconfirmed first, and of those the least sure."""
    items = _items(study_id)
    order = items.c.confirmed, items.c.confidence.nulls_last(), items.c.photo_id, items.c.item
    query = select(items).where(items.c.food == food).order_by(*order)
    return [Found(*row) for row in session.execute(query)]


def labelled_foods(session: Session, study_id: int) -> Sequence[int]:
    """Those in the study's true masks."""
    query = select(Label.food).join(Photo).where(Photo.study_id == study_id, HAS_TRUTH)
    return session.scalars(query.distinct()).all()


def item_of(session: Session, photo_id: int, food: int) -> int | None:
    """The first that a person gave this name."""
    return session.scalar(select(func.min(Label.item)).filter_by(photo_id=photo_id, food=food))


def _items(study_id: int) -> Any:
    by_people = (
        select(Label.photo_id, Label.item, Label.food, Label.confirmed, null().label("confidence"))
        .join(Photo)
        .where(Photo.study_id == study_id, IS_USABLE)
    )
    by_model = (
        select(Photo.id, Item.position, Item.food, false(), Item.confidence)
        .select_from(Item)
        .join(Prediction)
        .join(Photo, IS_SHOWN)
        .where(Photo.study_id == study_id, Photo.review.is_(None), ~HAS_TRUTH.correlate(Photo))
    )
    return union_all(by_people, by_model).subquery()
