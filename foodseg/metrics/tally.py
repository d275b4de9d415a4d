"""All that is counted of one photo's result against its truth, so that no chart opens a mask."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foodseg.metrics.confusion import Confusion, count_pairs
from foodseg.metrics.items import ITEMS, Claim, match_items, name_rank
from foodseg.metrics.outlines import REGIONS, boundary_counts, region_sums
from foodseg.vision.regions import spread

_OUTLINE_SIDE = 640

PIXELS = np.dtype([("true", "<i4"), ("said", "<i4"), ("count", "<i4")])
# A row for each food that is in the truth or was found.
FOODS = np.dtype(
    [
        (name, "<i4")
        for name in ("food", "rank", "true_edge", "found_edge", "said_edge", "right_edge")
    ]
)


class Tally(NamedTuple):
    """Each part is the bytes of an array, so that many photos are read by joining them.

    These are stored: a change to a layout, or to what is counted, needs a migration.
    """

    pixels: bytes
    items: bytes
    foods: bytes
    regions: bytes


LAYOUTS = PIXELS, ITEMS, FOODS, REGIONS


def tally(
    truth: np.ndarray,
    item_map: np.ndarray,
    claims: Sequence[Claim],
    confidence_map: np.ndarray | None = None,
) -> Tally:
    """Count one photo.

    Args:
        truth: (H, W) food numbers.
        item_map: (H, W); 0 for background, n for `claims[n - 1]`.
        confidence_map: per cent that each pixel's label is right, at any size. None for a person.
    """
    overlaps = count_pairs(truth, item_map)
    food_of = np.array([0, *(claim.food for claim in claims)], np.uint16)
    rows, columns = overlaps.nonzero()
    cells = Confusion.summed(rows, food_of[columns], overlaps[rows, columns])
    pixels = np.array(list(zip(cells.true, cells.said, cells.counts, strict=True)), PIXELS)

    true, said = _reduced(truth, truth.shape), food_of[_reduced(item_map, truth.shape)]
    foods = [
        (food, name_rank(overlaps, claims, food), *boundary_counts(true == food, said == food))
        for food in np.union1d(cells.true, cells.said).tolist()
        if food
    ]
    scores = np.where(said > 0, 100, 0)
    if confidence_map is not None:
        # A pixel called background counts for the nearest food, as far as that call is in doubt.
        sureness = _reduced(confidence_map, truth.shape)
        scores = np.where(said > 0, sureness, 100 - sureness)
    parts = (
        pixels,
        match_items(overlaps, claims),
        np.array(foods, FOODS),
        region_sums(true, spread(said), scores),
    )
    return Tally(*(part.tobytes() for part in parts))


def _reduced(labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    scale = min(_OUTLINE_SIDE / max(shape), 1)
    height, width = (max(round(side * scale), 1) for side in shape)
    return cv2.resize(labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
