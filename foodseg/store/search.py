"""Find photos by participant, date, food and confidence."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, select, tuple_
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.store.photos import of_participant
from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import Food, Item, Meal, Photo, Prediction
from foodseg.store.schema.review import Label


@dataclass(frozen=True)
class PhotoFilter:
    """With both `food` and `confidence`, one item must meet the two."""

    participant: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    food: str | None = None
    confidence: tuple[float, float] | None = None  # lowest and highest, 0..1
    least_sure_first: bool = False
    blinded_meals: Select[Any] | None = None  # these match as if nobody had reviewed them


def count_matches(session: Session, study_id: int, wanted: PhotoFilter) -> int:
    query = _matching(study_id, wanted).with_only_columns(func.count(Photo.id))
    return session.execute(query).scalar_one()


def matching_ids(
    session: Session, study_id: int, wanted: PhotoFilter, start: int = 0, count: int | None = None
) -> list[int]:
    """Latest upload first, or least sure first."""
    query = _ordered(study_id, wanted).order_by(*_order(wanted))
    return list(session.scalars(query.offset(start).limit(count)))


def neighbours(
    session: Session, study_id: int, wanted: PhotoFilter, photo_id: int
) -> tuple[int | None, int | None]:
    """The matching photos before and after this one, if it matches."""
    keys = _order(wanted)
    place = session.execute(
        _ordered(study_id, wanted).with_only_columns(*keys).where(Photo.id == photo_id)
    ).first()
    if place is None:
        return None, None
    query = _ordered(study_id, wanted).limit(1)
    before = query.where(tuple_(*keys) < tuple(place)).order_by(*(key.desc() for key in keys))
    return session.scalar(before), session.scalar(
        query.where(tuple_(*keys) > tuple(place)).order_by(*keys)
    )


def _order(wanted: PhotoFilter) -> list[Any]:
    return [func.coalesce(Prediction.lowest_confidence, 2)] * wanted.least_sure_first + [-Photo.id]


def _ordered(study_id: int, wanted: PhotoFilter) -> Select[Any]:
    query = _matching(study_id, wanted).select_from(Photo)
    return query.outerjoin(Prediction, IS_SHOWN) if wanted.least_sure_first else query


def _matching(study_id: int, wanted: PhotoFilter) -> Select[Any]:
    of_meal, of_item = [], []
    if wanted.participant:
        of_meal.append(of_participant(study_id, wanted.participant))
    if wanted.first_day:
        of_meal.append(Meal.day >= wanted.first_day)
    if wanted.last_day:
        of_meal.append(Meal.day <= wanted.last_day)
    if wanted.food:
        number = select(Food.number).filter_by(study_id=study_id, key=names.key(wanted.food))
        of_item.append(Item.food == number.scalar_subquery())
    if wanted.confidence:
        of_item.append(Item.confidence.between(*wanted.confidence))

    query = select(Photo.id).where(Photo.study_id == study_id)
    if of_meal:
        query = query.join(Meal, Meal.id == Photo.meal_id).where(*of_meal)
    if of_item:
        predicted = select(Prediction.photo_id, Prediction.run_id).join(Item).where(*of_item)
        unreviewed: ColumnElement[bool] = Photo.review.is_(None)
        if wanted.blinded_meals is not None:
            unreviewed |= Photo.meal_id.in_(wanted.blinded_meals)
        matches = and_(unreviewed, tuple_(Photo.id, Photo.run_id).in_(predicted.correlate(None)))
        if not wanted.confidence:  # a reviewed photo has the reviewer's foods, and no confidence
            labelled = select(Label.photo_id).where(Label.food == number.scalar_subquery())
            matches |= and_(~unreviewed, Photo.id.in_(labelled))
        query = query.where(matches)
    return query
