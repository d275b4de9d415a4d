"""Stored tallies, with what is known of their photos."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import and_, delete, exists, false, null, or_, select
from sqlalchemy.orm import Session

from foodseg.metrics.tally import Tally
from foodseg.store.models import is_familiar, was_learned
from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.accuracy import StoredTally
from foodseg.store.schema.experiment import Meal, Participant, Photo, Prediction, Run, Truth
from foodseg.store.schema.review import Revision
from foodseg.store.truths import HAS_TRUTH, IS_USABLE, TRUTH_IS_SUGGESTED

_PARTS = StoredTally.pixels, StoredTally.items, StoredTally.foods, StoredTally.regions
_OF_SECOND_REVIEW = and_(StoredTally.photo_id == Photo.id, StoredTally.prediction_id.is_(None))
_IS_UNTALLIED = ~exists().where(StoredTally.prediction_id == Prediction.id)
SECOND_IS_UNTALLIED = (Photo.second_review == "accepted") & ~exists().where(_OF_SECOND_REVIEW)


class TruePhoto(NamedTuple):
    """A photo that has a true mask, as one run sees it."""

    id: int
    name: str
    meal_id: int
    participant: str | None
    meal: str | None
    day: date | None
    phase: str | None
    usable: bool
    suggested: bool  # its truth began as a model's suggestion
    learned: bool
    familiar: bool  # the model learned from it, or from its participant
    prediction_id: int | None
    tally: Tally | None


def true_photos(session: Session, run: Run) -> list[TruePhoto]:
    standing = was_learned(run.model_id), is_familiar(run.model_id), Prediction.id
    query = (
        _true_photos(run.study_id, *standing)
        .outerjoin(Prediction, and_(Prediction.photo_id == Photo.id, Prediction.run_id == run.id))
        .outerjoin(StoredTally, StoredTally.prediction_id == Prediction.id)
    )
    return _read(session, query)


def twice_reviewed(session: Session, study_id: int) -> list[TruePhoto]:
    """Each tally is of the second review against the first."""
    query = _true_photos(study_id, false(), false(), null()).join(StoredTally, _OF_SECOND_REVIEW)
    return _read(session, query.where(Photo.review == "accepted"))


def reviewers(session: Session, study_id: int) -> dict[tuple[int, bool], str]:
    """Who had the last word, by photo and by whether the review is the second."""
    query = (
        select(Revision.photo_id, Revision.second, Revision.author)
        .join(Photo)
        .where(Photo.study_id == study_id, Photo.second_review.is_not(None), ~Revision.set_aside)
    )
    rows = session.execute(query.order_by(Revision.id))
    return {(photo, second): author for photo, second, author in rows}


def shown_tallies(session: Session, study_id: int) -> tuple[list[int], list[Tally]]:
    """Photo ids and their tallies, whether or not the model learned from them."""
    query = (
        select(Photo.id, *_PARTS)
        .select_from(Photo)
        .join(Prediction, IS_SHOWN)
        .join(StoredTally, StoredTally.prediction_id == Prediction.id)
    )
    rows = session.execute(query.where(Photo.study_id == study_id, IS_USABLE)).all()
    return [row[0] for row in rows], [Tally(*row[1:]) for row in rows]


def untallied_photos(session: Session, study_id: int) -> Sequence[int]:
    has_untallied = exists().where(Prediction.photo_id == Photo.id, _IS_UNTALLIED)
    waiting = Photo.study_id == study_id, HAS_TRUTH, or_(has_untallied, SECOND_IS_UNTALLIED)
    return session.scalars(select(Photo.id).where(*waiting)).all()


def untallied_predictions(session: Session, photo_id: int) -> Sequence[Prediction]:
    query = select(Prediction).where(Prediction.photo_id == photo_id, _IS_UNTALLIED)
    return session.scalars(query).all()


def add_tally(session: Session, photo_id: int, prediction_id: int | None, tally: Tally) -> None:
    session.add(StoredTally(photo_id=photo_id, prediction_id=prediction_id, **tally._asdict()))


def forget_second_review(session: Session, photo_id: int) -> None:
    session.execute(delete(StoredTally).filter_by(photo_id=photo_id, prediction_id=None))


def _true_photos(study_id: int, *standing: Any) -> Any:
    details = Photo.id, Photo.name, Meal.id, Participant.code, Meal.name, Meal.day, Photo.phase
    has_mask = exists().where(Truth.photo_id == Photo.id)
    return (
        select(*details, IS_USABLE, TRUTH_IS_SUGGESTED, *standing, *_PARTS)
        .select_from(Photo)
        .join(Photo.meal)
        .outerjoin(Meal.participant)
        .where(Photo.study_id == study_id, has_mask)
        .order_by(Photo.id)
    )


def _read(session: Session, query: Any) -> list[TruePhoto]:
    return [
        TruePhoto._make((*row[:-4], row[-4] and Tally._make(row[-4:])))
        for row in session.connection().execute(query)
    ]
