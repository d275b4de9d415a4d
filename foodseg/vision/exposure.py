"""Bring a photo from a dim room to the light that the networks are used to."""

import cv2
import numpy as np

_DIM, _LIT = 110, 150  # its brightest parts: below the first it is corrected in full
_WHITE = 220
_BLUR = 0.0012  # of the longer side
_MOST_GAIN, _MOST_TINT = 6, 1.6


def brightened(photo: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8 RGB. Its brightest parts are taken for white; a lit photo is unchanged."""
    brightest = np.percentile(photo[::8, ::8].reshape(-1, 3), 98, axis=0) + 1
    share = np.interp(brightest.max(), (_DIM, _LIT), (1, 0))
    if not share:
        return photo
    gain = min(_WHITE / brightest.max(), _MOST_GAIN)
    gains = (gain * np.minimum(brightest.max() / brightest, _MOST_TINT)) ** share
    grain = _BLUR * max(photo.shape) * share  # which the gain would bring out
    return cv2.transform(cv2.GaussianBlur(photo, (0, 0), grain + 0.1), np.diag(gains))
