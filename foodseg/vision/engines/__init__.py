"""The engines, behind one interface. Importing this package does not import torch."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from foodseg.errors import FoodsegError
from foodseg.progress import Progress
from foodseg.vision.prediction import Example, Food, Prediction

DEFAULT_ENGINE = "fusion"
PHOTO_SIDE = 1280  # no engine gains from a photo with a longer side than this


@dataclass(frozen=True)
class Facts:
    revision: int  # raise it when the output changes: photos are then analysed afresh
    features: int  # raise it when what the engine caches of a photo changes


ENGINES = {"fusion": Facts(revision=2, features=1)}


class Predictor(Protocol):
    @property
    def settings(self) -> dict[str, str]:
        """The device, precision and pretrained weights in use."""

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        """Find the foods in each (H, W, 3) uint8 RGB photo."""


class Engine(Protocol):
    def fit(self, examples: Sequence[Example], cache: Path, progress: Progress) -> bytes:
        """Learn a model. Features may be kept in `cache`, to spare a later or resumed call."""

    def predictor(
        self, foods: Sequence[Food], model: bytes | None, progress: Progress
    ) -> Predictor:
        """Get ready to look for `foods`: with a model where it knows them, else by name."""


def check_engine(name: str) -> None:
    if name not in ENGINES:
        raise FoodsegError(f"There is no engine “{name}”; choose from {', '.join(ENGINES)}.")


def load_engine(name: str) -> Engine:
    check_engine(name)
    return importlib.import_module(f"{__name__}.{name}.engine")
