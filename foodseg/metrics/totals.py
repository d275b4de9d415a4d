"""Counts in, figures out. docs/accuracy.md defines each figure."""

from typing import NamedTuple

import numpy as np

from foodseg.metrics.confusion import ratio


class Totals(NamedTuple):
    """Counts by class, each (..., K) with the background first.

    The leading axes hold slices or resamples, which then all get their figures at once.
    Figures are fractions, and NaN means that there is no data.
    """

    hits: np.ndarray  # pixels
    true: np.ndarray
    said: np.ndarray
    item_hits: np.ndarray
    item_true: np.ndarray  # of the background: spurious items
    item_said: np.ndarray  # of the background: missed items
    named_first: np.ndarray  # true items
    named_at_all: np.ndarray
    true_edge: np.ndarray  # boundary pixels
    found_edge: np.ndarray
    said_edge: np.ndarray
    right_edge: np.ndarray

    @property
    def recall(self) -> np.ndarray:
        """By class, TP / (TP + FN): the diagonal of the row-normalised confusion matrix."""
        return ratio(self.hits, self.true)

    @property
    def precision(self) -> np.ndarray:
        """By class, TP / (TP + FP)."""
        return ratio(self.hits, self.said)

    @property
    def iou(self) -> np.ndarray:
        """By class in the truth, TP / (TP + FP + FN)."""
        return ratio(self.hits, (self.true + self.said - self.hits) * (self.true > 0))

    @property
    def boundary(self) -> np.ndarray:
        """By food in the truth, the F-score of its boundary pixels."""
        found, right = (
            ratio(self.found_edge, self.true_edge),
            ratio(self.right_edge, self.said_edge),
        )
        return np.where(found > 0, ratio(2 * found * right, found + right), found)

    @property
    def miou(self) -> np.ndarray:
        return _mean(self.iou)

    @property
    def macc(self) -> np.ndarray:
        return _mean(self.recall)

    @property
    def boundary_f(self) -> np.ndarray:
        return _mean(self.boundary)

    @property
    def pixel_accuracy(self) -> np.ndarray:
        return ratio(self.hits.sum(-1), self.true.sum(-1))

    @property
    def food_iou(self) -> np.ndarray:
        """IoU of food against background, whatever the names."""
        either = self._food_in_either
        return ratio(_of_foods(self.true) + _of_foods(self.said) - either, either)

    @property
    def named_iou(self) -> np.ndarray:
        """Of the area that either side calls food, the share to which both give one name."""
        return ratio(_of_foods(self.hits), self._food_in_either)

    @property
    def item_precision(self) -> np.ndarray:
        return ratio(_of_foods(self.item_hits), _of_foods(self.item_said))

    @property
    def item_recall(self) -> np.ndarray:
        return ratio(_of_foods(self.item_hits), _of_foods(self.item_true))

    @property
    def item_f1(self) -> np.ndarray:
        return ratio(2 * _of_foods(self.item_hits), _of_foods(self.item_true + self.item_said))

    @property
    def top1(self) -> np.ndarray:
        return ratio(_of_foods(self.named_first), _of_foods(self.item_true))

    @property
    def top4(self) -> np.ndarray:
        return ratio(_of_foods(self.named_at_all), _of_foods(self.item_true))

    @property
    def item_kappa(self) -> np.ndarray:
        """Cohen's, over items; one that a side lacks has the name "none" there."""
        return _kappa(self.item_hits, self.item_true, self.item_said)

    @property
    def pixel_kappa(self) -> np.ndarray:
        return _kappa(self.hits, self.true, self.said)

    @property
    def _food_in_either(self) -> np.ndarray:
        return self.true.sum(-1) - self.hits[..., 0]


def _of_foods(counts: np.ndarray) -> np.ndarray:
    return counts[..., 1:].sum(-1)


def _mean(figures: np.ndarray) -> np.ndarray:
    """Over the classes that have data."""
    return ratio(np.nansum(figures, -1), np.isfinite(figures).sum(-1))


def _kappa(hits: np.ndarray, true: np.ndarray, said: np.ndarray) -> np.ndarray:
    total, by_chance = true.sum(-1), (true * said).sum(-1)
    return ratio(total * hits.sum(-1) - by_chance, total**2 - by_chance)
