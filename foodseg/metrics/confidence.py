"""What confidences are worth. Each function takes things' confidences and whether each is right."""

from typing import NamedTuple

import numpy as np

from foodseg.metrics.confusion import ratio

CALIBRATION_BINS = 10


class Acceptance(NamedTuple):
    """What accepting everything at or above each threshold gives. Thresholds descend."""

    thresholds: np.ndarray
    accepted: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, confidences: np.ndarray, right: np.ndarray) -> "Acceptance":
        thresholds, step = np.unique(-confidences, return_inverse=True)
        return cls(-thresholds, np.bincount(step).cumsum(), np.bincount(step, right).cumsum())

    def at(self, thresholds: np.ndarray) -> "Acceptance":
        steps = np.searchsorted(-self.thresholds, -thresholds, side="right")
        return Acceptance(thresholds, np.r_[0, self.accepted][steps], np.r_[0, self.right][steps])

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.right, self.accepted)

    def average_precision(self, true: int) -> float:
        """Precision, weighted by each gain in the recall of `true` things; not interpolated."""
        return float(ratio(np.diff(self.right, prepend=0) @ self.precision, np.array(true)))


class Calibration(NamedTuple):
    """By bin of confidence, of equal widths. A bin includes its upper limit."""

    counts: np.ndarray
    confidence: np.ndarray  # mean
    accuracy: np.ndarray

    @classmethod
    def of(cls, confidences: np.ndarray, right: np.ndarray) -> "Calibration":
        bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], confidences)
        counts, sure, hits = (
            np.bincount(bins, weights, CALIBRATION_BINS) for weights in (None, confidences, right)
        )
        return cls(counts, ratio(sure, counts), ratio(hits, counts))

    @property
    def error(self) -> float:
        """Expected calibration error: the mean gap between confidence and accuracy."""
        gaps = self.counts * np.abs(self.confidence - self.accuracy)
        return float(ratio(np.nansum(gaps), self.counts.sum()))
