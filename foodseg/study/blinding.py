"""Keep a meal's first review from the reviewers who may give its second."""

from typing import Any

from sqlalchemy import Select
from sqlalchemy.orm import Session

from foodseg.errors import DeniedError
from foodseg.store.meals import Queue
from foodseg.store.schema.experiment import Meal, Photo, Study
from foodseg.study.access.actors import actor_in
from foodseg.study.access.rights import REVIEWER, role_in


def blinded_meals(session: Session, study: Study) -> Select[Any] | None:
    """Their ids. Without accounts there are none, except by the desk's choice of what to open."""
    if not (study.double_share and role_in(session, study) == REVIEWER):
        return None
    return Queue(session, study, actor_in(session).name).awaiting_my_second


def is_blinded(session: Session, photo: Photo) -> bool:
    meals = blinded_meals(session, session.get_one(Study, photo.study_id)) if photo.review else None
    return meals is not None and bool(session.scalar(meals.where(Meal.id == photo.meal_id)))


def check_not_blinded(session: Session, photo: Photo, second: bool) -> None:
    if not second and is_blinded(session, photo):
        raise DeniedError("This meal waits for a blind second review, so its first is hidden.")
