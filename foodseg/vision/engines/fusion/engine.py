"""The default engine. docs/methods.md describes it."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from foodseg.progress import Progress
from foodseg.vision.backbones.dino import Dino
from foodseg.vision.backbones.siglip import SiglipImages
from foodseg.vision.confidence import Correction
from foodseg.vision.engines.fusion.belief import Belief, to_prediction
from foodseg.vision.engines.fusion.by_example import ExampleFinder
from foodseg.vision.engines.fusion.by_name import NameFinder
from foodseg.vision.engines.fusion.lessons import Lessons
from foodseg.vision.engines.fusion.outlines import shipped_outliner
from foodseg.vision.engines.fusion.phrases import phrase_vectors
from foodseg.vision.engines.fusion.study_model import StudyModel
from foodseg.vision.engines.fusion.vocabulary import SCALE, Vocabulary
from foodseg.vision.engines.fusion.workings import FusionWorkings
from foodseg.vision.hardware import Hardware
from foodseg.vision.prediction import Example, Food, Prediction
from foodseg.vision.regions import working_size
from foodseg.vision.stages import Knobs
from foodseg.vision.weights import DINO, SIGLIP, weights_folder

# Fitted on public training photos; docs/methods.md says how.
BY_EXAMPLE = Correction(slope=0.82, by_size=0.72, offset=1.07)
BY_NAME = Correction(slope=1.15, by_size=0.71, offset=-0.06)

# A process loads each network once, however many studies it serves.
_dino = cache(Dino)
_siglip = cache(SiglipImages)


def fit(examples: Sequence[Example], cache: Path, progress: Progress) -> bytes:
    hardware = Hardware.detect()
    dino = _dino(weights_folder(DINO, progress), hardware)
    phrases = list(
        {food.phrase: 0 for each in examples if len(each.foods) > 1 for food in each.foods}
    )
    vectors = dict(zip(phrases, phrase_vectors(phrases, progress), strict=True)) if phrases else {}

    def namer(photo: np.ndarray, masks: Tensor, listed: Sequence[str]) -> Tensor:
        siglip = _siglip(weights_folder(SIGLIP, progress), hardware)
        regions = siglip.regions(siglip.tokens([photo])[0], masks)
        return SCALE * regions @ torch.stack([vectors[each] for each in listed]).to(regions).T

    lessons = Lessons(examples, dino, namer, cache, progress)
    return StudyModel.learn(lessons, hardware.device, progress).to_bytes()


def predictor(foods: Sequence[Food], model: bytes | None, progress: Progress) -> "Fusion":
    return Fusion(foods, model, progress)


class Fusion:
    def __init__(self, foods: Sequence[Food], model: bytes | None, progress: Progress) -> None:
        self._foods, self._progress = foods, progress
        self._numbers = [food.number for food in foods]
        self._hardware = Hardware.detect()
        # Both are fetched now, so that a missing model stops the work before it starts.
        self._dino = _dino(weights_folder(DINO, progress), self._hardware)
        self._siglip_folder = weights_folder(SIGLIP, progress)
        self._by_example = None
        if model:
            learned = StudyModel.from_bytes(model, self._hardware.device)
            self._by_example = ExampleFinder(learned, self._numbers)

    @property
    def settings(self) -> dict[str, str]:
        return self._hardware.settings(DINO, SIGLIP)

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        features = self._dino.features(photos)
        return list(map(self._prediction, photos, features, self._believe(photos, features)))

    def explain(self, photo: np.ndarray) -> FusionWorkings:
        features = self._dino.features([photo])
        seen = working_size(photo), features[0], self._believe([photo], features)[0]
        return FusionWorkings(*seen, partial(self._prediction, *seen))

    def _prediction(
        self,
        photo: np.ndarray,
        features: Tensor,
        belief: Belief,
        threshold: float = Knobs.threshold,
    ) -> Prediction:
        correction = BY_EXAMPLE if self._by_example else BY_NAME
        return correction.applied(to_prediction(belief, photo, features, self._numbers, threshold))

    def _believe(self, photos: Sequence[np.ndarray], features: Sequence[Tensor]) -> list[Belief]:
        if self._by_example:
            return self._recognise(self._by_example, photos, features)
        return self._by_name.believe(photos, features)

    def _recognise(
        self, finder: ExampleFinder, photos: Sequence[np.ndarray], features: Sequence[Tensor]
    ) -> list[Belief]:
        recognitions = [finder.recognise(each) for each in features]
        beliefs = [recognition.belief for recognition in recognitions]
        if doubted := [i for i, each in enumerate(recognitions) if finder.needs_names(each)]:
            named = self._by_name.believe(
                [photos[i] for i in doubted], [features[i] for i in doubted]
            )
            for index, by_name in zip(doubted, named, strict=True):
                beliefs[index] = finder.merge(recognitions[index], by_name)
        return beliefs

    @cached_property
    def _by_name(self) -> NameFinder:
        """Loaded late: a trained model may never need it."""
        device = self._hardware.device
        vocabulary = Vocabulary([food.phrase for food in self._foods], device, self._progress)
        siglip = _siglip(self._siglip_folder, self._hardware)
        return NameFinder(siglip, shipped_outliner(device), vocabulary)
