"""Section III-A: the three colour and three texture channels of a whole segment."""

from functools import cache

import cv2
import numpy as np
from scipy.special import entr

from foodseg.vision.engines.multilevel.fractals import box_dimensions, packed
from foodseg.vision.engines.multilevel.saliency import sobel_edges
from foodseg.vision.regions import bounding_box

GLOBAL = "colour", "entropy", "predominant", "efd", "gfd", "gosdm"
_BLOCK = 12  # N, in pixels
_MOST_PIXELS = 1500  # sampled from a segment, for its colours
_ENTROPY_WINDOWS, _ENTROPY_LEVELS = (5, 11), 8
_WAVELENGTHS, _GABOR_ANGLES, _GABOR_LIMITS = (4, 8, 16), 4, (0.6, 1.5, 3.5, 8)
_ORIENTATIONS, _OFFSETS = 8, (1, 2, 4, 8, 16)


def colour_planes(photo: np.ndarray) -> np.ndarray:
    """(H, W, 10) uint8: R, G, B, Cr, Cb, a, b, H, S and V."""
    codes = cv2.COLOR_RGB2YCrCb, cv2.COLOR_RGB2Lab, cv2.COLOR_RGB2HSV_FULL
    luma, lab, hsv = (cv2.cvtColor(photo, code) for code in codes)
    hsv[..., 0] += 85  # so that hue wraps round at blue, not in the middle of the reds
    return np.dstack([photo, luma[..., 1:], lab[..., 1:], hsv])


class GlobalFeatures:
    """The costly maps are made once a photo; `of` then pools them over any segment."""

    def __init__(self, photo: np.ndarray) -> None:
        grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
        self._colours = colour_planes(photo)
        self._block_entropy = _block_entropy(photo)
        self._entropy_sets, self._gabor_sets = _entropy_sets(grey), _gabor_sets(grey)
        self._orientation_pairs = _orientation_pairs(grey)

    def of(self, segment: np.ndarray) -> dict[str, np.ndarray]:
        """A vector for each channel, of a boolean (H, W) mask that is not empty."""
        top, left, bottom, right = bounding_box(segment)
        window = np.s_[..., top:bottom, left:right]
        inside = segment[window]
        y, x = inside.nonzero()
        y, x = y + top, x + left
        every = len(y) // _MOST_PIXELS + 1
        colours = self._colours[y[::every], x[::every]].astype(np.float32)
        entropies = self._block_entropy[y[::every] // _BLOCK, x[::every] // _BLOCK]
        every = every // 4 + 1
        vectors = (
            moments(colours),
            moments(entropies),
            _predominant(np.ascontiguousarray(colours[::3, :3])),
            box_dimensions(self._entropy_sets[window] * inside, 4),
            _over_angles(box_dimensions(self._gabor_sets[window] * inside, 4)),
            _dependence(self._orientation_pairs[y[::every], x[::every]]),
        )
        return dict(zip(GLOBAL, vectors, strict=True))


def moments(samples: np.ndarray, axis: int = 0) -> np.ndarray:
    return np.concatenate([samples.mean(axis), samples.std(axis)], axis=-1)


def _block_entropy(photo: np.ndarray) -> np.ndarray:
    """(rows, columns, 3) of R, G and B in each block."""
    padded = np.pad(photo, [*((0, -side % _BLOCK) for side in photo.shape[:2]), (0, 0)], "edge")
    rows, columns = (side // _BLOCK for side in padded.shape[:2])
    first_bins = 64 * np.arange(rows * columns * 3).reshape(rows, 1, columns, 1, 3)
    bins = first_bins + padded.reshape(rows, _BLOCK, columns, _BLOCK, 3) // 4
    counts = np.bincount(bins.ravel(), minlength=rows * columns * 3 * 64)
    return entr(np.arange(_BLOCK**2 + 1) / _BLOCK**2)[counts].reshape(rows, columns, 3, 64).sum(3)


def _predominant(colours: np.ndarray) -> np.ndarray:
    """Four k-means colours from dark to light, each with its share and spread."""
    colours = np.resize(colours, (max(len(colours), 4), 3))
    by_lightness = (colours.sum(axis=1).argsort().argsort() * 4 // len(colours)).astype(np.int32)
    limit = cv2.TERM_CRITERIA_MAX_ITER, 8, 0
    _, labels, centres = cv2.kmeans(
        colours, 4, by_lightness, limit, 1, cv2.KMEANS_USE_INITIAL_LABELS
    )
    nearest = labels.ravel().astype(np.intp)
    sizes = np.bincount(nearest, minlength=4)
    spreads = np.bincount(
        nearest, np.square(colours - centres[nearest]).sum(axis=1), 4
    ) / sizes.clip(1)
    # Lightness and two differences say what RGB says, but a lamp's brightness changes only one.
    turned = centres @ np.array([[1, 1, 1], [1, -1, 1], [1, 0, -2]])
    described = np.column_stack([turned, sizes / len(colours), np.sqrt(spreads)])
    return described[turned[:, 0].argsort()].ravel()


def _entropy_sets(grey: np.ndarray) -> np.ndarray:
    """EFD: the pixels sorted into sets by the entropy around them."""
    sets = []
    for side in _ENTROPY_WINDOWS:
        table = np.zeros(256, np.float32)
        table[: side**2 + 1] = entr(np.arange(side**2 + 1) / side**2)
        entropy = sum(
            cv2.LUT(
                cv2.boxFilter(
                    (grey >> 3 == level).view(np.uint8), -1, (side, side), normalize=False
                ),
                table,
            )
            for level in range(32)
        )
        category = np.minimum(entropy * (_ENTROPY_LEVELS / 2.8), _ENTROPY_LEVELS - 1).astype(
            np.uint8
        )
        sets += [category == level for level in range(_ENTROPY_LEVELS)]
    return packed(np.array(sets))


def _gabor_sets(grey: np.ndarray) -> np.ndarray:
    """GFD: for each Gabor filter, the pixels where its response passes each limit."""
    sets: list[np.ndarray] = []
    level: np.ndarray = grey.astype(np.float32)
    for _ in _WAVELENGTHS:  # one set of filters on a pyramid
        for pair in _gabor_pairs():
            energy = cv2.magnitude(*(cv2.filter2D(level, -1, kernel) for kernel in pair))
            energy = cv2.resize(energy, grey.shape[::-1])
            sets += [energy > limit for limit in _GABOR_LIMITS]
        level = cv2.pyrDown(level)
    return packed(np.array(sets))


@cache
def _gabor_pairs() -> list[list[np.ndarray]]:
    pairs = []
    for angle in np.arange(_GABOR_ANGLES) * np.pi / _GABOR_ANGLES:
        pair = [
            cv2.getGaborKernel((9, 9), 2, angle, _WAVELENGTHS[0], 1, phase)
            for phase in (0, np.pi / 2)
        ]
        pairs.append(
            [
                ((kernel - kernel.mean()) / np.abs(kernel).sum()).astype(np.float32)
                for kernel in pair
            ]
        )
    return pairs


def _over_angles(dimensions: np.ndarray) -> np.ndarray:
    """Food lies at any angle, so only the mean and the spread over angles tell."""
    by_angle = dimensions.reshape(len(_WAVELENGTHS), _GABOR_ANGLES, len(_GABOR_LIMITS))
    return moments(by_angle, axis=1).ravel()


def _orientation_pairs(grey: np.ndarray) -> np.ndarray:
    """(H, W, offsets × 2): each pixel's cell in each spatial-dependence matrix."""
    strength, angle = sobel_edges(grey)
    bins = (angle * (_ORIENTATIONS / (2 * np.pi))).astype(np.uint8) % _ORIENTATIONS
    bins[strength < 12] = _ORIENTATIONS  # flat, and so with no orientation
    neighbours = (np.roll(bins, -offset, axis) for offset in _OFFSETS for axis in (0, 1))
    return np.dstack([bins * (_ORIENTATIONS + 1) + neighbour for neighbour in neighbours])


def _dependence(cells: np.ndarray) -> np.ndarray:
    """GOSDM: each offset's entropy, energy, flatness, and shares that agree or are opposed."""
    size = _ORIENTATIONS + 1
    bins = cells + size**2 * np.arange(cells.shape[1])
    matrices = np.bincount(bins.ravel(), minlength=size**2 * cells.shape[1]) / len(cells)
    matrices = matrices.reshape(len(_OFFSETS), 2, size, size)
    turn = np.cos(2 * np.pi * np.subtract.outer(*[np.arange(_ORIENTATIONS)] * 2) / _ORIENTATIONS)
    sloped = matrices[..., :-1, :-1]
    sloped = sloped / (sloped.sum(axis=(2, 3), keepdims=True) + 0.01)
    terms = (
        entr(matrices),
        matrices**2,
        matrices[..., -1:, -1:],
        sloped * turn,
        sloped * (2 * turn**2 - 1),
    )
    return np.concatenate([term.sum(axis=(2, 3)).mean(axis=1) for term in terms])
