"""Measure outlines. A scale maps the photo, as 0..1 across and down, to millimetres."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from foodseg.vision.regions import bounding_box

_MOST_STRETCH = 6  # of lengths, against those at the photo's middle; more is near the horizon


class Extent(NamedTuple):
    area_cm2: float
    inset_cm: float  # the mean distance of its points from its edge


def even_scale(size: tuple[int, int], mm_per_pixel: float) -> np.ndarray:
    """For a photo of (width, height) taken from above."""
    return np.diag([size[0] * mm_per_pixel, size[1] * mm_per_pixel, 1])


def framed_scale(size: tuple[int, int], diagonal_mm: float) -> np.ndarray:
    return even_scale(size, diagonal_mm / math.hypot(*size))


def extent_of(mask: np.ndarray, scale: np.ndarray) -> Extent | None:
    """Of a boolean (h, w) mask. None if it is empty, or lies where the scale does not hold."""
    top, left, bottom, right = bounding_box(mask)
    inside = mask[top:bottom, left:right]
    if not inside.any():
        return None
    height, width = mask.shape
    y, x = inside.nonzero()
    depths = scale[2] @ [(x + left + 0.5) / width, (y + top + 0.5) / height, np.ones(len(x))]
    if (_MOST_STRETCH * depths / (scale[2] @ [0.5, 0.5, 1])).min() < 1:
        return None
    cm2_a_pixel = np.abs(np.linalg.det(scale) / depths**3) / mask.size / 100
    insets = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    inset = (insets[inside].mean() - 0.5) * math.sqrt(cm2_a_pixel.mean())
    return Extent(float(cm2_a_pixel.sum()), float(inset))
