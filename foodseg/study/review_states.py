"""What a reviewer sees of a photo: its latest revision, or else what a review starts from."""

import math
from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, Field, model_validator
from sqlalchemy.orm import Session

from foodseg.formats.masks import decode_mask, ids_in, renumber
from foodseg.formats.photos import reduced_size
from foodseg.store import revisions, runs, truths
from foodseg.store.schema.experiment import Photo, Prediction, Truth
from foodseg.store.schema.review import Revision
from foodseg.vision.regions import enlarge

EDITING_SIDE = 1600
MAX_ITEM_ID = 255
Text = Annotated[str, Field(max_length=5000)]
Share = Annotated[float, Field(ge=0, le=1)]
RowId = Annotated[int, Field(ge=1, lt=2**31)]


class ReviewedItem(BaseModel):
    id: int = Field(ge=1, le=MAX_ITEM_ID)  # a predicted item keeps its position as its id
    food: int
    candidates: list[tuple[int, float]] = Field(default=[], max_length=4)
    confirmed: bool = False  # a person chose or approved the name
    hinted: bool = False  # named after a similar item that a person confirmed
    unseen: bool = False  # eaten, but not in the picture
    # What a person says of its amount, in place of the estimates.
    grams: float | None = Field(default=None, ge=0, le=20_000)
    measure: str = Field(default="", max_length=300)  # the household measure that gave the grams
    eaten: float | None = Field(default=None, ge=0, le=100)  # per cent


class Ruler(BaseModel):
    """A known length in the photo."""

    ends: tuple[tuple[Share, Share], tuple[Share, Share]]  # across and down
    mm: float = Field(ge=1, le=2000)

    @model_validator(mode="after")
    def _has_length(self) -> "Ruler":
        if math.dist(*self.ends) < 0.005:
            raise ValueError("its ends are too near")
        return self


class ReviewState(BaseModel):
    items: list[ReviewedItem] = Field(default=[], max_length=MAX_ITEM_ID)
    note: Text = ""
    flagged: bool = False
    unusable: Text = ""  # the reason
    accepted: bool = False
    ruler: Ruler | None = None


class Start(BaseModel):
    prediction_id: RowId | None = None
    truth_id: RowId | None = None

    @classmethod
    def of(cls, revision: Revision) -> "Start":
        return cls(prediction_id=revision.prediction_id, truth_id=revision.truth_id)


@dataclass(frozen=True)
class Sheet:
    state: ReviewState
    item_map: np.ndarray  # at editing size; pixel = item id
    start: Start
    revision: Revision | None = None


def editing_size(photo: Photo) -> tuple[int, int]:
    return reduced_size((photo.image.width, photo.image.height), EDITING_SIDE)


def current_sheet(session: Session, photo: Photo, second: bool = False) -> Sheet:
    if revision := revisions.latest(session, photo.id, second):
        return sheet_of(revision)
    return starting_sheet(session, photo, choose_start(session, photo, second))


def sheet_of(revision: Revision) -> Sheet:
    state = ReviewState.model_validate(revision.state)
    return Sheet(state, decode_mask(revision.item_map), Start.of(revision), revision)


def choose_start(session: Session, photo: Photo, second: bool) -> Start:
    # A second review starts where the first did: a later model may have learned its answer.
    if second and (first := revisions.latest(session, photo.id)):
        return Start.of(first)
    if truth := truths.latest_truth(session, photo.id):
        return Start(truth_id=truth.id)
    prediction = runs.shown_prediction(session, photo.id)
    return Start(prediction_id=prediction.id if prediction else None)


def starting_sheet(session: Session, photo: Photo, start: Start) -> Sheet:
    items, full_size = _starting_point(session, photo, start)
    return Sheet(ReviewState(items=items), _resampled(full_size, editing_size(photo)), start)


def full_size_foods(session: Session, photo: Photo, sheet: Sheet) -> np.ndarray:
    """(H, W) food numbers. Wherever nobody drew, the starting point keeps its full detail."""
    _, item_map = _starting_point(session, photo, sheet.start)
    size = photo.image.width, photo.image.height
    if item_map.shape == sheet.item_map.shape:
        item_map = sheet.item_map
    elif (drawn := _resampled(item_map, editing_size(photo)) != sheet.item_map).any():
        around = cv2.dilate(drawn.view(np.uint8), np.ones((3, 3), np.uint8))
        item_map = np.where(_resampled(around, size), enlarge(sheet.item_map, size), item_map)
        # Smoothing rounds off the finest strokes, which must not vanish.
        lost = _resampled(item_map, editing_size(photo)) != sheet.item_map
        item_map = np.where(
            _resampled(lost.view(np.uint8), size), _resampled(sheet.item_map, size), item_map
        )
    return renumber(item_map, {item.id: item.food for item in sheet.state.items})


def _starting_point(
    session: Session, photo: Photo, start: Start
) -> tuple[list[ReviewedItem], np.ndarray]:
    if start.truth_id:
        mask = decode_mask(session.get_one(Truth, start.truth_id).mask)
        ids = {food: n for n, food in enumerate(ids_in(mask).tolist()[:MAX_ITEM_ID], start=1)}
        items = [ReviewedItem(id=n, food=food, confirmed=True) for food, n in ids.items()]
        return items, renumber(mask, ids)
    if start.prediction_id:
        prediction = session.get_one(Prediction, start.prediction_id)
        items = [
            ReviewedItem(
                id=item.position,
                food=item.food,
                candidates=[(int(food), chance) for food, chance in item.candidates],
            )
            for item in prediction.items
        ]
        return items, decode_mask(prediction.maps.item_map)
    return [], np.zeros((photo.image.height, photo.image.width), np.uint8)


def _resampled(labels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
