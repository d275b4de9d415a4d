"""Look through a study's photos, correct their details, and delete them."""

import re
from dataclasses import replace

from sqlalchemy.orm import Session

from foodseg.errors import FoodsegError
from foodseg.formats.dates import Moment
from foodseg.formats.manifests import PHASES, PhotoDetails
from foodseg.store import discarding, labels, photos, search, withdrawals
from foodseg.store.database import reading
from foodseg.store.foods import food_names
from foodseg.store.search import PhotoFilter
from foodseg.study.access.rights import (
    DELETION,
    INVESTIGATOR,
    REVIEWER,
    VIEWER,
    changing,
    study_for,
)
from foodseg.study.blinding import blinded_meals
from foodseg.study.photo_views import PhotoView

__all__ = ["PHASES", "Moment", "PhotoDetails", "PhotoFilter"]  # what pages build requests from


def found_foods(study: str) -> list[str]:
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        name_of = food_names(session, study_id)
        return sorted((name_of[n] for n in labels.shown_foods(session, study_id)), key=str.lower)


def participants(study: str) -> list[str]:
    with reading() as session:
        return photos.participant_codes(session, study_for(session, study, VIEWER).id)


def count_photos(study: str, wanted: PhotoFilter) -> int:
    with reading() as session:
        return search.count_matches(session, *_search_in(session, study, wanted))


def photo_names(study: str, most: int) -> dict[int, str]:
    """Of the latest, by id."""
    with reading() as session:
        return photos.latest_names(session, study_for(session, study, VIEWER).id, most)


def neighbours(study: str, wanted: PhotoFilter, photo_id: int) -> tuple[int | None, int | None]:
    """The matching photos before and after this one."""
    with reading() as session:
        return search.neighbours(session, *_search_in(session, study, wanted), photo_id)


def photo_page(study: str, wanted: PhotoFilter, start: int, count: int) -> list[PhotoView]:
    with reading() as session:
        study_id, wanted = _search_in(session, study, wanted)
        name_of = food_names(session, study_id)
        ids = search.matching_ids(session, study_id, wanted, start, count)
        return [PhotoView(session, photos.get_photo(session, study_id, i), name_of) for i in ids]


def find_photo(study: str, photo_id: str) -> PhotoView | None:
    """`photo_id` is as a link gives it, so it may be anything."""
    if not re.fullmatch("[0-9]{1,9}", photo_id):
        return None
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        try:
            photo = photos.get_photo(session, study_id, int(photo_id))
        except FoodsegError:
            return None
        return PhotoView(session, photo, food_names(session, study_id))


def set_photo_details(study: str, photo_id: int, details: PhotoDetails) -> None:
    """No later import changes them."""
    with changing(study, REVIEWER, f"Changed the details of photo {photo_id}") as (session, row):
        photo = photos.get_photo(session, row.id, photo_id)
        if withdrawals.is_barred(session, row.id, details.participant or ""):
            raise FoodsegError("That participant has withdrawn.")
        photo.edited = True
        photos.set_details(session, photo, details.checked())


def delete_photo(study: str, photo_id: int) -> None:
    with changing(study, INVESTIGATOR, f"Deleted photo {photo_id}", DELETION) as (session, row):
        photo = photos.get_photo(session, row.id, photo_id)
        session.delete(photo)
        session.flush()
        photos.drop_if_unused(session, photo.meal_id, photo.meal.participant_id)
        discarding.discard_unused_images(session)
    discarding.purge()


def _search_in(session: Session, study: str, wanted: PhotoFilter) -> tuple[int, PhotoFilter]:
    row = study_for(session, study, VIEWER)
    return row.id, replace(wanted, blinded_meals=blinded_meals(session, row))
