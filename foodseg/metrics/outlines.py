"""How well a photo's outlines fit: along their boundaries, and as regions over thresholds."""

import math

import cv2
import numpy as np

from foodseg.metrics.confusion import ratio

BOUNDARY_TOLERANCE = 0.0075  # of the diagonal, as in Csurka, Larlus and Perronnin (2013)
THRESHOLDS = np.arange(5, 100, 5)  # per cent

# At each threshold, over a photo's regions: their precisions and recalls summed, and their numbers.
REGIONS = np.dtype([("precision", "<f4"), ("said", "<f4"), ("recall", "<f4"), ("true", "<f4")])


def boundary_counts(true: np.ndarray, said: np.ndarray) -> tuple[int, int, int, int]:
    """Of two boolean masks: true boundary pixels, those near a said one, and the same in reverse.

    The edge of the picture is no boundary.
    """
    reach = max(BOUNDARY_TOLERANCE * math.hypot(*true.shape), 1)
    offsets = np.arange(-int(reach), int(reach) + 1)
    disc = (np.hypot(offsets[:, None], offsets) <= reach).view(np.uint8)
    left, top, width, height = cv2.boundingRect((true | said).view(np.uint8))
    window = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    one, other = (_boundary(mask[window].astype(np.uint8)) for mask in (true, said))
    found, right = one & cv2.dilate(other, disc), other & cv2.dilate(one, disc)
    return int(one.sum()), int(found.sum()), int(other.sum()), int(right.sum())


def region_sums(true: np.ndarray, said: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One photo's REGIONS. A food's region is its pixels that score at least the threshold.

    Args:
        true, said: (h, w) food numbers.
        scores: (h, w) whole per cents.
    """
    size = int(max(true.max(), said.max())) + 1
    steps = said.astype(np.intp) * 20 + np.minimum(scores // 5, 19)

    def at_least(cells: np.ndarray) -> np.ndarray:
        counts = np.bincount(cells.ravel(), minlength=size * 20).reshape(size, 20)
        return counts[1:, :0:-1].cumsum(axis=1)[:, ::-1]

    areas, hits = at_least(steps), at_least(steps[true == said])
    true_areas = np.bincount(true.ravel(), minlength=size)[1:, None]
    sums = np.zeros(len(THRESHOLDS), REGIONS)
    sums["precision"], sums["said"] = np.nansum(ratio(hits, areas), 0), (areas > 0).sum(axis=0)
    sums["recall"], sums["true"] = np.nansum(ratio(hits, true_areas), 0), (true_areas > 0).sum()
    return sums


def region_curve(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean precision and mean recall at each threshold, from (photos, thresholds) REGIONS."""
    precision, said, recall, true = (sums[name].sum(0, float) for name in REGIONS.fields or ())
    return ratio(precision, said), ratio(recall, true)


def _boundary(mask: np.ndarray) -> np.ndarray:
    return mask - cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
