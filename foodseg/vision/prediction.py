"""What an engine is given and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from foodseg.formats.masks import ids_in

UNIDENTIFIED = -1  # in place of a food's number
TOP = 4


@dataclass(frozen=True)
class Food:
    number: int  # its id in masks, from 1
    phrase: str  # its name, or what it looks like


@dataclass(frozen=True)
class Example:
    """A labelled photo, loaded only when it is needed."""

    key: str  # the same for the same pixels, so that their features can be cached
    photo: Callable[[], np.ndarray]  # (H, W, 3) uint8 RGB
    # Food numbers, 0 for background, at any size of the photo's shape.
    mask: Callable[[], np.ndarray] | None = None
    foods: tuple[Food, ...] = ()  # without a mask: what it is said to show somewhere

    def numbers(self) -> set[int]:
        """Of its foods."""
        return set(ids_in(self.mask()).tolist()) if self.mask else {f.number for f in self.foods}


@dataclass(frozen=True)
class Item:
    """One food in one place. It may be scattered, like the last grains of rice."""

    food: int
    candidates: tuple[tuple[int, float], ...]  # up to TOP (food number, probability), best first
    # A vector for comparing it with other items, if the engine has one.
    look: np.ndarray | None = field(default=None, compare=False)

    @property
    def confidence(self) -> float:
        """The probability that the best name is right, which is low for an unidentified food."""
        return self.candidates[0][1] if self.candidates else 0.0


@dataclass(frozen=True)
class Prediction:
    """Both maps are at the engine's working size; `regions.enlarge` gives the photo's."""

    items: tuple[Item, ...]  # largest first
    item_map: np.ndarray  # (h, w) uint8: 0 for background, n for items[n - 1]
    confidence_map: np.ndarray  # (h, w) uint8: per cent that the pixel's label is right
