"""Weigh what a region looks like against the food list, other foods, and things that are not."""

from collections.abc import Sequence

import torch
from torch import Tensor

from foodseg.nutrition.builtin import builtin_foods
from foodseg.progress import Progress
from foodseg.vision.engines.fusion.phrases import CONTAINED, NOT_FOOD, phrase_vectors

SCALE = 112.67  # SigLIP 2's own, from cosines to logits
_SHARPNESS = 0.8
# What a name must score to be believed: more where the region plainly shows some food.
_FAIR_MATCH, _RISE_WITH_CLARITY = 3.0, 0.16
_LIST_ADVANTAGE = 7.5  # logits by which an everyday food must beat the list


def standard_phrases() -> tuple[list[str], Sequence[str], Sequence[str]]:
    """Everyday foods, food in a cup or packet, and things that are not food."""
    return [food.phrase for food in builtin_foods()], CONTAINED, NOT_FOOD


class Vocabulary:
    """Each method takes (R, C) region vectors."""

    def __init__(self, listed: Sequence[str], device: torch.device, progress: Progress) -> None:
        everyday, contained, not_food = standard_phrases()
        any_food = list(dict.fromkeys([*listed, *everyday, *contained]))
        self._listed, self._everyday, self._contained, self._not_food, self._any_food = (
            SCALE * phrase_vectors(phrases, progress).to(device).T
            for phrases in (listed, everyday, contained, not_food, any_food)
        )

    def __len__(self) -> int:
        return self._listed.shape[1]

    def food_evidence(self, regions: Tensor) -> Tensor:
        """(R,) log-odds of food. A plate beside food also scores about 3."""
        return _best(regions @ self._any_food) - _best(regions @ self._not_food)

    def container_evidence(self, regions: Tensor) -> Tensor:
        """(R,) log-odds of a drink or packaged food, which the outliner never learned."""
        otherwise = torch.maximum(
            _best(regions @ self._not_food), (regions @ self._everyday).amax(dim=1) - 1.5
        )
        return _best(regions @ self._contained) - otherwise

    def logits(self, regions: Tensor) -> Tensor:
        """(R, listed + 1): each listed food and, last, any other food."""
        any_food = regions @ self._any_food
        unlisted = torch.maximum(
            _FAIR_MATCH + _RISE_WITH_CLARITY * _best(any_food),
            any_food.amax(dim=1) - _LIST_ADVANTAGE,
        )
        return _SHARPNESS * torch.cat([regions @ self._listed, unlisted[:, None]], dim=1)


def _best(logits: Tensor) -> Tensor:
    return logits.logsumexp(dim=1)
