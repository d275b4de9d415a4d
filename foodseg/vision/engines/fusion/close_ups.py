"""Choose a few windows that show the food larger than the whole photo does."""

from itertools import combinations

import numpy as np

from foodseg.vision.regions import Box, bounding_box, components

MAX_CLOSE_UPS = 3
_MIN_SIDE = 7  # patches
_NO_CLOSER = 0.7  # a window with this share of the photo shows nothing new


def close_ups(food: np.ndarray) -> list[Box]:
    """Windows, in patches, around the heaps in a boolean (rows, columns) map."""
    heaps = sorted(components(food), key=lambda heap: -int(heap.sum()))
    boxes = [bounding_box(heap) for heap in heaps[:12] if heap.sum() >= 2]
    while len(boxes) > 1:
        one, other = min(combinations(boxes, 2), key=lambda pair: _growth(*pair))
        if len(boxes) <= MAX_CLOSE_UPS and _growth(one, other) > 0.3 * _MIN_SIDE**2:
            break
        boxes = [box for box in boxes if box not in (one, other)] + [_union(one, other)]
    windows = [framed(box, food.shape[0], food.shape[1]) for box in boxes]
    return [window for window in windows if _area(window) < _NO_CLOSER * food.size]


def crop(photo: np.ndarray, window: Box, rows: int, columns: int) -> np.ndarray:
    top, left, bottom, right = window
    height, width = photo.shape[:2]
    return photo[
        top * height // rows : -(-bottom * height // rows),
        left * width // columns : -(-right * width // columns),
    ]


def _growth(one: Box, other: Box) -> int:
    return _area(_union(one, other)) - max(_area(one), _area(other))


def _union(one: Box, other: Box) -> Box:
    return (
        min(one[0], other[0]),
        min(one[1], other[1]),
        max(one[2], other[2]),
        max(one[3], other[3]),
    )


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def framed(box: Box, rows: int, columns: int) -> Box:
    top, bottom = _widened(box[0], box[2], rows)
    left, right = _widened(box[1], box[3], columns)
    return top, left, bottom, right


def _widened(start: int, stop: int, limit: int) -> tuple[int, int]:
    length = min(max(stop - start + 2, _MIN_SIDE), limit)
    start = min(max((start + stop - length) // 2, 0), limit - length)
    return start, start + length
