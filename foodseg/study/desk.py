"""What the review desk shows, as plain values for the browser."""

from typing import Any

from PIL import Image
from sqlalchemy.orm import Session

from foodseg.errors import FoodsegError
from foodseg.formats.masks import decode_mask, encode_runs
from foodseg.formats.overlays import draw_confidence
from foodseg.formats.photos import encode_jpeg
from foodseg.store import files, photos, revisions, runs
from foodseg.store.database import reading
from foodseg.store.meals import Queue
from foodseg.store.schema.experiment import Photo, Prediction
from foodseg.study import review_states
from foodseg.study.access.actors import author_in
from foodseg.study.access.rights import (
    REVIEWER,
    study_for,
)
from foodseg.study.blinding import check_not_blinded
from foodseg.study.hints import apply_hints
from foodseg.study.review_queue import described
from foodseg.study.review_states import EDITING_SIDE, Sheet, Start

_LOOK_AHEAD = 3
START = "start"  # in place of a revision's key


def open_meal(
    study: str, meal_id: int | None, reviewer: str, selection: str, order: str
) -> dict[str, Any]:
    """Without an id, the first selected meal. `id` is None if there is none."""
    with reading() as session:
        queue = Queue(session, study_for(session, study, REVIEWER), author_in(session, reviewer))
        total, selected = queue.count(), queue.selection(selection)
        progress = {"done": total - queue.count(queue.unfinished), "total": total}
        ids = [meal_id] if meal_id else queue.ids(selected, order, 1 + _LOOK_AHEAD)
        if not ids:
            return {"id": None, "photos": [], "upcoming": [], **progress}
        if not (meal := next(iter(described(session, queue, ids[:1])), None)):
            raise FoodsegError("This meal is not in the study; it may have been deleted.")
        return {
            "id": meal.id,
            "title": meal.title,
            "second": meal.blind,
            "assignee": meal.assignee,
            "photos": [_photo(session, session.get_one(Photo, n), meal.blind) for n in meal.photos],
            "upcoming": queue.ids(selected, order, _LOOK_AHEAD, meal_id) if meal_id else ids[1:],
            **progress,
        }


def history(study: str, photo_id: int, second: bool) -> list[dict[str, Any]]:
    with reading() as session:
        photo = photos.get_photo(session, study_for(session, study, REVIEWER).id, photo_id)
        check_not_blinded(session, photo, second)
        return [
            {key: getattr(revision, key) for key in ("key", "author", "action", "set_aside")}
            | {"at": f"{revision.created_at.isoformat()}Z"}
            for revision in revisions.history(session, photo.id, second)
        ]


def version(study: str, photo_id: int, second: bool, key: str) -> dict[str, Any]:
    """One revision, or with the key START what the review began with."""
    with reading() as session:
        photo = photos.get_photo(session, study_for(session, study, REVIEWER).id, photo_id)
        check_not_blinded(session, photo, second)
        if key == START:
            start = review_states.current_sheet(session, photo, second).start
            return _plain(review_states.starting_sheet(session, photo, start))
        revision = revisions.by_key(session, photo.id, key)
        if revision is None or revision.second != second:
            raise FoodsegError("This photo has no such version.")
        return _plain(review_states.sheet_of(revision))


def picture(study: str, photo_id: int, kind: str) -> bytes:
    """A JPEG of the photo: at `editing` size, at `full` size, or with its `confidence` map."""
    with reading() as session:
        photo = photos.get_photo(session, study_for(session, study, REVIEWER).id, photo_id)
        prediction = runs.shown_prediction(session, photo.id) if kind == "confidence" else None
        maps = prediction.maps if prediction else None
    small = max(photo.image.width, photo.image.height) <= EDITING_SIDE
    if not maps and (small or kind == "full"):
        return files.photo_bytes(photo.sha256)
    pixels = files.load_photo(photo.sha256, EDITING_SIDE)
    if maps:
        pixels = draw_confidence(
            pixels, *map(decode_mask, (maps.small_item_map, maps.confidence_map))
        )
    return encode_jpeg(Image.fromarray(pixels))


def _photo(session: Session, photo: Photo, second: bool) -> dict[str, Any]:
    sheet = review_states.current_sheet(session, photo, second)
    if not second:
        apply_hints(session, photo, sheet)
    width, height = review_states.editing_size(photo)
    return {
        **{key: getattr(photo, key) for key in ("id", "sha256", "name", "phase")},
        "edition": photo.image.edition,
        "width": width,
        "height": height,
        "reduced": width < photo.image.width,
        "run": photo.run_id,
        "parent": sheet.revision.key if sheet.revision else None,
        "author": sheet.revision.author if sheet.revision else None,
        "firstFreeId": _first_free_id(session, sheet.start),
        **_plain(sheet),
    }


def _first_free_id(session: Session, start: Start) -> int:
    """A predicted item's id is never given to another, since it stands for that item's look."""
    prediction = session.get(Prediction, start.prediction_id) if start.prediction_id else None
    return len(prediction.items) + 1 if prediction else 1


def _plain(sheet: Sheet) -> dict[str, Any]:
    return {
        "state": sheet.state.model_dump(mode="json"),
        "start": sheet.start.model_dump(),
        "runs": encode_runs(sheet.item_map),
    }
