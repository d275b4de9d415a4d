"""Find photos by participant, date, food and confidence."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Select, and_, exists, func, select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import Food, Item, Meal, Participant, Photo, Prediction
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


def count_matches(session: Session, study_id: int, wanted: PhotoFilter) -> int:
    query = _matching(study_id, wanted).with_only_columns(func.count(Photo.id))
    return session.execute(query).scalar_one()


def matching_ids(
    session: Session, study_id: int, wanted: PhotoFilter, start: int = 0, count: int | None = None
) -> list[int]:
    """Latest upload first, or least sure first."""
    query = _matching(study_id, wanted)
    if wanted.least_sure_first:
        query = query.outerjoin(Prediction, IS_SHOWN)
        query = query.order_by(Prediction.lowest_confidence.asc().nulls_last())
    return list(session.scalars(query.order_by(Photo.id.desc()).offset(start).limit(count)))


def found_foods(session: Session, study_id: int) -> set[int]:
    """The numbers of the foods in the results now shown."""
    query = select(Item.food).join(Prediction).join(Photo, IS_SHOWN)
    predicted = query.where(Photo.study_id == study_id, Photo.review.is_(None))
    reviewed = (
        select(Label.food).join(Photo).where(Photo.study_id == study_id, Photo.review.is_not(None))
    )
    return set(session.scalars(predicted.union(reviewed)))


def _matching(study_id: int, wanted: PhotoFilter) -> Select[Any]:
    of_meal, of_item = [], []
    if wanted.participant:
        key = names.key(wanted.participant)
        who = select(Participant.id).filter_by(study_id=study_id, key=key)
        of_meal.append(Meal.participant_id == who.scalar_subquery())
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
        has_item = exists().where(IS_SHOWN, Item.prediction_id == Prediction.id, *of_item)
        matches = and_(Photo.review.is_(None), has_item.correlate(Photo))
        if not wanted.confidence:  # a reviewed photo has the reviewer's foods, and no confidence
            has_label = exists().where(
                Label.photo_id == Photo.id, Label.food == number.scalar_subquery()
            )
            matches |= and_(Photo.review.is_not(None), has_label)
        query = query.where(matches)
    return query
