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
from foodseg.vision.stages import Workings

DEFAULT_ENGINE = "fusion"
PHOTO_SIDE = 1280  # no engine gains from a photo with a longer side than this
BATCH = {"cpu": 2, "cuda": 32}  # photos; more would not stay in a processor's cache


@dataclass(frozen=True)
class Facts:
    summary: str
    revision: int  # raise it when the output changes: photos are then analysed afresh
    features: int  # raise it when what the engine caches of a photo changes
    knobs: tuple[str, ...]  # the fields of `Knobs` that it reads
    by_name: bool = False  # it works untrained, from the foods' names
    from_lists: bool = False  # it learns from a photo's list of foods, without a mask


ENGINES = {
    "fusion": Facts(
        "Pretrained features and voting cuts. The most accurate, and it needs no training.",
        revision=4,
        features=2,
        knobs=("threshold", "heap_segments"),
        by_name=True,
        from_lists=True,
    ),
    "multilevel": Facts(
        "The published method with colour and texture features. It learns from masks.",
        revision=1,
        features=1,
        knobs=("segments",),
    ),
    "cam-ncut": Facts(
        "The published method with class activation maps. It learns from lists of foods.",
        revision=1,
        features=1,
        knobs=("threshold", "gamma", "vectors", "seed"),
        from_lists=True,
    ),
}


class Predictor(Protocol):
    @property
    def settings(self) -> dict[str, str]:
        """The device, precision and pretrained weights in use."""

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        """Find the foods in each (H, W, 3) uint8 RGB photo."""

    def explain(self, photo: np.ndarray) -> Workings:
        """The steps that lead to its prediction."""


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
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}.engine")
