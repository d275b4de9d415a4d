"""Revisions, and the labels that follow from the latest."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import and_, delete, exists, select
from sqlalchemy.orm import Session

from foodseg.store.photos import late_in_study
from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import Item, LearnedPhoto, Photo, Prediction, Run
from foodseg.store.schema.review import Label, Revision


def latest(session: Session, photo_id: int, second: bool = False) -> Revision | None:
    query = select(Revision).filter_by(photo_id=photo_id, second=second, set_aside=False)
    return session.scalar(query.order_by(Revision.id.desc()).limit(1))


def by_key(session: Session, photo_id: int, key: str | None) -> Revision | None:
    return session.scalar(select(Revision).filter_by(photo_id=photo_id, key=key))


def history(session: Session, photo_id: int, second: bool) -> list[Revision]:
    """Latest first."""
    query = select(Revision).filter_by(photo_id=photo_id, second=second)
    return list(session.scalars(query.order_by(Revision.id.desc())))


def set_labels(session: Session, photo_id: int, labels: Iterable[Label]) -> None:
    session.execute(delete(Label).filter_by(photo_id=photo_id))
    session.add_all(labels)


def confirmed_looks(session: Session, prediction: Prediction, most: int) -> Sequence[Any]:
    """(look, food, predicted food) of the latest confirmed items in the study's other photos.

    Photos that the prediction's model has learned from have nothing to add.
    """
    run = session.get_one(Run, prediction.run_id)
    learned = exists().where(
        LearnedPhoto.model_id == run.model_id, LearnedPhoto.sha256 == Photo.sha256
    )
    query = (
        select(Item.look, Label.food, Item.food)
        .select_from(Label)
        .join(Item, and_(Item.prediction_id == Label.prediction_id, Item.position == Label.item))
        .join(Photo, Photo.id == Label.photo_id)
        .where(
            late_in_study(run.study_id),
            Photo.reviewed_at.is_not(None),
            Photo.id != prediction.photo_id,
        )
        .where(Label.confirmed, Item.look.is_not(None), ~learned)
    )
    return session.execute(query.order_by(Photo.reviewed_at.desc()).limit(most)).all()


def sample_looks(session: Session, study_id: int, most: int) -> Sequence[bytes | None]:
    """Of items spread over the whole study, the same ones each time."""
    query = select(Item.look).join(Prediction).join(Photo, IS_SHOWN)
    spread = select(Photo.id).where(late_in_study(study_id), Photo.run_id.is_not(None))
    spread = spread.order_by(Photo.sha256).limit(most).correlate(None)
    query = query.where(Photo.id.in_(spread), Item.look.is_not(None))
    return session.scalars(query.order_by(Photo.sha256, Item.position).limit(most)).all()
