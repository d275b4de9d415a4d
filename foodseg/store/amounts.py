"""Weights, portion models, and the amounts that were worked out for each meal."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.formats.weights import Weighed
from foodseg.store.schema.experiment import Meal, Participant, Photo, Truth
from foodseg.store.schema.intake import MealAmounts, StoredPortionModel, Weight
from foodseg.store.truths import IS_USABLE

IS_WEIGHED = exists().where(Weight.photo_id == Photo.id, IS_USABLE)


class PhotoBasis(NamedTuple):
    meal_id: int
    participant: str | None
    day: date | None
    meal: str | None
    clock: time | None
    id: int
    phase: str | None
    review: str | None
    run_id: int | None
    truth_id: int | None


def photo_bases(
    session: Session, study_id: int, *conditions: ColumnElement[bool]
) -> dict[int, list[PhotoBasis]]:
    """By meal, in the order in which they were taken."""
    truth_id = select(func.max(Truth.id)).where(Truth.photo_id == Photo.id).scalar_subquery()
    of_meal = Meal.id, Participant.code, Meal.day, Meal.name
    query = (
        select(*of_meal, Photo.clock, Photo.id, Photo.phase, Photo.review, Photo.run_id, truth_id)
        .select_from(Photo)
        .join(Photo.meal)
        .outerjoin(Meal.participant)
        .where(Meal.study_id + 0 == study_id, *conditions)
        .order_by(Photo.clock.nulls_first(), Photo.id)
    )
    meals = defaultdict(list)
    for row in session.connection().execute(query):
        meals[row[0]].append(PhotoBasis._make(row))
    return meals


def stored_amounts(
    session: Session, study_id: int, *conditions: ColumnElement[bool]
) -> dict[int, Any]:
    """The columns of `MealAmounts`, by meal."""
    query = (
        select(MealAmounts.__table__).join(Meal).where(Meal.study_id + 0 == study_id, *conditions)
    )
    return {row.meal_id: row for row in session.connection().execute(query)}


def usual_meals(session: Session, study_id: int, share: float) -> list[str]:
    """The keys of the meals' names that this share of all participants' days have."""
    dated = Meal.study_id == study_id, Meal.participant_id.is_not(None), Meal.day.is_not(None)
    days = select(Meal.participant_id, Meal.day).where(*dated).distinct().subquery()
    needed = share * session.execute(select(func.count()).select_from(days)).scalar_one()
    seen = Counter[str]()
    for name, count in session.execute(
        select(Meal.name, func.count()).where(*dated).group_by(Meal.name)
    ):
        seen[names.key(name or "")] += count
    return sorted(name for name, count in seen.items() if name and count >= needed)


def forget_amounts(session: Session, *conditions: ColumnElement[bool]) -> None:
    meals = select(Meal.id).where(*conditions)
    session.execute(delete(MealAmounts).where(MealAmounts.meal_id.in_(meals)))


def set_weights(session: Session, photo_id: int, weighed: Sequence[Weighed]) -> None:
    session.execute(delete(Weight).filter_by(photo_id=photo_id))
    session.add_all(Weight(photo_id=photo_id, **each._asdict()) for each in weighed)


def weights_of(session: Session, photo_id: int) -> list[Weighed]:
    query = (
        select(Weight.food, Weight.grams, Weight.kcal)
        .filter_by(photo_id=photo_id)
        .order_by(Weight.id)
    )
    return [Weighed(*row) for row in session.execute(query)]


def portion_model(session: Session, study_id: int) -> StoredPortionModel | None:
    query = select(StoredPortionModel).filter_by(study_id=study_id)
    return session.scalar(query.order_by(StoredPortionModel.id.desc()).limit(1))
