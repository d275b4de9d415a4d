"""A stored photo's outlines and scale, as its review now stands."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from sqlalchemy.orm import Session

from foodseg.formats.photos import reduced_size
from foodseg.store import files
from foodseg.store.schema.experiment import Photo, Prediction
from foodseg.study.hints import look_of
from foodseg.study.intake.estimating import Outline, Scale, camera_scale, marker_scale
from foodseg.study.intake.settings import IntakeSettings
from foodseg.study.review_states import ReviewedItem, Sheet
from foodseg.vision.engines import PHOTO_SIDE
from foodseg.vision.measuring import even_scale
from foodseg.vision.regions import WORKING_SIDE


@dataclass(frozen=True)
class PhotoFoods:
    photo: Photo
    items: list[ReviewedItem]
    outlines: list[Outline]  # of each item; empty for one that is not in the picture
    scale: Scale | None


def photo_foods(
    session: Session, photo: Photo, sheet: Sheet, settings: IntakeSettings
) -> PhotoFoods:
    size = reduced_size((photo.image.width, photo.image.height), WORKING_SIDE)
    item_map = cv2.resize(sheet.item_map, size, interpolation=cv2.INTER_NEAREST_EXACT)
    prediction = session.get(Prediction, sheet.start.prediction_id or 0)
    looks = (
        {item.position: look_of(item.look) for item in prediction.items if item.look}
        if prediction
        else {}
    )
    items = sheet.state.items
    outlines = [Outline(item.food, item_map == item.id, looks.get(item.id)) for item in items]
    return PhotoFoods(photo, items, outlines, _scale(photo, sheet, settings))


def _scale(photo: Photo, sheet: Sheet, settings: IntakeSettings) -> Scale | None:
    """A person's measure comes first, then the marker, then the study's camera."""
    size = photo.image.width, photo.image.height
    if ruler := sheet.state.ruler:
        pixels = math.dist(*(np.multiply(end, size) for end in ruler.ends))
        return Scale(even_scale(size, ruler.mm / pixels), "a measured length")
    if (
        settings.marker_mm
        and files.has_photo(photo.sha256)
        and (found := _marker(photo.sha256, settings.marker_mm))
    ):
        return found
    return camera_scale(size, settings)


@lru_cache(maxsize=256)  # the desk asks again after each edit
def _marker(sha256: str, square_mm: float) -> Scale | None:
    return marker_scale(files.load_photo(sha256, PHOTO_SIDE), square_mm)
