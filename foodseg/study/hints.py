"""Let a confirmed item name similar ones at once, before any training."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from sqlalchemy.orm import Session

from foodseg.store import revisions
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.store.schema.experiment import Photo, Prediction
from foodseg.study.review_states import Sheet
from foodseg.vision.neighbours import Likeness
from foodseg.vision.prediction import TOP

_MOST_CONFIRMED, _MOST_SAMPLED = 3000, 600


def apply_hints(session: Session, photo: Photo, sheet: Sheet) -> None:
    """Rename items of a sheet that nobody has edited. The stored prediction stays as it is."""
    if sheet.revision or not sheet.start.prediction_id:
        return
    prediction = session.get_one(Prediction, sheet.start.prediction_id)
    confirmed = revisions.confirmed_looks(session, prediction, _MOST_CONFIRMED)
    if not (confirmed and prediction.items and prediction.items[0].look):
        return
    likeness = _likeness(tuple(revisions.sample_looks(session, photo.study_id, _MOST_SAMPLED)))
    chances = likeness.same_food(
        _vectors(item.look for item in prediction.items), _vectors(row[0] for row in confirmed)
    )
    for item, predicted, row in zip(sheet.state.items, prediction.items, chances, strict=True):
        chance, (_, food, was_called) = float(row.max()), confirmed[int(row.argmax())]
        # Where the model made this very mistake before, its confidence counts for nothing.
        to_beat = 0.5 if was_called == item.food else max(predicted.confidence, 0.5)
        if food not in (item.food, UNIDENTIFIED_NUMBER) and chance > to_beat:
            others = [(other, (1 - chance) * p) for other, p in item.candidates if other != food]
            item.food, item.hinted = food, True
            item.candidates = [(food, chance), *others][:TOP]


def look_of(stored: bytes) -> np.ndarray:
    return np.frombuffer(stored, "<f2").astype(np.float32)


@lru_cache(maxsize=4)
def _likeness(looks: tuple[bytes | None, ...]) -> Likeness:
    return Likeness(_vectors(looks))


def _vectors(looks: Iterable[bytes | None]) -> np.ndarray:
    return np.stack([look_of(look or b"") for look in looks])
