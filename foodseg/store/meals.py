"""Meals, and how far the review of each photo has got."""

from collections.abc import Iterator, Sequence
from datetime import date, time
from typing import NamedTuple

from sqlalchemy import ColumnElement, or_, select, update
from sqlalchemy.orm import Session

from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import Meal, Participant, Photo, Prediction
from foodseg.store.truths import HAS_TRUTH


class PhotoStage(NamedTuple):
    id: int
    name: str
    clock: time | None
    review: str | None
    second_review: str | None
    flagged: bool
    confidence: float | None  # of its least sure item
    ready: bool  # there is something to start a review from


class MealDetails(NamedTuple):
    id: int
    participant: str | None
    day: date | None
    name: str | None
    assignee: str | None


def photo_stages(
    session: Session, study_id: int, *conditions: ColumnElement[bool]
) -> Iterator[tuple[MealDetails, PhotoStage]]:
    """Photos from before eating come first."""
    of_meal = Meal.id, Participant.code, Meal.day, Meal.name, Meal.assignee
    of_photo = Photo.id, Photo.name, Photo.clock, Photo.review, Photo.second_review, Photo.flagged
    ready = or_(Photo.run_id.is_not(None), HAS_TRUTH)
    query = (
        select(*of_meal, *of_photo, Prediction.lowest_confidence, ready)
        .select_from(Photo)
        .join(Photo.meal)
        .outerjoin(Meal.participant)
        .outerjoin(Prediction, IS_SHOWN)
        .where(Photo.study_id == study_id, *conditions)
        .order_by(Photo.phase.desc().nulls_last(), Photo.clock.nulls_first(), Photo.id)
    )
    for row in session.execute(query):
        yield MealDetails._make(row[: len(of_meal)]), PhotoStage._make(row[len(of_meal) :])


def assign(session: Session, meal_ids: Sequence[int], reviewer: str | None) -> None:
    session.execute(update(Meal).where(Meal.id.in_(meal_ids)).values(assignee=reviewer))
