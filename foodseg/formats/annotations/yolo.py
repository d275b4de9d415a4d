"""YOLO's segmentation labels: a line a polygon, in shares of the photo's size."""

import numpy as np

from foodseg.errors import FoodsegError
from foodseg.formats.annotations.drawing import Size, understood_as
from foodseg.formats.annotations.polygons import filled
from foodseg.formats.sources import Source


def paint_yolo(source: Source, size: Size) -> np.ndarray:
    """Class n becomes id n + 1, since YOLO has no background. Smaller polygons lie on top."""
    polygons = []
    with understood_as("YOLO"):
        for number, line in enumerate(source.read().decode("utf-8-sig").splitlines(), start=1):
            if not (fields := line.split()):
                continue
            if len(fields) == 5:
                raise FoodsegError(f"Line {number} is a box, but an outline is needed.")
            shares = np.array(fields[1:], float).reshape(-1, 2)
            if len(shares) < 3 or not (np.abs(shares - 0.5) < 0.6).all() or int(fields[0]) < 0:
                raise FoodsegError(f"Line {number} is not a class and points between 0 and 1.")
            polygons.append((int(fields[0]) + 1, shares * size))
        mask = np.zeros(size[::-1], np.uint16)
        for class_id, points in sorted(polygons, key=lambda polygon: -_area(polygon[1])):
            mask[filled(points, size)] = class_id
        return mask


def _area(points: np.ndarray) -> float:
    x, y = points.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
