"""The default engine. docs/methods.md describes it."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foodseg.progress import Progress
from foodseg.vision.backbones.dino import LAYER_WIDTH, Dino
from foodseg.vision.backbones.siglip import SiglipImages
from foodseg.vision.batches import by_kind, on_host
from foodseg.vision.confidence import Correction
from foodseg.vision.engines.fusion.belief import Belief
from foodseg.vision.engines.fusion.by_example import ExampleFinder, Recognition
from foodseg.vision.engines.fusion.by_name import NameFinder
from foodseg.vision.engines.fusion.close_ups import crop
from foodseg.vision.engines.fusion.drawing import to_predictions
from foodseg.vision.engines.fusion.lessons import Lessons
from foodseg.vision.engines.fusion.outlines import shipped_outliner
from foodseg.vision.engines.fusion.phrases import phrase_vectors
from foodseg.vision.engines.fusion.study_model import StudyModel
from foodseg.vision.engines.fusion.vocabulary import SCALE, Vocabulary
from foodseg.vision.engines.fusion.workings import FusionWorkings
from foodseg.vision.engines.fusion.zooming import closer_window, pasted
from foodseg.vision.exposure import brightened
from foodseg.vision.hardware import Hardware
from foodseg.vision.prediction import Example, Food, Prediction
from foodseg.vision.regions import Box, working_size
from foodseg.vision.stages import Knobs
from foodseg.vision.weights import DINO, SIGLIP, weights_folder

# Fitted on public training photos; docs/methods.md says how.
BY_EXAMPLE = Correction(slope=0.82, by_size=0.72, offset=1.07)
BY_NAME = Correction(slope=1.15, by_size=0.71, offset=-0.06)

_OVERLOOKED = 3  # patches of food outside the focus, from which a photo is seen again in full
_MAYBE_FAR = 0.7  # familiarity; above it, food that is small in the frame is a small helping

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
    return StudyModel.learn(lessons, hardware, progress).to_bytes()


def predictor(foods: Sequence[Food], model: bytes | None, progress: Progress) -> "Fusion":
    return Fusion(foods, model, progress)


class _View(NamedTuple):
    photos: list[np.ndarray]  # of one shape
    features: Tensor
    beliefs: Belief
    familiarity: list[float]  # 1 or more where the food looks as a model is used to; 0 without one
    doubts: dict[int, Recognition]  # the photos on which text has yet to be heard


class Fusion:
    def __init__(self, foods: Sequence[Food], model: bytes | None, progress: Progress) -> None:
        self._foods, self._progress = foods, progress
        self._numbers = [food.number for food in foods]
        self._hardware = Hardware.detect()
        # Both are fetched now, so that a missing model stops the work before it starts.
        self._dino = _dino(weights_folder(DINO, progress), self._hardware)
        self._siglip_folder = weights_folder(SIGLIP, progress)
        self._by_example = self._spotter = None
        if model:
            learned = StudyModel.from_bytes(model, self._hardware.device)
            self._by_example = ExampleFinder(learned, self._numbers)
            # A GPU gains more from whole batches, and a new food could be anywhere.
            if self._hardware.device.type == "cpu" and not self._by_example.has_new_foods:
                self._spotter = learned.spotter

    @property
    def settings(self) -> dict[str, str]:
        return self._hardware.settings(DINO, SIGLIP)

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        lit = on_host(brightened, photos, self._hardware.device)
        return by_kind(lit, np.shape, self._predict_alike)

    def explain(self, photo: np.ndarray) -> FusionWorkings:
        whole, closer = self._views([brightened(photo)])
        view = closer[0][1] if closer else whole
        shown = working_size(view.photos[0]), view.features[0], view.beliefs[0]
        return FusionWorkings(*shown, lambda threshold: self._finish(whole, closer, threshold)[0])

    def _predict_alike(self, photos: list[np.ndarray]) -> list[Prediction]:
        return self._finish(*self._views(photos), Knobs.threshold)

    def _views(self, photos: list[np.ndarray]) -> tuple[_View, dict[int, tuple[Box, _View]]]:
        """Text is slow, so it settles doubts only in the view that is kept."""
        whole = self._look(photos)
        closer = self._closer(whole)
        for n in range(len(photos)):
            self._settle_doubt(*((closer[n][1], 0) if n in closer else (whole, n)))
        return whole, closer

    def _finish(
        self, whole: _View, closer: dict[int, tuple[Box, _View]], threshold: float
    ) -> list[Prediction]:
        predictions, grid = self._draw(whole, threshold), whole.beliefs.food.shape[1:]
        for n, (window, view) in closer.items():
            looks = whole.features[n, ..., -LAYER_WIDTH:].cpu().numpy()
            predictions[n] = pasted(
                self._draw(view, threshold)[0], window, grid, predictions[n], looks
            )
        return predictions

    def _closer(self, whole: _View) -> dict[int, tuple[Box, _View]]:
        """For each meal that is small in its frame, unless a model knows it better as it is."""
        views = {}
        for n, food in enumerate((whole.beliefs.food > 0.5).cpu().numpy()):
            if whole.familiarity[n] < _MAYBE_FAR and (window := closer_window(food)):
                view = self._look([crop(whole.photos[n], window, *food.shape)])
                if view.beliefs.named.any() and view.familiarity[0] >= whole.familiarity[n]:
                    views[n] = window, view
        return views

    def _draw(self, view: _View, threshold: float) -> list[Prediction]:
        photos = on_host(working_size, view.photos, self._hardware.device)
        correction = BY_EXAMPLE if self._by_example else BY_NAME
        return to_predictions(
            view.beliefs, photos, view.features, self._numbers, threshold, correction
        )

    def _look(self, photos: list[np.ndarray]) -> _View:
        features = torch.stack(self._dino.features(photos, self._spotter and self._spotter.focus))
        if not (finder := self._by_example):
            return _View(
                photos, features, self._by_name.believe(photos, features), [0] * len(photos), {}
            )
        seen = finder.recognise(features)
        if self._spotter:
            overlooked = (seen.belief.named & ~self._spotter.focus(features)).sum(dim=(1, 2))
            if again := (overlooked >= _OVERLOOKED).nonzero()[:, 0].tolist():
                features[again] = torch.stack(self._dino.features([photos[n] for n in again]))
                seen = finder.recognise(features)
        familiarity = finder.familiarity(seen).tolist()
        if finder.has_new_foods:
            merged = finder.merge(seen, self._by_name.believe(photos, features))
            return _View(photos, features, merged, familiarity, {})
        doubted = finder.is_in_doubt(seen).nonzero()[:, 0].tolist()
        doubts = {n: Recognition(seen.belief[n], seen.likeness[n]) for n in doubted}
        return _View(photos, features, seen.belief, familiarity, doubts)

    def _settle_doubt(self, view: _View, n: int) -> None:
        if (finder := self._by_example) and (seen := view.doubts.get(n)):
            by_name = self._by_name.judge(view.photos[n], view.features[n], finder.strange(seen))
            merged = finder.merge(seen, by_name)
            view.beliefs.food[n], view.beliefs.names[n] = merged.food, merged.names

    @cached_property
    def _by_name(self) -> NameFinder:
        """Loaded late: a trained model may never need it."""
        device = self._hardware.device
        vocabulary = Vocabulary([food.phrase for food in self._foods], device, self._progress)
        siglip = _siglip(self._siglip_folder, self._hardware)
        return NameFinder(self._dino, siglip, shipped_outliner(device), vocabulary)
