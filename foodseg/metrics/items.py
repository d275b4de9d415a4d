"""Match a photo's found items with its true ones. A true item is all of one food in the photo."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MATCH_IOU = 0.5  # above it, no item can have two matches

# A row for each found item and each missed one. `true` is 0 for a spurious item and `said` is 0
# for a missed one. `repeat` marks the further pieces of a true item that was found in several.
ITEMS = np.dtype([("true", "<i4"), ("said", "<i4"), ("confidence", "<f8"), ("repeat", "?")])


class Claim(NamedTuple):
    """A found item."""

    food: int
    confidence: float
    candidates: Sequence[int]  # best first


def match_items(overlaps: np.ndarray, claims: Sequence[Claim]) -> np.ndarray:
    """Items that bear one name and lie mostly on one true food are judged together.

    Args:
        overlaps: pixels by true food (row) and found item (column); n is `claims[n - 1]`.
    """
    true_areas, areas = overlaps.sum(axis=1), overlaps.sum(axis=0)
    pieces = defaultdict(list)
    for item in (np.flatnonzero(areas[1:]) + 1).tolist():
        mostly_on = int(overlaps[1:, item].argmax()) + 1 if overlaps[1:, item].any() else 0
        is_on_it = 2 * overlaps[mostly_on, item] > areas[item]
        pieces[mostly_on if is_on_it else 0, claims[item - 1].food].append(item)
    rows = []
    for (true, said), items in pieces.items():
        shared = overlaps[true, items].sum()
        matched = true > 0 and shared > MATCH_IOU * (true_areas[true] + areas[items].sum() - shared)
        largest = max(items, key=areas.__getitem__)
        rows += [
            (true * matched, said, claims[item - 1].confidence, matched and item != largest)
            for item in items
        ]
    missed = set(np.flatnonzero(true_areas).tolist()) - {0} - {row[0] for row in rows}
    return np.array(rows + [(true, 0, np.nan, False) for true in sorted(missed)], ITEMS)


def name_rank(overlaps: np.ndarray, claims: Sequence[Claim], food: int) -> int:
    """Where a true food's name stands, from 1, with whatever covers most of it. 0 if nowhere."""
    item = int(overlaps[food].argmax()) if food < len(overlaps) else 0
    offered = list(claims[item - 1].candidates) if item else []
    return offered.index(food) + 1 if food in offered else 0
