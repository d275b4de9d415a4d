"""How well a mask's outlines follow a photo's edges."""

import cv2
import numpy as np

from foodseg.formats.masks import ids_in

CLEAR_LEAD = 0.06  # on public training photos, a true mask leads its mirror images by 0.09 or more
_FLAT = 8  # a gradient below this is mostly noise


def alignment(photo: np.ndarray, mask: np.ndarray) -> float:
    """About 0 by chance, and up to 1. `photo` is a small RGB picture of the mask's shape."""
    mask = cv2.resize(mask, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    right, down = _gradients(cv2.cvtColor(photo, cv2.COLOR_RGB2Lab))
    strength = np.linalg.norm(np.hypot(right, down), axis=2) + _FLAT
    lead = length = 0.0
    for food in ids_in(mask):
        x, y = (each[..., None] for each in _gradients(mask == food))
        across, along = (
            np.linalg.norm(g, axis=2) for g in (right * x + down * y, right * y - down * x)
        )
        lead += ((across - along) / strength).sum()
        length += np.hypot(x, y).sum()
    return float(lead / max(length, 1))


def _gradients(picture: np.ndarray) -> list[np.ndarray]:
    smooth = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 1.5)
    return [cv2.Sobel(smooth, cv2.CV_32F, *axis) for axis in ((1, 0), (0, 1))]
