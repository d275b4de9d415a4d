"""What was taken for what. Class 0 is the background."""

from dataclasses import dataclass

import numpy as np

_PIXELS_AT_ONCE = 1 << 21  # keeps a 48-megapixel mask from costing a gigabyte


def count_pairs(true: np.ndarray, said: np.ndarray) -> np.ndarray:
    """Pixels of two masks of one shape, by true id (row) and said id (column)."""
    if true.shape != said.shape:
        raise ValueError(f"masks of different shapes: {true.shape} and {said.shape}")
    width = int(said.max()) + 1
    counts = np.zeros((int(true.max()) + 1) * width, np.int64)
    true, said = true.ravel(), said.ravel()
    for start in range(0, len(true), _PIXELS_AT_ONCE):
        part = slice(start, start + _PIXELS_AT_ONCE)
        counts += np.bincount(
            true[part].astype(np.intp) * width + said[part], minlength=len(counts)
        )
    return counts.reshape(-1, width)


@dataclass(frozen=True)
class Confusion:
    """The cells of a confusion matrix that are not empty, as three arrays of one length."""

    true: np.ndarray
    said: np.ndarray
    counts: np.ndarray

    @classmethod
    def summed(cls, true: np.ndarray, said: np.ndarray, counts: np.ndarray) -> "Confusion":
        """From pairs that may come many times."""
        width = int(said.max(initial=0)) + 1
        sums = np.bincount(true.astype(np.intp) * width + said, counts)
        cells = np.flatnonzero(sums)
        return cls(cells // width, cells % width, sums[cells].astype(np.int64))

    @property
    def row_shares(self) -> np.ndarray:
        """Each cell's share of its true class."""
        return self.counts / np.bincount(self.true, self.counts)[self.true]


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN, which means no data, where there is nothing to divide by."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(whole > 0, np.true_divide(part, whole), np.nan)
