"""Turn the probability of an item's name into the probability that the item is right."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foodseg.vision.prediction import Item, Prediction

_SUREST = 0.998


@dataclass(frozen=True)
class Correction:
    """A logistic regression. A small part of a meal is often no item at all, whatever its name."""

    slope: float  # by the log-odds of the name
    by_size: float  # by the logarithm of the item's share of the food in its photo
    offset: float

    def applied(self, prediction: Prediction) -> Prediction:
        areas = np.bincount(prediction.item_map.ravel())[1:]
        return replace(
            prediction, items=tuple(map(self._item, prediction.items, areas / areas.sum()))
        )

    def _item(self, item: Item, share: float) -> Item:
        if not item.candidates:
            return item
        (best, raw), *others = item.candidates
        name = min(max(raw, 1 - _SUREST), _SUREST)
        odds = (name / (1 - name)) ** self.slope * share**self.by_size * math.exp(self.offset)
        chance = float(odds / (1 + odds))
        # The other names keep their order, and all of them still sum to 1 or less.
        scale = chance / raw if chance < raw else (1 - chance) / (1 - raw)
        return replace(item, candidates=((best, chance), *((n, p * scale) for n, p in others)))
