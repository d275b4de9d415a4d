"""COCO instance annotations: polygons and run lengths."""

import json
from collections import defaultdict
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.annotations.drawing import Classes, Drawing, Size, stated_size, understood_as
from foodseg.formats.annotations.polygons import filled, outlines
from foodseg.formats.food_lists import MAX_ID, ListedFood, is_background
from foodseg.formats.sources import as_path

Json = dict[str, Any]


def read_coco(content: Json, file: PurePosixPath) -> list[Drawing]:
    with understood_as("COCO"):
        classes: Classes = {0: None}
        ids = {}
        for category in content["categories"]:
            wish = category["id"] if category["id"] in range(1, MAX_ID) else None
            food = ListedFood(names.checked(category["name"], "category's name"), number=wish)
            ids[category["id"]] = len(classes)
            classes[len(classes)] = None if is_background(food) else food
        by_image = defaultdict(list)
        for annotation in content["annotations"]:
            by_image[annotation["image_id"]].append(annotation)
        return [
            Drawing(
                file,
                classes,
                partial(_paint, image, by_image[image["id"]], ids),
                as_path(image["file_name"]),
            )
            for image in content["images"]
        ]


def _paint(image: Json, annotations: list[Json], ids: dict[Any, int], photo: Size) -> np.ndarray:
    """Where annotations overlap, the smaller lies on top, as a garnish does."""
    with understood_as("COCO"):
        size = stated_size(image.get("width"), image.get("height"), photo)
        mask = np.zeros(size[::-1], np.uint16)
        on_top = np.full(size[::-1], np.iinfo(np.int32).max, np.int32)
        for annotation in annotations:
            inside = _decode(annotation.get("segmentation"), size)
            area = np.count_nonzero(inside)
            inside &= on_top >= area
            mask[inside], on_top[inside] = ids[annotation["category_id"]], area
        return mask


def _decode(segmentation: Any, size: Size) -> np.ndarray:
    if not segmentation:
        raise FoodsegError("An annotation has only a box, but an outline is needed.")
    if isinstance(segmentation, list):
        inside = np.zeros(size[::-1], bool)
        for polygon in segmentation:
            inside |= filled(polygon, size)
        return inside
    counts = segmentation["counts"]
    counts = _unpacked(counts) if isinstance(counts, str) else counts
    if (
        tuple(segmentation["size"]) != size[::-1]
        or sum(counts) != size[0] * size[1]
        or min(counts) < 0
    ):
        raise FoodsegError("An annotation's run lengths do not add up to the photo's size.")
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(size).T


def _unpacked(text: str) -> list[int]:
    """COCO's packed counts. pycocotools does not check them, and returns stray memory."""
    counts: list[int] = []
    value = shift = 0
    for code in (ord(letter) - 48 for letter in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            value -= (code & 16) << shift - 4
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


class CocoWriter:
    def __init__(self, polygons: bool) -> None:
        self._polygons = polygons
        self._images: list[Json] = []
        self._annotations: list[Json] = []

    def add(self, file_name: str, item_map: np.ndarray, categories: dict[int, int]) -> None:
        """`categories` gives the category of each id in `item_map`."""
        height, width = item_map.shape
        image = {
            "id": len(self._images) + 1,
            "file_name": file_name,
            "width": width,
            "height": height,
        }
        self._images.append(image)
        for item, category in categories.items():
            inside = item_map == item
            if not inside.any():
                continue
            packed = coco_mask.encode(np.asfortranarray(inside.view(np.uint8)))
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image["id"],
                    "category_id": category,
                    "segmentation": [each.ravel().tolist() for each in outlines(inside)]
                    if self._polygons
                    else {"size": packed["size"], "counts": packed["counts"].decode()},
                    "area": int(coco_mask.area(packed)),
                    "bbox": coco_mask.toBbox(packed).tolist(),
                    "iscrowd": 0,
                }
            )

    def to_bytes(self, names_by_id: dict[int, str]) -> bytes:
        categories = [{"id": key, "name": name} for key, name in sorted(names_by_id.items())]
        parts = {"images": self._images, "annotations": self._annotations, "categories": categories}
        return json.dumps({"info": {}, "licenses": [], **parts}, separators=(",", ":")).encode()
