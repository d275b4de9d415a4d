"""Polygons and masks, both ways. A pixel is inside if its centre is, as in COCO."""

from collections.abc import Sequence

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from foodseg.formats.annotations.drawing import Size


def filled(points: Sequence[float] | np.ndarray, size: Size) -> np.ndarray:
    """A boolean mask from x, y pairs. Fewer than three points enclose nothing."""
    pairs = np.asarray(points, float).reshape(-1, 2)
    if not (np.abs(pairs) <= 3 * max(size)).all():
        raise ValueError("a point lies far outside the photo")
    if len(pairs) < 3:
        return np.zeros(size[::-1], bool)
    return (
        coco_mask.decode(coco_mask.frPyObjects([pairs.ravel().tolist()], *size[::-1]))[..., 0] > 0
    )


def outlines(mask: np.ndarray) -> list[np.ndarray]:
    """(N, 2) polygons along pixel edges that fill to exactly this boolean mask.

    Neither COCO nor LabelMe knows holes, so each is joined to its outline by a cut of no width.
    """
    doubled = mask.view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, tree = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = [_without_repeats((contour[:, 0] + 1) // 2) for contour in contours]
    parents = [] if tree is None else tree[0, :, 3].tolist()
    polygons = {index: ring for index, ring in enumerate(rings) if parents[index] < 0}
    for hole, parent in zip(rings, parents, strict=True):
        if parent >= 0:
            outer = polygons[parent]
            at = int(np.abs(outer - hole[0]).sum(axis=1).argmin())
            corner = [[outer[at, 0], hole[0, 1]]]
            polygons[parent] = np.vstack(
                [outer[: at + 1], corner, hole, hole[:1], corner, outer[at:]]
            )
    return list(polygons.values())


def _without_repeats(ring: np.ndarray) -> np.ndarray:
    return ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)]
