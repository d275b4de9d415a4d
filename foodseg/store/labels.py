"""Find a study's items by the food that they now bear, whoever gave it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import false, func, null, select, union_all
from sqlalchemy.orm import Session

from foodseg.store.photos import late_in_study
from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import Food, Item, Photo, Prediction
from foodseg.store.schema.review import Label
from foodseg.store.truths import HAS_TRUTH, IS_USABLE

COUNTED_PHOTOS = 2000  # the latest
_BY_PEOPLE = (
    select(Label.photo_id, Label.item, Label.food, Label.confirmed, null().label("confidence"))
    .join(Photo)
    .where(IS_USABLE)
)
_PREDICTED = (
    select(Photo.id, Item.position, Item.food, false(), Item.confidence)
    .select_from(Item)
    .join(Prediction)
    .join(Photo, IS_SHOWN)
    .where(Photo.review.is_(None))
)
_BY_MODEL = _PREDICTED.where(~HAS_TRUTH.correlate(Photo))


class Found(NamedTuple):
    photo_id: int
    item: int
    food: int
    confirmed: bool
    confidence: float | None  # None for a person's label


def recent_counts(session: Session, study_id: int) -> Counter[int]:
    """Each food that any item bears, with its items in the latest COUNTED_PHOTOS."""
    latest = select(Photo.id).filter_by(study_id=study_id).order_by(Photo.id.desc())
    recent = Photo.id.in_(latest.limit(COUNTED_PHOTOS).correlate(None))
    items = union_all(_BY_PEOPLE.where(recent), _BY_MODEL.where(recent)).subquery()
    query = select(items.c.food, func.count().label("total")).group_by(items.c.food)
    counts = Counter(dict.fromkeys(_borne(session, study_id, _BY_PEOPLE, _BY_MODEL), 0))
    counts.update({row.food: row.total for row in session.execute(query)})
    return counts


def shown_foods(session: Session, study_id: int) -> Sequence[int]:
    """Those of the gallery, where an unreviewed photo shows its prediction, whatever its mask."""
    return _borne(session, study_id, _BY_PEOPLE.where(Photo.review.is_not(None)), _PREDICTED)


def count_items(session: Session, study_id: int, food: int) -> int:
    return session.execute(select(func.count()).select_from(_items(study_id, food))).scalar_one()


def items_of(session: Session, study_id: int, food: int, start: int, count: int) -> list[Found]:
    """Unconfirmed first, and of those the least sure."""
    items = _items(study_id, food)
    order = items.c.confirmed, items.c.confidence.nulls_last(), items.c.photo_id, items.c.item
    query = select(items).order_by(*order).offset(start).limit(count)
    return [Found(*row) for row in session.execute(query)]


def labelled_foods(session: Session, study_id: int) -> Sequence[int]:
    """Those in the study's true masks."""
    query = select(Label.food).join(Photo).where(Photo.study_id == study_id, HAS_TRUTH)
    return session.scalars(query.distinct()).all()


def item_of(session: Session, photo_id: int, food: int) -> int | None:
    """The first that a person gave this name."""
    return session.scalar(select(func.min(Label.item)).filter_by(photo_id=photo_id, food=food))


def _items(study_id: int, food: int) -> Any:
    ours = late_in_study(study_id)
    by_people, by_model = _BY_PEOPLE.where(Label.food == food), _BY_MODEL.where(Item.food == food)
    return union_all(by_people.where(ours), by_model.where(ours)).subquery()


def _borne(session: Session, study_id: int, by_people: Any, by_model: Any) -> Sequence[int]:
    """The search for each food stops at its first item."""
    ours = late_in_study(study_id)
    is_borne = (
        by_people.where(Label.food == Food.number, ours).exists()
        | by_model.where(Item.food == Food.number, ours).exists()
    )
    return session.scalars(select(Food.number).where(Food.study_id == study_id, is_borne)).all()
