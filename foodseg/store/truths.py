"""True masks, and each prediction's pixel counts against them."""

import numpy as np
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from foodseg.formats.masks import decode_mask, renumber
from foodseg.metrics.confusion import count_pairs
from foodseg.store.schema.experiment import Photo, PixelCount, Prediction, Truth

IS_USABLE = Photo.review.is_distinct_from("unusable")
HAS_TRUTH = exists().where(Truth.photo_id == Photo.id, IS_USABLE)
_LATEST = select(Truth.author).where(Truth.photo_id == Photo.id).order_by(Truth.id.desc()).limit(1)
TRUTH_IS_REVIEWED = _LATEST.scalar_subquery().is_not(None)


def latest_truth(session: Session, photo_id: int) -> Truth | None:
    latest = select(Truth).filter_by(photo_id=photo_id).order_by(Truth.id.desc()).limit(1)
    return session.scalar(latest)


def true_mask(session: Session, photo_id: int) -> bytes | None:
    truth = latest_truth(session, photo_id)
    return truth.mask if truth else None


def add_truth(session: Session, photo_id: int, mask: bytes, author: str | None = None) -> bool:
    """Make `mask` the photo's truth, and say whether that changed anything."""
    previous = true_mask(session, photo_id)
    if previous and np.array_equal(decode_mask(previous), decode_mask(mask)):
        return False
    session.add(Truth(photo_id=photo_id, mask=mask, author=author))
    for prediction in session.scalars(select(Prediction).filter_by(photo_id=photo_id)).all():
        count_pixels(session, prediction)
    return True


def count_pixels(session: Session, prediction: Prediction) -> None:
    truth = true_mask(session, prediction.photo_id)
    if truth is None:
        return
    session.execute(delete(PixelCount).filter_by(prediction_id=prediction.id))
    session.add_all(
        PixelCount(prediction_id=prediction.id, true_food=true, said_food=said, pixels=pixels)
        for true, said, pixels in count_pairs(decode_mask(truth), food_map(prediction))
    )


def food_map(prediction: Prediction) -> np.ndarray:
    """(H, W) food numbers at the photo's size."""
    foods = {item.position: item.food for item in prediction.items}
    return renumber(decode_mask(prediction.maps.item_map), foods)
