"""Look through a study's photos, correct their details, and delete them."""

from foodseg.formats.manifests import PhotoDetails
from foodseg.store import files, photos, search
from foodseg.store.database import reading, writing
from foodseg.store.foods import food_names
from foodseg.store.search import PhotoFilter
from foodseg.store.studies import get_study
from foodseg.study.photo_views import PhotoView


def found_foods(study: str) -> list[str]:
    with reading() as session:
        study_id = get_study(session, study).id
        name_of = food_names(session, study_id)
        return sorted((name_of[n] for n in search.found_foods(session, study_id)), key=str.lower)


def participants(study: str) -> list[str]:
    with reading() as session:
        return photos.participant_codes(session, get_study(session, study).id)


def count_photos(study: str, wanted: PhotoFilter) -> int:
    with reading() as session:
        return search.count_matches(session, get_study(session, study).id, wanted)


def photo_ids(study: str, wanted: PhotoFilter) -> list[int]:
    with reading() as session:
        return search.matching_ids(session, get_study(session, study).id, wanted)


def photo_page(study: str, wanted: PhotoFilter, start: int, count: int) -> list[PhotoView]:
    with reading() as session:
        study_id = get_study(session, study).id
        name_of = food_names(session, study_id)
        ids = search.matching_ids(session, study_id, wanted, start, count)
        return [PhotoView(session, photos.get_photo(session, study_id, i), name_of) for i in ids]


def view_photo(study: str, photo_id: int) -> PhotoView:
    with reading() as session:
        study_id = get_study(session, study).id
        photo = photos.get_photo(session, study_id, photo_id)
        return PhotoView(session, photo, food_names(session, study_id))


def set_photo_details(study: str, photo_id: int, details: PhotoDetails) -> None:
    """No later import changes them."""
    with writing() as session:
        photo = photos.get_photo(session, get_study(session, study).id, photo_id)
        photo.edited = True
        photos.set_details(session, photo, details.checked())


def delete_photo(study: str, photo_id: int) -> None:
    with writing() as session:
        photo = photos.get_photo(session, get_study(session, study).id, photo_id)
        session.delete(photo)
        session.flush()
        photos.drop_if_unused(session, photo.meal)
        unused = photos.drop_unused_images(session)
    files.delete_photos(unused)
