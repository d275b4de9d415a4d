"""Trained models, and which photos each may not be scored on."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, false, func, or_, select
from sqlalchemy.orm import Session, aliased

from foodseg.store.photos import PhotoFile, check_still_there
from foodseg.store.schema.accuracy import Round
from foodseg.store.schema.experiment import LearnedPhoto, Meal, Model, Participant, Photo, Run


def add_model(
    session: Session, study_id: int, engine: str, weights: bytes, photos: Sequence[PhotoFile]
) -> Model:
    check_still_there(session, study_id, photos)
    model = Model(study_id=study_id, engine=engine, weights=weights)
    session.add(model)
    session.flush()
    session.add_all(
        LearnedPhoto(
            model_id=model.id,
            sha256=photo.sha256,
            participant_key=photo.participant_key,
        )
        for photo in photos
    )
    return model


def models_of(session: Session, study_id: int, engine: str) -> list[Model]:
    """Oldest first, apart from a validation's."""
    of_rounds = select(Run.model_id).join(Round).where(Run.model_id.is_not(None))
    query = select(Model).filter_by(study_id=study_id, engine=engine)
    return list(session.scalars(query.where(Model.id.not_in(of_rounds)).order_by(Model.id)))


def chosen_model(session: Session, study_id: int, engine: str) -> Model | None:
    return session.scalar(select(Model).filter_by(study_id=study_id, engine=engine, chosen=True))


def choose(session: Session, study_id: int, engine: str, chosen: Model | None) -> None:
    for model in models_of(session, study_id, engine):
        model.chosen = model is chosen


def model_weights(session: Session, model_id: int) -> bytes:
    return session.execute(select(Model.weights).filter_by(id=model_id)).scalar_one()


def count_learned(session: Session, model_id: int) -> int:
    query = select(func.count(LearnedPhoto.id)).filter_by(model_id=model_id)
    return session.execute(query).scalar_one()


def count_learned_participants(session: Session, model_id: int) -> int:
    query = select(func.count(LearnedPhoto.participant_key.distinct()))
    return session.execute(query.where(LearnedPhoto.model_id == model_id)).scalar_one()


def was_learned(model_id: int | None) -> ColumnElement[bool]:
    """True of a photo whose pixels the model learned from."""
    if model_id is None:
        return false()
    return Photo.sha256.in_(select(LearnedPhoto.sha256).filter_by(model_id=model_id))


def is_familiar(model_id: int | None) -> ColumnElement[bool]:
    """True also of other photos by anyone who had a learned photo, then or now."""
    if model_id is None:
        return false()
    learned, its_meal = aliased(Photo), aliased(Meal)
    now = (
        select(its_meal.participant_id)
        .join(learned, learned.meal_id == its_meal.id)
        .join(LearnedPhoto, LearnedPhoto.sha256 == learned.sha256)
        .where(LearnedPhoto.model_id == model_id)
    )
    then = select(LearnedPhoto.participant_key).filter_by(model_id=model_id)
    their_meals = (
        select(Meal.id).join(Participant).where(Participant.id.in_(now) | Participant.key.in_(then))
    )
    return or_(was_learned(model_id), Photo.meal_id.in_(their_meals.correlate(None)))
