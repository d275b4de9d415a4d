"""Save a reviewer's edit as a revision. An edit never replaces one that its author has not seen."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import DeniedError, FoodsegError
from foodseg.formats.masks import decode_runs, encode_mask, ids_in
from foodseg.store import photos, revisions, tallies
from foodseg.store.database import writing
from foodseg.store.foods import food_names
from foodseg.store.schema.base import utc_now
from foodseg.store.schema.experiment import Photo, Prediction, Study, Truth
from foodseg.store.schema.review import Label, Revision
from foodseg.store.truths import add_truth
from foodseg.study.access.actors import author_in
from foodseg.study.access.rights import (
    EDIT,
    REVIEWER,
    log,
    study_for,
)
from foodseg.study.accuracy.tallying import tally_photo
from foodseg.study.intake.meals import settle
from foodseg.study.review_states import (
    ReviewState,
    Sheet,
    Start,
    editing_size,
    full_size_foods,
    sheet_of,
    starting_sheet,
)


class Edit(BaseModel):
    key: str = Field(min_length=8, max_length=64)
    parent: str | None = None  # the key of the revision that it was made on
    sha256: str  # of the photo, since an unsent edit may wait in a browser for long
    second: bool = False
    start: Start
    author: str
    action: str = Field(max_length=500)
    seconds: float = Field(default=0, ge=0, le=86_400)
    state: ReviewState
    runs: list[int] | None = None  # the item map, if it changed


@dataclass(frozen=True)
class Outcome:
    overtaken_by: str | None = None  # who changed the photo first; the edit is then in history only


def save_edit(study: str, photo_id: int, edit: Edit) -> Outcome:
    with writing() as session:
        photo = photos.get_photo(session, study_for(session, study, REVIEWER).id, photo_id)
        return record(session, photo, edit)


def record(session: Session, photo: Photo, edit: Edit) -> Outcome:
    author = names.checked(author_in(session, edit.author), "reviewer's name")
    if names.key(author) != names.key(edit.author):
        raise DeniedError("This edit is someone else's.")
    newest = revisions.latest(session, photo.id, edit.second)
    revision = revisions.by_key(session, photo.id, edit.key)
    if revision is None:
        sheet = _checked_sheet(session, photo, edit)
        revision = Revision(
            key=edit.key,
            photo_id=photo.id,
            second=edit.second,
            set_aside=newest is not None and newest.key != edit.parent,
            author=author,
            action=names.tidy(edit.action),
            seconds=edit.seconds,
            state=sheet.state.model_dump(mode="json"),
            item_map=encode_mask(sheet.item_map),
            **sheet.start.model_dump(),
        )
        session.add(revision)
        did = f"{'Set aside, on' if revision.set_aside else 'On'} photo {photo.id}"
        what = "second review" if edit.second else revision.action
        log(session, EDIT, f"{did}: {what}", session.get_one(Study, photo.study_id), author)
        if not revision.set_aside:
            _take_effect(session, photo, sheet, revision)
            if sheet.state.accepted:
                tally_photo(session, photo.id)
            if not edit.second:
                _follow_amounts(session, photo, newest, revision)
    return Outcome(newest.author if newest and revision.set_aside else None)


def _follow_amounts(session: Session, photo: Photo, old: Revision | None, new: Revision) -> None:
    """A note or a flag leaves them as they are."""
    before, after = (
        each and (ReviewState(**each.state).model_dump(exclude={"note", "flagged"}), each.item_map)
        for each in (old, new)
    )
    if before != after:
        settle(session, photo)


def _checked_sheet(session: Session, photo: Photo, edit: Edit) -> Sheet:
    for table, row_id in ((Prediction, edit.start.prediction_id), (Truth, edit.start.truth_id)):
        if row_id and getattr(session.get(table, row_id), "photo_id", None) != photo.id:
            raise FoodsegError("This edit was made on another photo.")
    parent = revisions.by_key(session, photo.id, edit.parent)
    if edit.sha256 != photo.sha256 or (edit.parent and not parent):
        raise FoodsegError("This edit was made on another photo.")
    if edit.runs is not None:
        item_map = decode_runs(edit.runs, editing_size(photo))
    else:
        item_map = (
            sheet_of(parent) if parent else starting_sheet(session, photo, edit.start)
        ).item_map
    items, known = edit.state.items, food_names(session, photo.study_id).keys() - {0}
    ids = {item.id for item in items}
    if len(ids) < len(items) or not np.isin(ids_in(item_map), list(ids)).all():
        raise FoodsegError("This edit's outlines do not match its items.")
    if not known >= {food for item in items for food in (item.food, *dict(item.candidates))}:
        raise FoodsegError("This edit names a food that is not in the study.")
    return Sheet(edit.state, item_map, edit.start)


def _take_effect(session: Session, photo: Photo, sheet: Sheet, revision: Revision) -> None:
    state = sheet.state
    stage = "unusable" if state.unusable else "accepted" if state.accepted else "edited"
    if revision.second:
        photo.second_review = stage
        tallies.forget_second_review(session, photo.id)
        return
    photo.review, photo.flagged, photo.reviewed_at = stage, state.flagged, utc_now()
    labels = (
        Label(
            photo_id=photo.id,
            item=item.id,
            food=item.food,
            confirmed=(item.confirmed or state.accepted) and not state.unusable,
            prediction_id=sheet.start.prediction_id,
        )
        for item in state.items
        if not item.unseen
    )
    revisions.set_labels(session, photo.id, labels)
    if stage == "accepted":
        mask = encode_mask(full_size_foods(session, photo, sheet))
        add_truth(session, photo.id, mask, revision.author)
