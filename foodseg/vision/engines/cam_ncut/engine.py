"""Class activation maps and the biased cut, as published. docs/papers.md describes it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from foodseg.progress import Progress
from foodseg.vision.backbones.vgg import Vgg
from foodseg.vision.engines.cam_ncut.classifier import Classifier, learn
from foodseg.vision.engines.cam_ncut.steps import Steps
from foodseg.vision.engines.cam_ncut.workings import CamWorkings
from foodseg.vision.hardware import Hardware
from foodseg.vision.items import as_listed
from foodseg.vision.prediction import Example, Food, Prediction
from foodseg.vision.stages import Knobs
from foodseg.vision.weights import VGG, weights_folder


def fit(examples: Sequence[Example], cache: Path, progress: Progress) -> bytes:
    hardware = Hardware.detect()
    vgg = Vgg(weights_folder(VGG, progress), hardware)
    return learn(examples, vgg, cache, progress, hardware.device.type == "cuda").to_bytes()


def predictor(foods: Sequence[Food], model: bytes | None, progress: Progress) -> "CamNcut":
    assert model
    return CamNcut(foods, model, progress)


class CamNcut:
    def __init__(self, foods: Sequence[Food], model: bytes, progress: Progress) -> None:
        self._hardware = Hardware.detect()
        self._classifier = Classifier.from_bytes(model, self._hardware.device)
        self._vgg = Vgg(weights_folder(VGG, progress), self._hardware)
        if self._classifier.trunk:
            self._vgg.load_state_dict(self._classifier.trunk)
        self._numbers = as_listed(self._classifier.numbers, foods)

    @property
    def settings(self) -> dict[str, str]:
        settings = self._hardware.settings(VGG)
        # Only linear layers have an 8-bit form.
        return settings | {"precision": settings["precision"].replace("int8", "float32")}

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        knobs, batch, predictions = Knobs(), self.steps(photos), []
        Steps.solve([steps for steps in batch if steps.priors], knobs.vectors)
        for steps in batch:
            cuts = [steps.cut(prior.seeds, knobs) for prior in steps.priors]
            predictions.append(steps.prediction(steps.priors, cuts, knobs.threshold))
        return predictions

    def explain(self, photo: np.ndarray) -> CamWorkings:
        return CamWorkings(*self.steps([photo]))

    def steps(self, photos: Sequence[np.ndarray]) -> list[Steps]:
        return [
            Steps(photo, features, self._classifier, self._numbers)
            for photo, features in zip(photos, self._vgg(photos), strict=True)
        ]
