"""Section II-A: the regions that may hold food."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from foodseg.vision.marker import find_marker
from foodseg.vision.regions import bounding_box

SMALLEST_SEGMENT = 500  # pixels, at the working size
_COLOUR_BIN = 8  # of 8-bit L*a*b*
_CLOTH_TOLERANCE = 12  # L*a*b* units, in which lightness counts half
_CANNY_LIMITS = 60, 150
_ORIENTATIONS = 8
# From a uniform histogram. A plate scores about 0.05, a square tray 0.3 and a knife 0.7.
_MOST_LOPSIDED = 0.55
_MOST_REGIONS = 8


@dataclass(frozen=True)
class Saliency:
    """Boolean (H, W) masks."""

    off_colour: np.ndarray  # not the commonest colour
    edges: np.ndarray
    foreground: np.ndarray
    marker: np.ndarray
    regions: list[np.ndarray]  # largest first


def find_salient(photo: np.ndarray) -> Saliency:
    off_colour = _off_colour(photo)
    smooth = cv2.GaussianBlur(photo, (0, 0), 1.2)
    edges = np.any([cv2.Canny(plane, *_CANNY_LIMITS) for plane in cv2.split(smooth)], axis=0)
    grey = cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY)
    foreground, marker = _tidied(off_colour | edges), _covered_by_marker(photo)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (foreground & ~marker).view(np.uint8)
    )
    areas = stats[:, cv2.CC_STAT_AREA]
    large = sorted(
        (n for n in range(1, count) if areas[n] > SMALLEST_SEGMENT), key=lambda n: -areas[n]
    )
    parts = (labels == n for n in large[: 2 * _MOST_REGIONS])
    regions = [part for part in parts if lopsidedness(grey, part) <= _MOST_LOPSIDED]
    return Saliency(off_colour, edges, foreground, marker, regions[:_MOST_REGIONS])


def _covered_by_marker(photo: np.ndarray) -> np.ndarray:
    covered = np.zeros(photo.shape[:2], np.uint8)
    if marker := find_marker(photo):
        cv2.fillConvexPoly(covered, marker.corners.astype(np.int32), 1)
    return covered > 0


def lopsidedness(grey: np.ndarray, region: np.ndarray) -> float:
    """How far a region's normalised histogram of Sobel edge directions is from uniform."""
    top, left, bottom, right = bounding_box(region)
    window = np.s_[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2]
    strength, angle = (each[region[window]] for each in sobel_edges(grey[window]))
    bins = np.round(angle / np.pi * _ORIENTATIONS).astype(np.intp) % _ORIENTATIONS
    histogram = np.bincount(bins, strength, _ORIENTATIONS) + 1e-9
    return float(np.linalg.norm(histogram / histogram.sum() - 1 / _ORIENTATIONS))


def sobel_edges(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their strength, and their direction in radians."""
    return cv2.cartToPolar(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))


def _off_colour(photo: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(cv2.medianBlur(photo, 5), cv2.COLOR_RGB2Lab)
    bins = (lab // _COLOUR_BIN) @ (256 // _COLOUR_BIN) ** np.arange(3)
    cloth = lab[bins == np.bincount(bins.ravel()).argmax()].mean(axis=0, dtype=np.float64)
    distance = (lab - cloth.astype(np.float32)) * np.array([50 / 255, 1, 1], np.float32)
    return np.square(distance).sum(axis=2) > _CLOTH_TOLERANCE**2


def _tidied(mask: np.ndarray) -> np.ndarray:
    """Close gaps, fill holes, and take off bulges."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    filled = ndimage.binary_fill_holes(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc))
    return cv2.morphologyEx(filled.view(np.uint8), cv2.MORPH_OPEN, disc) > 0
