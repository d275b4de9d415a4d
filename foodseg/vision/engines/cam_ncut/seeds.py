"""Section 3: from a class activation map to the seeds of a cut."""

import warnings
from collections.abc import Sequence

import cv2
import numpy as np
from skimage.segmentation import felzenszwalb
from sklearn.mixture import GaussianMixture

from foodseg.vision.regions import working_size

BACKGROUND, UNKNOWN, FOREGROUND = 0, 1, 2
_SCALES = 40, 120, 360  # of local variation, from fine to coarse
_SUPERPIXEL_SIDE = 200
_SEED_STEP = 10  # the paper's P = 40, taken to be for photos 1,280 pixels wide
_MOST_SAMPLES = 1500


def superpixel_masks(photo: np.ndarray) -> list[np.ndarray]:
    small, size = working_size(photo, _SUPERPIXEL_SIDE), photo.shape[1::-1]
    masks = (
        felzenszwalb(small, scale, sigma=0.6, min_size=20).astype(np.int32) for scale in _SCALES
    )
    return [cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT) for mask in masks]


def propagated(cam: np.ndarray, superpixels: Sequence[np.ndarray]) -> np.ndarray:
    """Equations 6 and 7, for an (h, w) map that is not negative."""
    total = cam.astype(float)
    for mask in superpixels:
        total += (np.bincount(mask.ravel(), cam.ravel()) / np.bincount(mask.ravel()).clip(1))[mask]
    return total / max(total.max(), 1e-9)


def trimap(belief: np.ndarray) -> np.ndarray:
    """BACKGROUND, UNKNOWN or FOREGROUND for each pixel, by a mixture of three Gaussians."""
    samples = np.quantile(belief.ravel()[::5], np.linspace(0, 1, _MOST_SAMPLES))[:, None]
    means = samples.min() + np.ptp(samples) * np.array([[0.1], [0.45], [0.8]])
    with warnings.catch_warnings(action="ignore"):  # of a flat map
        mixture = GaussianMixture(
            3, covariance_type="tied", means_init=means, reg_covar=1e-4, random_state=0
        ).fit(samples)
    # With one variance, a higher belief never falls to a lower class.
    levels = np.linspace(0, 1, 256)[:, None]
    classes = mixture.means_[:, 0].argsort().argsort()[mixture.predict(levels)]
    return classes.astype(np.uint8)[np.round(255 * belief).astype(np.uint8)]


def sample_seeds(classes: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """Pixel numbers on a grid over the foreground, and the peak, so that there is always one."""
    on_grid = np.zeros(classes.shape, bool)
    on_grid[_SEED_STEP // 2 :: _SEED_STEP, _SEED_STEP // 2 :: _SEED_STEP] = True
    return np.union1d(np.flatnonzero(on_grid & (classes == FOREGROUND)), [belief.argmax()])
