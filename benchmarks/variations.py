"""Photos as another kitchen might take them. Each takes and gives a photo and its mask."""

from collections.abc import Callable

import cv2
import numpy as np

Pair = tuple[np.ndarray, np.ndarray]


def small(photo: np.ndarray, mask: np.ndarray) -> Pair:
    """From two and a half times as far, with no detail lost."""
    height, width = mask.shape
    margins = int(0.5 * height), height, int(0.9 * width), int(0.6 * width)
    around = np.median(np.concatenate([photo[0], photo[-1]]), axis=0).tolist()
    return (
        cv2.copyMakeBorder(photo, *margins, cv2.BORDER_CONSTANT, value=around),
        cv2.copyMakeBorder(mask, *margins, cv2.BORDER_CONSTANT),
    )


def dim(photo: np.ndarray, mask: np.ndarray) -> Pair:
    """A third as bright, yellowish and grainy."""
    grain = np.random.default_rng(0).normal(0, 3, photo.shape)
    return (photo * (0.36, 0.32, 0.24) + grain).clip(0, 255).astype(np.uint8), mask


def slanted(photo: np.ndarray, mask: np.ndarray) -> Pair:
    """As from about 45° to the side."""
    size = mask.shape[::-1]
    corners = np.array(
        [[[0, 0], [1, 0], [1, 1], [0, 1]], [[0.22, 0.2], [0.85, 0.15], [1, 0.85], [0, 0.9]]]
    )
    warp = cv2.getPerspectiveTransform(*(corners * size).astype(np.float32))
    return (
        cv2.warpPerspective(photo, warp, size, borderValue=(90, 80, 70)),
        cv2.warpPerspective(mask, warp, size, flags=cv2.INTER_NEAREST),
    )


VARIATIONS: dict[str, Callable[[np.ndarray, np.ndarray], Pair]] = {
    "as taken": lambda photo, mask: (photo, mask),
    "small": small,
    "dim": dim,
    "slanted": slanted,
}
