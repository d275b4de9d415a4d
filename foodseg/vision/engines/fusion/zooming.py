"""Look again, closer, at a meal that is small in the frame."""

from dataclasses import replace

import cv2
import numpy as np

from foodseg.vision.engines.fusion.close_ups import crop
from foodseg.vision.prediction import Prediction
from foodseg.vision.regions import Box, bounding_box, mean_over

_SMALL = 0.35  # of the photo's area, for a window around all of the food
_CLOSEST = 0.4  # of each side
_MARGIN = 0.15  # of the food's extent, on each side


def closer_window(food: np.ndarray) -> Box | None:
    """Of the shape of this boolean map of food, and in its units. None if it would gain little."""
    solid = cv2.morphologyEx(food.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    if not solid.any():
        return None
    top, left, bottom, right = bounding_box(solid)
    shape = np.array(food.shape)
    share = max((1 + 2 * _MARGIN) * max((bottom - top, right - left) / shape), _CLOSEST)
    if share**2 > _SMALL:
        return None
    size = np.ceil(share * shape).astype(int)
    start = np.clip(((top + bottom, left + right) - size) // 2, 0, shape - size)
    return (*start.tolist(), *(start + size).tolist())


def pasted(
    closer: Prediction, window: Box, grid: tuple[int, ...], whole: Prediction, looks: np.ndarray
) -> Prediction:
    """A window's prediction in the whole photo's frame.

    Items get their looks from the whole photo's (rows, columns, C), to compare with any other's.
    """
    item_map, confidence = (
        np.zeros_like(whole.item_map),
        np.where(whole.item_map, 50, whole.confidence_map),
    )
    for full, part in ((item_map, closer.item_map), (confidence, closer.confidence_map)):
        place = crop(full, window, *grid)
        place[:] = cv2.resize(part, place.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    kept = np.unique(item_map[item_map > 0])  # the smallest may have vanished
    items = [
        replace(closer.items[n - 1], look=mean_over(item_map == n, looks)) for n in kept.tolist()
    ]
    return Prediction(
        tuple(items), np.searchsorted([0, *kept], item_map).astype(np.uint8), confidence
    )
