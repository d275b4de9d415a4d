"""LabelMe's files: one JSON a photo."""

import base64
import json
from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.annotations.drawing import Classes, Drawing, Size, stated_size, understood_as
from foodseg.formats.annotations.polygons import filled, outlines
from foodseg.formats.food_lists import ListedFood, is_background
from foodseg.formats.masks import decode_mask
from foodseg.formats.sources import as_path

Json = dict[str, Any]
_NO_AREA = ("point", "points", "line", "linestrip")


def read_labelme(content: Json, file: PurePosixPath) -> Drawing:
    with understood_as("LabelMe"):
        shapes = [shape for shape in content["shapes"] if shape["label"] != "__ignore__"]
        foods = [ListedFood(names.checked(shape["label"], "label")) for shape in shapes]
        classes: Classes = {
            n: None if is_background(f) else f
            for n, f in enumerate([ListedFood(names.BACKGROUND), *foods])
        }
        paint = partial(_paint, shapes, content.get("imageWidth"), content.get("imageHeight"))
        return Drawing(file, classes, paint, as_path(content.get("imagePath") or file.name))


def embedded_photo(content: Json) -> bytes:
    with understood_as("LabelMe"):
        return base64.b64decode(content["imageData"])


def labelme_bytes(photo: str, size: Size, items: Iterable[tuple[str, np.ndarray]]) -> bytes:
    """`items` are names with boolean masks. The pieces of one item share a group."""
    shapes = [
        {
            "label": name,
            "points": points.tolist(),
            "group_id": group,
            "shape_type": "polygon",
            "flags": {},
        }
        for group, (name, mask) in enumerate(items, start=1)
        for points in outlines(mask)
    ]
    image = {"imagePath": photo, "imageData": None, "imageWidth": size[0], "imageHeight": size[1]}
    return json.dumps({"version": "5.0.0", "flags": {}, "shapes": shapes, **image}).encode()


def _paint(shapes: list[Json], width: object, height: object, photo: Size) -> np.ndarray:
    """Later shapes lie on top, as in LabelMe."""
    with understood_as("LabelMe"):
        size = stated_size(width, height, photo)
        mask = np.zeros(size[::-1], np.uint16)
        for number, shape in enumerate(shapes, start=1):
            mask[_inside(shape, size)] = number
        return mask


def _inside(shape: Json, size: Size) -> np.ndarray:
    kind, points = shape.get("shape_type") or "polygon", np.array(shape["points"], float)
    if kind in _NO_AREA:
        raise FoodsegError(f"“{shape['label']}” is a {kind}, but an outline is needed.")
    if kind == "mask":
        patch = decode_mask(base64.b64decode(shape["mask"])) > 0
        left, top = points[0].astype(int)
        inside = np.zeros(size[::-1], bool)
        window = inside[top : top + patch.shape[0], left : left + patch.shape[1]]
        window[:] = patch[: window.shape[0], : window.shape[1]]
        return inside
    if kind == "rectangle" and len(points) == 2:
        (left, top), (right, bottom) = points
        points = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    elif kind == "circle":
        angles = np.linspace(0, 2 * np.pi, 180)
        radius = np.linalg.norm(points[1] - points[0])
        points = points[0] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return filled(points, size)
