"""From a map of labels to items."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from foodseg.vision.prediction import TOP, UNIDENTIFIED, Food, Item, Prediction
from foodseg.vision.regions import components, spread

MIN_ITEM = 0.0008  # of the photo
MIN_SHARE_OF_HEAP = 0.04
MAX_ITEMS = 60
_ITEM_GAP = 0.05  # of the longer side; nearer pieces of one food are one item


def as_listed(learned: Sequence[int], listed: Sequence[Food]) -> list[int]:
    """A learned food that has been taken off the list becomes unidentified."""
    numbers = {food.number for food in listed}
    return [number if number in numbers else UNIDENTIFIED for number in learned]


def prediction_of(
    labels: np.ndarray,
    sureness: np.ndarray,
    numbers: Sequence[int],
    odds_of: Callable[[int, np.ndarray], Sequence[float]],
) -> Prediction:
    """Turn an engine's maps into its result.

    Args:
        labels: (h, w); 0 for background, n for `numbers[n - 1]`.
        sureness: (h, w) probability that each label is right.
        odds_of: from an item's position in `numbers` and its mask, the probability of each food.
    """
    present = np.union1d([0], np.flatnonzero(np.bincount(labels.ravel()))[:256])
    compact = np.zeros(labels.max() + 1, np.uint8)
    compact[present] = np.arange(len(present))
    item_map, items = np.zeros(labels.shape, np.uint8), []
    for label, mask in item_masks(compact[labels]):
        column = int(present[label]) - 1
        items.append(named_item(odds_of(column, mask), column, numbers))
        item_map[mask] = len(items)
    return Prediction(tuple(items), item_map, np.round(100 * sureness).astype(np.uint8))


def named_item(
    odds: Sequence[float], column: int, numbers: Sequence[int], look: np.ndarray | None = None
) -> Item:
    """Edge pixels never make an item disagree with its own map.

    Among `numbers`, UNIDENTIFIED stands for a food that is not on the list.
    """
    listed = (i for i, number in enumerate(numbers) if number != UNIDENTIFIED)
    order = sorted(listed, key=lambda i: (i != column, -odds[i]))[:TOP]
    candidates = tuple((numbers[i], float(min(odds[i], odds[order[0]], 1))) for i in order)
    return Item(numbers[column], candidates, look)


def item_masks(labels: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Group the pieces of each label into items, largest first, leaving out specks."""
    labels = _without_slivers(labels)
    gap = np.ones((int(_ITEM_GAP * max(labels.shape)) | 1,) * 2, np.uint8)
    found = []
    for label in range(1, int(labels.max()) + 1):
        pieces = labels == label
        for reach in components(cv2.dilate(pieces.view(np.uint8), gap)):
            mask = pieces & reach
            if (area := np.count_nonzero(mask)) >= MIN_ITEM * labels.size:
                found.append((area, label, mask))
    found.sort(key=lambda entry: -entry[0])
    return [(label, mask) for _, label, mask in found[:MAX_ITEMS]]


def _without_slivers(labels: np.ndarray) -> np.ndarray:
    """Hand each label that is a trifle of its heap of food to the nearest that is not."""
    count, heaps = cv2.connectedComponents((labels > 0).view(np.uint8))
    kinds = int(labels.max()) + 1
    pairs = heaps * kinds + labels
    areas = np.bincount(pairs.ravel(), minlength=count * kinds).reshape(count, kinds)
    # In a large heap, a side dish may be a small share and still be real.
    limit = np.minimum(
        MIN_SHARE_OF_HEAP * areas.sum(axis=1, keepdims=True), 5 * MIN_ITEM * labels.size
    )
    slivers = (areas < limit).ravel()[pairs]
    if not slivers.any():
        return labels
    return np.where(slivers & (labels > 0), spread(labels * ~slivers), labels)
