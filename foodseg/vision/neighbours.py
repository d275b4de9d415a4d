"""Which items look alike, from the vectors that an engine gives them."""

import numpy as np

_SHRINKAGE = 3  # times the mean variance
# The cosine at which two items are the same food half of the time, and how fast that changes.
_EVEN_ODDS, _SCALE = 0.38, 0.095
_MIN_SAMPLE = 30


class Likeness:
    def __init__(self, sample: np.ndarray) -> None:
        """From (N, C) looks of one study, so that what its photos share does not count."""
        # A few items have no mean worth taking off: any two would come out as opposites.
        self._centre = sample.sum(axis=0) / max(len(sample), _MIN_SAMPLE)
        centred = sample - self._centre
        variances, axes = np.linalg.eigh(centred.T @ centred)
        spread = variances + _SHRINKAGE * variances.sum() / min(centred.shape) + 1e-6
        self._whitening = axes / np.sqrt(spread)

    def same_food(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """(len(these), len(those)) probabilities that two items are one food."""
        cosines = self._unit(these) @ self._unit(those).T
        return 1 / (1 + np.exp((_EVEN_ODDS - cosines) / _SCALE))

    def _unit(self, looks: np.ndarray) -> np.ndarray:
        whitened = (looks - self._centre) @ self._whitening
        return whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-9)
