"""Draw an engine's intermediate maps. Each map may have any size; the result has the photo's."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import ImageColor


def draw_heat(
    photo: np.ndarray, values: np.ndarray, cover: np.ndarray | float = 0.75
) -> np.ndarray:
    """Colour a grey photo from dark purple (0) to yellow (1), as far as `cover` says."""
    size = photo.shape[1::-1]
    grey = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    share = cv2.resize(np.atleast_2d(cover).astype(np.float32), size)
    return cv2.blendLinear(
        _coloured(cv2.resize(values.astype(np.float32), size)), grey, share, 1 - share
    )


def draw_tints(photo: np.ndarray, tints: Sequence[tuple[np.ndarray, str]]) -> np.ndarray:
    """Wash each boolean mask with its colour."""
    picture = photo.copy()
    for mask, colour in tints:
        washed = cv2.addWeighted(
            photo, 0.35, np.full_like(photo, ImageColor.getrgb(colour)), 0.65, 0
        )
        cv2.copyTo(washed, _fitted(mask.view(np.uint8), photo), picture)
    return picture


def draw_segments(photo: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """Outline each segment, and darken what is numbered 0."""
    labels = _fitted(segments.astype(np.uint16), photo)
    picture = cv2.copyTo(photo, (labels > 0).view(np.uint8), photo // 3)
    picture[cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0] = (
        255,
        230,
        0,
    )
    return picture


def draw_points(photo: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points` are (N, 2), across and down, in 0..1."""
    picture = photo.copy()
    for centre in (points * photo.shape[1::-1]).astype(int).tolist():
        for radius, colour in ((7, (0, 0, 0)), (5, (255, 230, 0))):
            cv2.circle(picture, centre, radius, colour, cv2.FILLED, cv2.LINE_AA)
    return picture


def draw_tiles(photo: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """(K, h, w) maps in a square grid, each stretched over the whole scale."""
    side = max(int(np.ceil(np.sqrt(len(maps)))), 1)
    height, width = (max(length // side, 2) for length in photo.shape[:2])
    picture = np.full((side * height, side * width, 3), 128, np.uint8)
    for number, values in enumerate(maps):
        tile = stretched(cv2.resize(values, (width - 1, height - 1)))
        top, left = number // side * height, number % side * width
        picture[top : top + height - 1, left : left + width - 1] = _coloured(tile)
    return picture


def stretched(values: np.ndarray) -> np.ndarray:
    """To 0..1; all zero if they are all the same."""
    return (values - values.min()) / max(np.ptp(values), 1e-20)


def _coloured(values: np.ndarray) -> np.ndarray:
    levels = cv2.convertScaleAbs(values, alpha=255)
    return cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGB)


def _fitted(labels: np.ndarray, photo: np.ndarray) -> np.ndarray:
    return cv2.resize(labels, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
