"""Section III-A: the four channels that describe the surroundings of each DoG point."""

from dataclasses import dataclass

import cv2
import numpy as np

from foodseg.vision.engines.multilevel.global_features import colour_planes, moments

LOCAL = "sift", "haar", "steerable", "local_colour"
_MOST_POINTS = 4000
_FAINTEST = 0.008  # contrast; rice has little
_SAMPLES = 12  # along a patch's side
_ANGLES = np.random.default_rng(0).uniform(0, np.pi, 5)  # of the steered filters


@dataclass(frozen=True)
class Points:
    rows: np.ndarray  # (N,) pixels
    columns: np.ndarray
    descriptors: dict[str, np.ndarray]  # (N, D) float32 for each channel


def find_points(photo: np.ndarray) -> Points:
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    sift = cv2.SIFT.create(_MOST_POINTS, contrastThreshold=_FAINTEST)
    found, descriptors = sift.detectAndCompute(grey, None)
    places = np.array([(*each.pt, each.size, each.angle) for each in found], np.float32).reshape(
        -1, 4
    )
    descriptors = descriptors if found else np.zeros((0, 128), np.float32)
    patches = _patches(cv2.GaussianBlur(grey, (0, 0), 0.7).astype(np.float32), places)
    colours = _patches(colour_planes(photo), places)[:, ::2, ::2].astype(np.float32)
    vectors = (
        np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1)),
        _haar(patches),
        _steered(patches),
        moments(colours.reshape(len(places), (_SAMPLES // 2) ** 2, 10), axis=1),
    )
    columns, rows = places[:, :2].T.astype(np.intp)
    return Points(rows, columns, dict(zip(LOCAL, vectors, strict=True)))


def _patches(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(N, side, side, ...) around each point, turned and scaled with it."""
    shape = len(places), _SAMPLES, _SAMPLES, *picture.shape[2:]
    if not len(places):
        return np.zeros(shape, picture.dtype)
    x, y, size, degrees = places.T[..., None]
    steps = np.linspace(-1, 1, _SAMPLES)
    grid = (steps + 1j * steps[:, None]).ravel()
    where = x + 1j * y + (2 * size).clip(6, 24) * np.exp(1j * np.radians(degrees)) * grid
    across, down = where.real.astype(np.float32), where.imag.astype(np.float32)
    planes = np.array_split(
        np.atleast_3d(picture), -(-np.atleast_3d(picture).shape[2] // 4), axis=2
    )
    sampled = [
        cv2.remap(
            np.ascontiguousarray(part),
            across,
            down,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for part in planes
    ]
    return np.dstack(sampled).reshape(shape)


def _haar(patches: np.ndarray) -> np.ndarray:
    """Sums of the two Haar wavelets' responses, and of their sizes, in 3×3 cells."""
    across, down = np.gradient(patches, axis=(2, 1))
    responses = np.stack([across, down, np.abs(across), np.abs(down)], axis=3)
    sums = responses.reshape(-1, 3, _SAMPLES // 3, 3, _SAMPLES // 3, 4).mean(axis=(2, 4))
    return (np.sign(sums) * np.sqrt(np.abs(sums))).reshape(-1, 36)


def _steered(patches: np.ndarray) -> np.ndarray:
    """Moments of first and second derivatives, steered to random angles from basis filters."""
    x, y = np.gradient(patches, axis=(2, 1))
    (xx, xy), yy = np.gradient(x, axis=(2, 1)), np.gradient(y, axis=1)
    cos, sin = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
    first = np.stack([x, y], axis=3) @ np.array([cos, sin])
    second = np.stack([xx, xy, yy], axis=3) @ np.array([cos**2, 2 * cos * sin, sin**2])
    responses = np.abs(np.concatenate([first, second], axis=3)).reshape(
        -1, _SAMPLES**2, 2 * len(cos)
    )
    return np.log1p(moments(responses, axis=1))
