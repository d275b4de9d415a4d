"""The checkerboard marker: where it lies, how the table is tilted, and what white looks like."""

from dataclasses import dataclass

import cv2
import numpy as np

SQUARES = 5, 4  # across and down, on the printed one; larger boards work too
_LEAST_CONTRAST = 1.6  # of the darkest white square against the lightest black one


@dataclass(frozen=True)
class Marker:
    to_table: np.ndarray  # (3, 3): from the photo, as 0..1 across and down, to squares
    corners: np.ndarray  # (4, 2) pixels, with the outer squares and some margin
    white: np.ndarray  # RGB


def find_marker(photo: np.ndarray) -> Marker | None:
    """In an (H, W, 3) uint8 RGB photo."""
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    if min(grey.shape) < 40:
        return None
    inner = SQUARES[0] - 1, SQUARES[1] - 1
    found, corners, grid = cv2.findChessboardCornersSBWithMeta(grey, inner, cv2.CALIB_CB_LARGER)
    if not found:
        return None
    rows, columns = grid.shape
    spacing = np.linalg.norm(np.diff(corners.reshape(rows, columns, 2), axis=1), axis=2).min()
    reach = (max(int(0.4 * spacing), 2),) * 2
    limit = cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 40, 1e-3
    corners = cv2.cornerSubPix(grey, corners, reach, (-1, -1), limit)
    to_photo, _ = cv2.findHomography(_grid(rows, columns), corners)
    if to_photo is None:
        return None

    middles = _grid(rows + 1, columns + 1) - 0.5
    x, y = mapped(to_photo, middles).clip(0, np.subtract(grey.shape[::-1], 1)).round().astype(int).T
    is_odd = middles.sum(axis=1) % 2 == 1
    dark, light = sorted((photo[y, x][is_odd], photo[y, x][~is_odd]), key=np.mean)
    if light.mean(axis=1).min() < _LEAST_CONTRAST * (dark.mean(axis=1).max() + 1):
        return None  # a waffle, or a check cloth
    near, right, bottom = -1.6, columns + 0.6, rows + 0.6
    frame = np.array([[near, near], [right, near], [right, bottom], [near, bottom]])
    height, width = grey.shape
    to_table = np.linalg.inv(to_photo) @ [[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]]
    return Marker(to_table, mapped(to_photo, frame), np.median(light, axis=0))


def white_balanced(photo: np.ndarray) -> np.ndarray:
    """With the marker's white made grey. As it is, if there is none or its white is burnt out."""
    marker = find_marker(photo)
    if marker is None or marker.white.max() >= 254:
        return photo
    gains = np.clip(marker.white.mean() / marker.white.clip(1), 0.5, 2)
    return cv2.transform(photo, np.diag(gains))


def mapped(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points.astype(float)[None], transform)[0]


def _grid(rows: int, columns: int) -> np.ndarray:
    return np.mgrid[:rows, :columns].reshape(2, -1).T[:, ::-1].astype(np.float32)
