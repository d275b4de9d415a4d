"""The fusion engine's steps as pictures."""

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np
import torch
from torch import Tensor

from foodseg.formats.diagrams import draw_heat, draw_segments, stretched
from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.engines.fusion.belief import Belief
from foodseg.vision.engines.fusion.hypotheses import Hypotheses
from foodseg.vision.prediction import Prediction
from foodseg.vision.stages import Knobs, Stage


class FusionWorkings:
    foods: Sequence[int] = ()

    def __init__(
        self,
        photo: np.ndarray,
        features: Tensor,
        belief: Belief,
        result: Callable[[float], Prediction],
    ) -> None:
        """`result` gives the prediction at a threshold."""
        self._photo, self._features, self._belief, self._result = photo, features, belief, result
        self._cut, self._final = cache(self._draw_cut), cache(self._draw_result)
        sureness = belief.names.amax(dim=2).cpu().numpy()
        self._looks = Stage(
            "Features",
            "A pretrained network describes each patch; those that look alike share a colour here.",
            self._draw_features(),
        )
        self._food = Stage(
            "Where food is",
            "A small network marks food in yellow, and the foods' names may overrule it.",
            draw_heat(photo, belief.food.cpu().numpy()),
        )
        self._votes = Stage(
            "Votes",
            "Patches that belong together vote on their name; yellow is where they are sure.",
            draw_heat(photo, sureness, 0.8 * (sureness > 0)),
        )

    def stages(self, knobs: Knobs) -> list[Stage]:
        return [
            self._looks,
            self._food,
            self._cut(knobs.heap_segments),
            self._votes,
            self._final(knobs.threshold),
        ]

    def _draw_features(self) -> np.ndarray:
        flat = self._features[..., -LAYER_WIDTH:].flatten(0, 1)
        centred = flat - flat.mean(dim=0)
        leading = (centred @ torch.linalg.eigh(centred.T @ centred)[1][:, -3:]).cpu().numpy()
        colours = np.column_stack(list(map(stretched, leading.T))).reshape(
            *self._features.shape[:2], 3
        )
        return cv2.resize(cv2.convertScaleAbs(colours, alpha=255), self._photo.shape[1::-1])

    def _draw_cut(self, count: int) -> Stage:
        named = self._belief.named
        segments = named.long()
        if named.any():
            segments *= Hypotheses.of_food(self._features, named, [count]).masks.argmax(dim=0) + 1
        return Stage(
            "One hypothesis",
            "Normalized Cuts divide each heap of food on its own.",
            draw_segments(self._photo, segments.cpu().numpy()),
        )

    def _draw_result(self, threshold: float) -> Stage:
        sentence = (
            "Food above the threshold takes its name, and outlines snap to the photo's edges."
        )
        return Stage("Result", sentence, self._result(threshold))
