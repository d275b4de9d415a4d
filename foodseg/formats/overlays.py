"""Draw results on a photo."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import ImageColor

from foodseg.formats.diagrams import draw_heat
from foodseg.names import shortened
from foodseg.vision.regions import bounding_box, enlarge

# Okabe and Ito's colours and Paul Tol's, which colour-blind readers can tell apart.
_PALETTE = (
    "#56B4E9", "#E69F00", "#009E73", "#F0E442", "#0072B2", "#D55E00", "#CC79A7",
    "#FFAABB", "#44BB99", "#AA4499", "#AAAA00", "#99DDFF", "#EE3377",
)  # fmt: skip
UNIDENTIFIED_COLOUR = "#BBBBBB"
_FONT = cv2.FontFace("sans")
_DRAWABLE = re.compile("[ -\u017f\u0400-\u045f\u2013-\u201e]*")  # what the font covers


@dataclass(frozen=True)
class Mark:
    """How to draw one item. The number stands in for a name that the font cannot draw."""

    colour: str
    name: str

    @property
    def ink(self) -> str:
        """The colour of text on `colour`."""
        is_light = np.dot(ImageColor.getrgb(self.colour), (0.3, 0.59, 0.11)) > 125
        return "black" if is_light else "white"


def food_colour(index: int) -> str:
    return _PALETTE[index % len(_PALETTE)]


def draw_items(
    photo: np.ndarray, item_map: np.ndarray, marks: Sequence[Mark], labels: bool = True
) -> np.ndarray:
    """Tint, outline and name each item. `item_map` may have any size; n is `marks[n - 1]`."""
    height, width = photo.shape[:2]
    item_map = enlarge(item_map, (width, height))
    picture = photo.copy()
    line = max(round(max(height, width) / 450), 2)
    tags = []
    for number, mark in enumerate(marks, start=1):
        top, left, bottom, right = bounding_box(item_map == number)
        if bottom == top:
            continue
        colour = ImageColor.getrgb(mark.colour)
        inside = (item_map[top:bottom, left:right] == number).view(np.uint8)
        window = picture[top:bottom, left:right]
        tinted = cv2.addWeighted(window, 0.8, np.full_like(window, colour), 0.2, 0)
        np.copyto(window, tinted, where=inside[..., None] > 0)
        outlines, _ = cv2.findContours(
            inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_L1, offset=(left, top)
        )
        cv2.drawContours(picture, outlines, -1, colour, line, cv2.LINE_AA)
        depth = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)
        x, y = cv2.minMaxLoc(depth)[3]
        tags.append((_label(number, mark.name), mark, left + x, top + y))
    placed: list[tuple[int, int, int, int]] = []
    for tag in tags if labels else ():
        _draw_tag(picture, placed, *tag)
    return picture


def draw_crop(photo: np.ndarray, mask: np.ndarray, mark: Mark, side: int = 240) -> np.ndarray:
    """A square around one item, outlined but not tinted. `mask` is boolean, of any size."""
    inside = enlarge(mask.view(np.uint8), (photo.shape[1], photo.shape[0]))
    top, left, bottom, right = bounding_box(inside)
    scale = side / (1.15 * max(bottom - top, right - left, 20))
    shift = (side - scale * (left + right)) / 2, (side - scale * (top + bottom)) / 2
    move = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
    picture = cv2.warpAffine(photo, move, (side, side), borderValue=(128, 128, 128))
    outlines, _ = cv2.findContours(
        cv2.warpAffine(inside, move, (side, side)), cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_L1
    )
    return cv2.drawContours(picture, outlines, -1, ImageColor.getrgb(mark.colour), 2, cv2.LINE_AA)


def draw_confidence(
    photo: np.ndarray, item_map: np.ndarray, confidence_map: np.ndarray
) -> np.ndarray:
    """Colour the photo from dark purple (0%) to yellow (100%). Sure background stays grey."""
    doubt = np.clip((95 - confidence_map.astype(np.float32)) / 20, 0, 1)
    return draw_heat(photo, confidence_map / 100, 0.8 * np.maximum(doubt, item_map > 0))


def _label(number: int, name: str) -> str:
    if not _DRAWABLE.fullmatch(name):
        return str(number)
    return f"{number}  {shortened(name)}"


def _draw_tag(
    picture: np.ndarray,
    placed: list[tuple[int, int, int, int]],
    text: str,
    mark: Mark,
    x: int,
    y: int,
) -> None:
    """Centre a tag on (x, y), or as near as the edges and the tags in `placed` allow."""
    size = max(round(max(picture.shape[:2]) / 52), 11)
    width = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, 500)[2] + size
    height = round(size * 1.55)
    left = max(min(x - width // 2, picture.shape[1] - width), 0)
    for step in (0, 1, -1, 2, -2, 0):
        top = max(min(y - height // 2 + step * (height + 2), picture.shape[0] - height), 0)
        box = left, top, width, height
        if not any(cv2.rectangleIntersectionArea(box, other) for other in placed):
            break
    placed.append(box)
    colour, ink = map(ImageColor.getrgb, (mark.colour, mark.ink))
    cv2.rectangle(picture, box, colour, cv2.FILLED)
    cv2.putText(picture, text, (left + size // 2, top + round(size * 1.12)), ink, _FONT, size, 500)
