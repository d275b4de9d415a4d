"""Runs and their predictions."""

from sqlalchemy import ColumnElement, and_, exists, select, update
from sqlalchemy.orm import Session

from foodseg.store.schema.accuracy import Round
from foodseg.store.schema.base import utc_now
from foodseg.store.schema.experiment import Photo, Prediction, Run

IS_SHOWN = and_(Prediction.photo_id == Photo.id, Prediction.run_id == Photo.run_id)


def find_run(session: Session, study_id: int, fingerprint: str) -> Run | None:
    return session.scalar(select(Run).filter_by(study_id=study_id, fingerprint=fingerprint))


def use_run(session: Session, run: Run) -> None:
    """Show this run's results again wherever it has any."""
    run.used_at = utc_now()
    returning = (
        Photo.study_id == run.study_id,
        Photo.run_id.is_distinct_from(run.id),
        is_analysed(run.id),
    )
    session.execute(update(Photo).where(*returning).values(run_id=run.id))


def is_analysed(run_id: int) -> ColumnElement[bool]:
    return exists().where(Prediction.photo_id == Photo.id, Prediction.run_id == run_id)


def add_prediction(session: Session, prediction: Prediction, show: bool) -> None:
    """Does nothing if the photo has been deleted, or another process got there first."""
    waiting = Photo.id == prediction.photo_id, ~is_analysed(prediction.run_id)
    if photo := session.scalar(select(Photo).where(*waiting)):
        if show:
            photo.run_id = prediction.run_id
        session.add(prediction)


def shown_prediction(session: Session, photo_id: int) -> Prediction | None:
    return session.scalar(select(Prediction).join(Photo, IS_SHOWN).where(Photo.id == photo_id))


def runs_of(session: Session, study_id: int) -> list[Run]:
    """Those that have analysed anything, apart from a validation's; the one used last first."""
    query = select(Run).where(
        Run.study_id == study_id,
        exists().where(Prediction.run_id == Run.id),
        ~exists().where(Round.run_id == Run.id, Run.model_id.is_not(None)),
    )
    return list(session.scalars(query.order_by(Run.used_at.desc().nulls_last(), Run.id.desc())))
