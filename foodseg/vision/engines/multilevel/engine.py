"""Multilevel segmentation, as published. docs/papers.md describes it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from foodseg.progress import Progress
from foodseg.vision.engines.multilevel import training
from foodseg.vision.engines.multilevel.classifier import Classifier
from foodseg.vision.engines.multilevel.cuts import Cuts
from foodseg.vision.engines.multilevel.steps import Steps
from foodseg.vision.engines.multilevel.workings import MultilevelWorkings
from foodseg.vision.hardware import Hardware
from foodseg.vision.items import as_listed
from foodseg.vision.prediction import Example, Food, Prediction


def fit(examples: Sequence[Example], cache: Path, progress: Progress) -> bytes:
    segments = training.describe_segments(examples, Hardware.detect().device, cache, progress)
    return training.learn(segments, progress).to_bytes()


def predictor(foods: Sequence[Food], model: bytes | None, progress: Progress) -> "Multilevel":
    assert model
    return Multilevel(foods, Classifier.from_bytes(model))


class Multilevel:
    def __init__(self, foods: Sequence[Food], classifier: Classifier) -> None:
        self._classifier, self._device = classifier, Hardware.detect().device
        self._numbers = as_listed(classifier.numbers[1:].tolist(), foods)

    @property
    def settings(self) -> dict[str, str]:
        return {"device": self._device.type, "precision": "float32"}

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        batch = list(map(self.steps, photos))
        Cuts.solve([cuts for steps in batch for cuts in steps.cuts])
        return [steps.prediction(steps.last_votes()) for steps in batch]

    def explain(self, photo: np.ndarray) -> MultilevelWorkings:
        return MultilevelWorkings(self.steps(photo))

    def steps(self, photo: np.ndarray) -> Steps:
        return Steps(photo, self._classifier, self._numbers, self._device)
