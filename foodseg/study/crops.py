"""Items as small pictures, to check many of one food at once and correct them together."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.formats.masks import encode_runs
from foodseg.formats.overlays import draw_crop
from foodseg.formats.photos import encode_jpeg
from foodseg.metrics.scores import Scores
from foodseg.store import files, labels, tallies
from foodseg.store.database import reading, writing
from foodseg.store.foods import UNIDENTIFIED_NUMBER, food_names
from foodseg.store.schema.experiment import Photo
from foodseg.study.access.actors import author_in
from foodseg.study.access.rights import (
    REVIEWER,
    VIEWER,
    study_for,
)
from foodseg.study.blinding import is_blinded
from foodseg.study.review_states import Sheet, Start, current_sheet
from foodseg.study.revising import Edit, record
from foodseg.study.setups import mark_for

_ACTION = "Checked in the grid of one food"


@dataclass(frozen=True)
class Crop:
    photo_id: int
    meal_id: int
    item: int
    food: int
    seen: tuple[str | None, Start]  # the version of the photo that it shows
    picture: bytes
    caption: str
    model_says: int | None = None


@dataclass(frozen=True)
class BulkReport:
    changed: int
    overtaken: int  # in photos that changed after they were shown

    def __str__(self) -> str:
        late = f" {self.overtaken:,} had changed meanwhile and were left." if self.overtaken else ""
        return f"Saved {names.counted(self.changed, 'item')}.{late}"


def borne_foods(study: str) -> list[int]:
    """Those that any item bears, the commonest of late first."""
    with reading() as session:
        counts = labels.recent_counts(session, study_for(session, study, VIEWER).id)
    return [food for food, _ in counts.most_common()]


def count_items(study: str, food: int) -> int:
    with reading() as session:
        return labels.count_items(session, study_for(session, study, VIEWER).id, food)


def crops_of(study: str, food: int, start: int, count: int) -> list[Crop]:
    """Unconfirmed first, and of those the least sure."""
    with reading() as session:
        found = labels.items_of(session, study_for(session, study, VIEWER).id, food, start, count)
        return [
            _crop(session, each.photo_id, each.item, food, _standing(each))
            for each in found
            if _is_shown(session, each.photo_id)
        ]


def most_disputed(study: str, most: int) -> list[Crop]:
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        name_of = food_names(session, study_id)
        photo_ids, shown = tallies.shown_tallies(session, study_id)
        crops: list[Crop] = []
        for index, true, said in Scores(shown).disputes():
            if (
                said != UNIDENTIFIED_NUMBER
                and _is_shown(session, photo_ids[index])
                and (item := labels.item_of(session, photo_ids[index], true))
            ):
                caption = f"{name_of[true]}; the model says {name_of[said]}"
                crops.append(_crop(session, photo_ids[index], item, true, caption, said))
            if len(crops) == most:
                break
        return crops


def decide(study: str, verdicts: Sequence[tuple[Crop, int | None]], author: str) -> BulkReport:
    """Confirm each crop as a food, or with None as no food.

    A photo is accepted once all of its items are confirmed.
    """
    by_photo = defaultdict(list)
    for crop, food in verdicts:
        by_photo[crop.photo_id].append((crop, food))
    changed = 0
    with reading() as session:
        study_for(session, study, REVIEWER)
        author = author_in(session, author)
    for photo_id, its_verdicts in by_photo.items():
        with writing() as session:
            photo = session.get(Photo, photo_id)
            if photo is None or photo.study_id != study_for(session, study, REVIEWER).id:
                continue
            sheet = current_sheet(session, photo)
            if all(crop.seen == _version(sheet) for crop, _ in its_verdicts):
                foods = {crop.item: food for crop, food in its_verdicts}
                record(session, photo, _edit(photo, sheet, foods, author))
                changed += len(its_verdicts)
    return BulkReport(changed, len(verdicts) - changed)


def _edit(photo: Photo, sheet: Sheet, foods: dict[int, int | None], author: str) -> Edit:
    state = sheet.state
    state.items = [item for item in state.items if foods.get(item.id, item.food)]
    for item in state.items:
        if food := foods.get(item.id):
            item.food, item.confirmed, item.hinted = food, True, False
    # Someone's unfinished work at the desk is theirs to accept.
    only_checked_here = sheet.revision is None or sheet.revision.action == _ACTION
    state.accepted |= only_checked_here and all(item.confirmed for item in state.items)
    kept = np.isin(sheet.item_map, [item.id for item in state.items])
    return Edit(
        key=uuid.uuid4().hex,
        parent=_version(sheet)[0],
        sha256=photo.sha256,
        start=sheet.start,
        author=author,
        action=_ACTION,
        state=state,
        runs=encode_runs(sheet.item_map * kept),
    )


def _crop(
    session: Session, photo_id: int, item: int, food: int, caption: str, said: int | None = None
) -> Crop:
    photo = session.get_one(Photo, photo_id)
    sheet = current_sheet(session, photo)
    pixels = draw_crop(
        files.load_photo(photo.sha256, 800), sheet.item_map == item, mark_for(food, "")
    )
    picture = encode_jpeg(Image.fromarray(pixels))
    return Crop(photo_id, photo.meal_id, item, food, _version(sheet), picture, caption, said)


def _is_shown(session: Session, photo_id: int) -> bool:
    return not is_blinded(session, session.get_one(Photo, photo_id))


def _version(sheet: Sheet) -> tuple[str | None, Start]:
    return sheet.revision.key if sheet.revision else None, sheet.start


def _standing(found: labels.Found) -> str:
    if found.confirmed:
        return "Confirmed"
    return "Not confirmed" if found.confidence is None else f"{names.chance(found.confidence)} sure"
