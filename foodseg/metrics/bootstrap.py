"""95% intervals from resampling whole participants, whose photos are not independent."""

import math
from typing import NamedTuple

import numpy as np

from foodseg.metrics.scores import Scores
from foodseg.metrics.totals import Totals

RESAMPLES = 1000
_AT_ONCE = 250
_DENSE_FROM = 0.08  # the share of filled cells at which a dense product is the faster


class Estimate(NamedTuple):
    """NaN where there is no data; the limits also where only one participant has any."""

    value: float
    low: float
    high: float


class Bootstrap:
    """The same participants give the same resamples, so two of these over them are paired."""

    def __init__(self, scores: Scores, participants: np.ndarray) -> None:
        """`participants` numbers each photo's from 0, with none skipped."""
        self.total = scores.total
        counts = scores.counts_by(participants).T.tocsr()
        self._people = people = counts.shape[1]
        self._people_by_class = scores.as_totals((counts > 0).sum(axis=1)).true
        if counts.nnz > _DENSE_FROM * math.prod(counts.shape):
            counts = counts.toarray()
        rng = np.random.default_rng(0)
        sums = []
        for _ in range(RESAMPLES // _AT_ONCE):
            drawn = rng.integers(max(people, 1), size=(people, _AT_ONCE))
            cells = (drawn * _AT_ONCE + np.arange(_AT_ONCE)).ravel()
            times = np.bincount(cells, minlength=people * _AT_ONCE).reshape(people, _AT_ONCE)
            sums.append((counts @ times.astype(float)).T)
        self.resampled: Totals = scores.as_totals(np.concatenate(sums))

    def estimate(self, figure: str) -> Estimate:
        """`figure` names a property of `Totals`, as below."""
        return self._estimate(getattr(self.total, figure), getattr(self.resampled, figure))

    def by_class(self, figure: str) -> list[Estimate]:
        values, resampled = getattr(self.total, figure), getattr(self.resampled, figure)
        estimates = map(self._estimate, values, resampled.T)
        return [
            each if people > 1 else Estimate(each.value, math.nan, math.nan)
            for each, people in zip(estimates, self._people_by_class, strict=True)
        ]

    def minus(self, other: "Bootstrap", figure: str) -> Estimate:
        """The paired difference."""
        return self._estimate(
            getattr(self.total, figure) - getattr(other.total, figure),
            getattr(self.resampled, figure) - getattr(other.resampled, figure),
        )

    def _estimate(self, value: np.ndarray, resampled: np.ndarray) -> Estimate:
        known = resampled[np.isfinite(resampled)]
        if self._people < 2 or not len(known):
            return Estimate(float(value), math.nan, math.nan)
        return Estimate(float(value), *np.percentile(known, (2.5, 97.5)).tolist())
