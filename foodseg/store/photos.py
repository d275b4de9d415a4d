"""A study's photos, and the participants and meals that they belong to."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.dates import Moment
from foodseg.formats.manifests import PhotoDetails
from foodseg.store.schema.experiment import Meal, Participant, Photo, PhotoFood
from foodseg.store.schema.image import Image


class PhotoFile(NamedTuple):
    """Enough to work through a whole study without holding its rows."""

    id: int
    name: str
    sha256: str
    width: int
    height: int
    participant_key: str | None


def owner(photo: PhotoFile) -> bytes:
    """Equal for one participant's photos, and in no order that means anything."""
    return hashlib.sha256((photo.participant_key or photo.sha256).encode()).digest()


def photo_files(
    session: Session, study_id: int, *conditions: ColumnElement[bool]
) -> list[PhotoFile]:
    """Never analysed, then not reviewed, then the latest: first what someone is waiting for."""
    query = (
        select(Photo.id, Photo.name, Photo.sha256, Image.width, Image.height, Participant.key)
        .join(Photo.image)
        .join(Photo.meal)
        .outerjoin(Meal.participant)
        .where(Photo.study_id == study_id, *conditions)
        .order_by(Photo.run_id.is_not(None), Photo.review.is_not(None), Photo.id.desc())
    )
    return [PhotoFile(*row) for row in session.execute(query)]


def check_still_there(session: Session, study_id: int, learned: Iterable[PhotoFile]) -> None:
    """Nothing may be kept that was learned from someone who has just withdrawn."""
    present = set(session.scalars(select(Photo.id).filter_by(study_id=study_id)))
    if not present >= {photo.id for photo in learned}:
        raise FoodsegError("A photo was deleted during training; train again.")


def get_photo(session: Session, study_id: int, photo_id: int) -> Photo:
    photo = session.get(Photo, photo_id)
    if photo is None or photo.study_id != study_id:
        raise FoodsegError("This photo is not in the study; it may have been deleted.")
    return photo


def count_photos(session: Session, study_id: int, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count(Photo.id)).where(Photo.study_id == study_id, *conditions)
    return session.execute(query).scalar_one()


def count_with(
    session: Session, study_id: int, reference: Any, *conditions: ColumnElement[bool]
) -> int:
    """The photos that some table's column refers to. Quick where few are."""
    wanted = Photo.id.in_(select(reference)), late_in_study(study_id), *conditions
    return session.execute(select(func.count(Photo.id)).where(*wanted)).scalar_one()


def any_photo(session: Session, study_id: int, *conditions: ColumnElement[bool]) -> bool:
    query = select(Photo.id).where(Photo.study_id == study_id, *conditions).limit(1)
    return session.scalar(query) is not None


def latest_names(session: Session, study_id: int, most: int) -> dict[int, str]:
    query = select(Photo.id, Photo.name).filter_by(study_id=study_id).order_by(Photo.id.desc())
    return {row.id: row.name for row in session.execute(query.limit(most))}


def copies_of(session: Session, study_id: int, sha256: str) -> list[Photo]:
    photos = session.scalars(select(Photo).filter_by(sha256=sha256).order_by(Photo.id))
    return [photo for photo in photos if photo.study_id == study_id]


def photo_named(session: Session, study_id: int, stem_key: str) -> Photo | None:
    return session.scalar(select(Photo).filter_by(study_id=study_id, stem_key=stem_key))


def set_photo_foods(session: Session, photo_id: int, foods: Iterable[int]) -> None:
    session.execute(delete(PhotoFood).filter_by(photo_id=photo_id))
    session.add_all(PhotoFood(photo_id=photo_id, food=food) for food in set(foods))


def photo_foods(session: Session, study_id: int) -> dict[int, list[int]]:
    """By photo, the numbers of the foods that it is said to show."""
    query = select(PhotoFood.photo_id, PhotoFood.food).join(Photo).where(Photo.study_id == study_id)
    lists: dict[int, list[int]] = {}
    for photo_id, food in session.execute(query.order_by(PhotoFood.food)):
        lists.setdefault(photo_id, []).append(food)
    return lists


def participant_codes(session: Session, study_id: int) -> list[str]:
    query = select(Participant.code).filter_by(study_id=study_id).order_by(Participant.rank)
    return list(session.scalars(query))


def late_in_study(study_id: int) -> ColumnElement[bool]:
    """Of a photo. The sum keeps SQLite from starting a search at all of the study's photos."""
    return Photo.study_id + 0 == study_id


def of_participant(study_id: int, code: str) -> ColumnElement[bool]:
    """True of their meals."""
    who = select(Participant.id).filter_by(study_id=study_id, key=names.key(code))
    return Meal.participant_id == who.scalar_subquery()


def details_of(photo: Photo) -> PhotoDetails:
    meal = photo.meal
    taken = Moment(meal.day, photo.clock) if meal.day else None
    code = meal.participant.code if meal.participant else None
    return PhotoDetails(code, meal.name, photo.phase, taken)


def set_details(session: Session, photo: Photo, details: PhotoDetails) -> None:
    """Save a new or stored photo under its participant and meal."""
    meal = _meal(session, photo.study_id, details)
    old = photo.meal if photo.id else None
    before = (old.id, old.participant_id) if old else None
    if old and not meal.id and count_photos(session, photo.study_id, Photo.meal_id == old.id) == 1:
        # The same meal, so that its link and its assignment still hold.
        old.participant, old.day, old.name = meal.participant, meal.day, meal.name
    else:
        photo.meal = meal
    photo.phase, photo.clock = details.phase, details.taken.clock if details.taken else None
    session.add(photo)
    session.flush()
    if before:
        drop_if_unused(session, *before)


def drop_if_unused(session: Session, meal_id: int, participant_id: int | None) -> None:
    """Delete the meal if it has no photos, and then the participant if without meals."""
    has_photos = exists().where(Photo.meal_id == meal_id)
    session.execute(delete(Meal).where(Meal.id == meal_id, ~has_photos))
    has_meals = exists().where(Meal.participant_id == participant_id)
    session.execute(delete(Participant).where(Participant.id == participant_id, ~has_meals))


def _meal(session: Session, study_id: int, details: PhotoDetails) -> Meal:
    day = details.taken.day if details.taken else None
    participant = None
    if details.participant:
        key = names.key(details.participant)
        participant = session.scalar(select(Participant).filter_by(study_id=study_id, key=key))
        if participant and details.meal:
            for meal in session.scalars(select(Meal).filter_by(participant=participant, day=day)):
                if names.key(meal.name or "") == names.key(details.meal):
                    return meal
        participant = participant or Participant(
            study_id=study_id, code=details.participant, key=key
        )
    return Meal(study_id=study_id, participant=participant, day=day, name=details.meal)
