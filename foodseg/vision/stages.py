"""An engine's steps on one photo, for people to look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from foodseg.vision.prediction import Prediction


@dataclass(frozen=True)
class Knobs:
    """Each engine reads those that it has. Analysis uses these defaults."""

    threshold: float = 0.5
    gamma: float = -1e-3
    vectors: int = 16  # K
    segments: int = 28  # in a salient region
    heap_segments: int = 4  # in a heap of food
    food: int = 0  # which of `Workings.foods` to follow
    seed: tuple[float, float] | None = None  # across and down, 0..1, in place of the model's seeds


MOST_VECTORS = 32
SEEDS = "Seeds"  # the title of the stage in which a click moves them


@dataclass(frozen=True, eq=False)
class Stage:
    title: str
    sentence: str
    picture: np.ndarray | Prediction  # (h, w, 3) uint8 RGB, or items to draw on the photo


class Workings(Protocol):
    @property
    def foods(self) -> Sequence[int]:
        """Those that have stages of their own, likeliest first."""

    def stages(self, knobs: Knobs) -> list[Stage]:
        """The result last. A stage that the knobs do not touch is the same object each time."""
