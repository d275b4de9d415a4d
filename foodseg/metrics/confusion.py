"""Pixel counts in, accuracy figures out. Class 0 is the background."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

_PIXELS_AT_ONCE = 1 << 21  # keeps a 48-megapixel mask from costing a gigabyte


def count_pairs(true: np.ndarray, said: np.ndarray) -> list[tuple[int, int, int]]:
    """(true class, said class, pixels) for each pair that occurs in two masks of one shape."""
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
    return [(*divmod(int(pair), width), int(counts[pair])) for pair in np.flatnonzero(counts)]


@dataclass(frozen=True)
class Confusion:
    """Figures are fractions, pooled over all pixels. NaN means that there is no data."""

    classes: list[int]  # ascending, from 0
    pixels: np.ndarray  # (N, N): true class by row, said class by column

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[int, int, int]]) -> "Confusion":
        pairs = list(pairs)
        classes = sorted({0} | {each for pair in pairs for each in pair[:2]})
        index = {each: position for position, each in enumerate(classes)}
        pixels = np.zeros((len(classes), len(classes)), np.int64)
        for true, said, count in pairs:
            pixels[index[true], index[said]] += count
        return cls(classes, pixels)

    @property
    def true_pixels(self) -> np.ndarray:
        return self.pixels.sum(axis=1)

    @property
    def recall(self) -> np.ndarray:
        """By class, the share of its true pixels that were found: TP / (TP + FN)."""
        return _ratio(self.pixels.diagonal(), self.true_pixels)

    @property
    def precision(self) -> np.ndarray:
        """By class, the share of the pixels given its name that deserve it: TP / (TP + FP)."""
        return _ratio(self.pixels.diagonal(), self.pixels.sum(axis=0))

    @property
    def iou(self) -> np.ndarray:
        """By class, TP / (TP + FP + FN)."""
        hits = self.pixels.diagonal()
        return _ratio(hits, self.true_pixels + self.pixels.sum(axis=0) - hits)

    @property
    def row_shares(self) -> np.ndarray:
        """(N, N): where each true class's pixels went."""
        return _ratio(self.pixels, self.true_pixels[:, None])

    @property
    def mean_iou(self) -> float:
        """Over the classes in the truth, the background included."""
        return self._mean_over_true_classes(self.iou)

    @property
    def mean_accuracy(self) -> float:
        """Mean recall over the classes in the truth, the background included."""
        return self._mean_over_true_classes(self.recall)

    @property
    def food_iou(self) -> float:
        """IoU of food against background, whatever the names."""
        return float(_ratio(self.pixels[1:, 1:].sum(), self.pixels.sum() - self.pixels[0, 0]))

    def _mean_over_true_classes(self, figures: np.ndarray) -> float:
        present = self.true_pixels > 0
        return float(_ratio(figures[present].sum(), present.sum()))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.true_divide(part, whole)
