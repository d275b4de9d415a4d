"""Geometry of pictures and label maps."""

import cv2
import numpy as np

from foodseg.formats.photos import reduced_size

WORKING_SIDE = 640
Box = tuple[int, int, int, int]  # top, left, bottom, right; the last two exclusive


def resized(picture: np.ndarray, height: int, width: int) -> np.ndarray:
    shrinking = height * width < picture.shape[0] * picture.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(picture, (width, height), interpolation=method)


def working_size(photo: np.ndarray, side: int = WORKING_SIDE) -> np.ndarray:
    """Reduced, if need be, to the size at which engines draw their results."""
    width, height = reduced_size((photo.shape[1], photo.shape[0]), side)
    return resized(photo, height, width)


def mean_over(mask: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of (rows, columns, C) values, under a finer mask. Places that are all zero do not count."""
    weights = resized(mask.astype(np.float32), *values.shape[:2])
    weights, values = weights[weights > 0], values[weights > 0]
    return np.einsum("n,nc", weights, values) / max(weights[values.any(axis=1)].sum(), 1e-9)


def bounding_box(mask: np.ndarray) -> Box:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return top, left, top + height, left + width


def components(mask: np.ndarray) -> list[np.ndarray]:
    """The connected parts of a boolean (H, W) mask, each as such a mask."""
    count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    return [labels == label for label in range(1, count)]


def spread(labels: np.ndarray) -> np.ndarray:
    """Give each 0 in an (H, W) map the nearest other label, if there is any."""
    if not labels.any():
        return labels
    _, nearest = cv2.distanceTransformWithLabels(
        (labels == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return labels[labels > 0][nearest - 1]


def enlarge(labels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Bring (h, w) uint8 labels to (width, height), with smooth edges instead of stairs."""
    height, width = labels.shape
    if (width, height) == size:
        return labels
    enlarged = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if size[0] < 1.5 * width:
        return enlarged
    across, down = size[0] / width, size[1] / height
    strongest = np.zeros_like(enlarged)
    for label in np.unique(labels):
        top, left, bottom, right = bounding_box(labels == label)
        top, left = max(top - 2, 0), max(left - 2, 0)
        bottom, right = min(bottom + 2, height), min(right + 2, width)
        window = np.s_[
            round(top * down) : round(bottom * down), round(left * across) : round(right * across)
        ]
        inside = (labels[top:bottom, left:right] == label).astype(np.uint8) * 255
        share = cv2.resize(cv2.GaussianBlur(inside, (3, 3), 0.6), enlarged[window].shape[::-1])
        np.copyto(enlarged[window], label, where=share > strongest[window])
        np.maximum(strongest[window], share, out=strongest[window])
    return enlarged
