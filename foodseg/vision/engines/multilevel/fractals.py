"""Fractal dimensions by box counting."""

import numpy as np

_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


def packed(sets: np.ndarray) -> np.ndarray:
    """(S, h, w) boolean to (⌈S / 8⌉, h, w) bytes, so that eight sets are counted at once."""
    return np.packbits(sets, axis=0, bitorder="little")


def box_dimensions(sets: np.ndarray, scales: int = 5) -> np.ndarray:
    """For each of the `packed` sets, how fast the boxes that it touches grow fewer with their size.

    That is the slope of the logarithms, for boxes of 1, 2, 4… pixels. An empty set gives 0.
    """
    sets = np.pad(sets, [(0, 0), *((0, -side % 2 ** (scales - 1)) for side in sets.shape[1:])])
    counts = []
    for _ in range(scales):
        counts.append(
            np.array([np.bincount(plane.ravel(), minlength=256) for plane in sets]) @ _BITS
        )
        pairs = sets[:, :-1:2] | sets[:, 1::2]
        sets = pairs[..., :-1:2] | pairs[..., 1::2]
    halvings = np.arange(scales) - (scales - 1) / 2
    return -halvings @ np.log2(np.reshape(counts, (scales, -1)).clip(1)) / (halvings @ halvings)
