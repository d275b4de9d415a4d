"""Keep a meal's first review from the reviewers who may give its second."""

from sqlalchemy.orm import Session

from foodseg.errors import DeniedError
from foodseg.store.meals import Queue
from foodseg.store.schema.experiment import Photo, Study
from foodseg.study.access.actors import actor_in
from foodseg.study.access.rights import REVIEWER, role_in


def is_blinded(session: Session, photo: Photo) -> bool:
    """Without accounts nobody is, except by the desk's own choice of what to open."""
    study = session.get_one(Study, photo.study_id)
    if not (photo.review and study.double_share and role_in(session, study) == REVIEWER):
        return False
    (meal,) = Queue(session, study, actor_in(session).name).rows([photo.meal_id])
    return bool(meal.blind and not meal.second_done)


def check_not_blinded(session: Session, photo: Photo, second: bool) -> None:
    if not second and is_blinded(session, photo):
        raise DeniedError("This meal waits for a blind second review, so its first is hidden.")
