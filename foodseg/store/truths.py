"""True masks."""

import numpy as np
from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from foodseg.formats.masks import decode_mask
from foodseg.store.schema.accuracy import StoredTally
from foodseg.store.schema.experiment import Photo, PhotoFood, Truth
from foodseg.store.schema.review import Revision

IS_USABLE = Photo.review.is_distinct_from("unusable")
HAS_TRUTH = exists().where(Truth.photo_id == Photo.id, IS_USABLE)
HAS_LIST = exists().where(PhotoFood.photo_id == Photo.id, IS_USABLE)
_LATEST = select(Truth.author).where(Truth.photo_id == Photo.id).order_by(Truth.id.desc()).limit(1)
TRUTH_IS_REVIEWED = _LATEST.scalar_subquery().is_not(None)
TRUTH_IS_SUGGESTED = TRUTH_IS_REVIEWED & exists().where(
    Revision.photo_id == Photo.id, Revision.prediction_id.is_not(None), ~Revision.set_aside
)


def latest_truth(session: Session, photo_id: int) -> Truth | None:
    latest = select(Truth).filter_by(photo_id=photo_id).order_by(Truth.id.desc()).limit(1)
    return session.scalar(latest)


def truth_ids(session: Session, study_id: int) -> dict[int, tuple[int, int]]:
    """By photo, the ids of its first and latest truth, which rise with time."""
    query = select(Photo.id, func.min(Truth.id), func.max(Truth.id)).join(Truth)
    rows = session.execute(query.where(Photo.study_id == study_id).group_by(Photo.id))
    return {photo: (first, latest) for photo, first, latest in rows}


def true_mask(session: Session, photo_id: int) -> bytes | None:
    truth = latest_truth(session, photo_id)
    return truth.mask if truth else None


def add_truth(session: Session, photo_id: int, mask: bytes, author: str | None = None) -> bool:
    """Make `mask` the photo's truth, and say whether that changed anything."""
    previous = true_mask(session, photo_id)
    if previous and np.array_equal(decode_mask(previous), decode_mask(mask)):
        return False
    session.add(Truth(photo_id=photo_id, mask=mask, author=author))
    session.execute(delete(StoredTally).filter_by(photo_id=photo_id))
    return True
