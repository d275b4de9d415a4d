"""Find foods from their names alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.dino import Dino
from foodseg.vision.backbones.siglip import SiglipImages
from foodseg.vision.engines.fusion.belief import FOOD_PATCH, Belief, by_cell, food_share, widened
from foodseg.vision.engines.fusion.close_ups import close_ups, crop, framed
from foodseg.vision.engines.fusion.containers import containers
from foodseg.vision.engines.fusion.hypotheses import Hypotheses
from foodseg.vision.engines.fusion.outlines import CELLS, Outliner
from foodseg.vision.engines.fusion.vocabulary import Vocabulary
from foodseg.vision.regions import Box, bounding_box, components

PLATE_EVIDENCE = 3.0  # what an empty part of a plate scores for the food beside it
_TEXT_WEIGHT = 0.5
_CONTAINER = 1.5  # evidence after a close-up
_NOT_FOOD = 0.5
_CLOSE_UP_WEIGHT = 3.0  # against the whole photo
_CLOSE_UP_PATCHES = 300
_SIZEABLE, _KEPT = 6, 0.85  # inner patches of a heap, and the share that a close-up must confirm


class _Survey(NamedTuple):
    """What the whole photo shows, and where to look closer. Maps are by patch or by cell."""

    features: Tensor
    tokens: Tensor
    evidence: Tensor  # log-odds of food, from text
    outlines: Tensor  # log-odds of food, from the outliner
    contained: Tensor
    candidates: Tensor
    crops: dict[Box, np.ndarray]


class _CloseUp(NamedTuple):
    features: Tensor
    tokens: Tensor


class NameFinder:
    def __init__(
        self, dino: Dino, siglip: SiglipImages, outliner: Outliner, vocabulary: Vocabulary
    ) -> None:
        self._dino, self._siglip = dino, siglip
        self._outliner, self._vocabulary = outliner, vocabulary

    def believe(self, photos: Sequence[np.ndarray], features: Tensor) -> Belief:
        """`features` are DINOv2's, of the same photos."""
        surveys = list(map(self._survey, photos, features, self._siglip.tokens(photos)))
        crops = [each for survey in surveys for each in survey.crops.values()]
        described = self._dino.features(crops, patches=_CLOSE_UP_PATCHES)
        seen = map(_CloseUp, described, self._siglip.tokens(crops))
        return Belief.stacked(
            [self._believe(each, {window: next(seen) for window in each.crops}) for each in surveys]
        )

    def judge(self, photo: np.ndarray, features: Tensor, patches: Tensor) -> Belief:
        """A quicker opinion on some (rows, columns) patches alone, from one close-up of them."""
        hypotheses = Hypotheses.of_food(features, patches, (1, 3))
        top, left, bottom, right = window = framed(
            bounding_box(patches.cpu().numpy()), *patches.shape
        )
        (closer,) = self._siglip.tokens([crop(photo, window, *patches.shape)])
        regions = self._siglip.regions(closer, hypotheses.masks[:, top:bottom, left:right])
        evidence = hypotheses.vote(self._vocabulary.food_evidence(regions)[:, None])[..., 0]
        food = _open_food(self._outliner(features), evidence)
        is_food = (food_share(food) > FOOD_PATCH) & (evidence > _NOT_FOOD)
        return Belief(food, self._names(hypotheses, regions) * is_food[..., None])

    def _names(self, hypotheses: Hypotheses, regions: Tensor) -> Tensor:
        logits = self._vocabulary.logits(regions)
        say = logits.softmax(dim=1).amax(dim=1) * hypotheses.sizes.clamp(max=30).sqrt()
        return hypotheses.vote(logits, say).softmax(dim=2)

    def _survey(self, photo: np.ndarray, features: Tensor, tokens: Tensor) -> _Survey:
        evidence, container_evidence = scene_evidence(
            features, tokens, self._siglip, self._vocabulary
        )
        outlines = self._outliner(features)
        contained = by_cell(containers(container_evidence, features))
        maybe_food = torch.maximum(_open_food(outlines, evidence), contained)
        candidates = food_share(maybe_food) > FOOD_PATCH
        windows = close_ups(candidates.cpu().numpy())
        crops = {window: crop(photo, window, *candidates.shape) for window in windows}
        return _Survey(features, tokens, evidence, outlines, contained, candidates, crops)

    def _believe(self, survey: _Survey, seen: dict[Box, _CloseUp]) -> Belief:
        features, tokens, evidence, outlines, contained, candidates, _ = survey
        open_food = _open_food(outlines, evidence)
        if not candidates.any():
            no_names = features.new_zeros(*candidates.shape, len(self._vocabulary) + 1)
            return Belief(open_food, no_names)

        hypotheses = Hypotheses.of_food(features, candidates)
        closer = _open_food(self._outlined_closer(outlines, seen), evidence)
        open_food = _unless_lost(closer, open_food)
        regions = self._look_closer(tokens, hypotheses, seen)
        is_food = hypotheses.vote(self._vocabulary.food_evidence(regions)[:, None])[..., 0]
        in_container = hypotheses.vote(self._vocabulary.container_evidence(regions)[:, None])[
            ..., 0
        ]
        confirmed = contained * by_cell(_or_beside(in_container > _CONTAINER, candidates))
        food = torch.maximum(open_food, confirmed)
        food = food * by_cell(_or_beside(is_food > _NOT_FOOD, candidates))

        names = self._names(hypotheses, regions)
        return Belief(food, names * (candidates & (food_share(food) > FOOD_PATCH))[..., None])

    def _outlined_closer(self, outlines: Tensor, seen: dict[Box, _CloseUp]) -> Tensor:
        """Log-odds by cell. In a strange kitchen, the whole photo's spill over the food's edges."""
        total, weights = outlines.clone(), torch.ones_like(outlines)
        for (top, left, bottom, right), close_up in seen.items():
            cells = np.s_[top * CELLS : bottom * CELLS, left * CELLS : right * CELLS]
            closer = self._outliner(close_up.features)[None, None]
            closer = F.interpolate(closer, total[cells].shape, mode="bilinear", antialias=True)
            total[cells] += _CLOSE_UP_WEIGHT * closer[0, 0]
            weights[cells] += _CLOSE_UP_WEIGHT
        return total / weights

    def _look_closer(
        self, tokens: Tensor, hypotheses: Hypotheses, seen: dict[Box, _CloseUp]
    ) -> Tensor:
        """(S, C): each segment's mean vector, over the photo and the close-ups that show it."""
        total = self._siglip.regions(tokens, hypotheses.masks)
        weights = torch.ones_like(total[:, :1])
        for (top, left, bottom, right), close_up in seen.items():
            masks = hypotheses.masks[:, top:bottom, left:right]
            shown = _CLOSE_UP_WEIGHT * (masks.sum(dim=(1, 2)) / hypotheses.sizes)[:, None] ** 2
            total += shown * self._siglip.regions(close_up.tokens, masks)
            weights += shown
        return total / weights


def scene_evidence(
    features: Tensor, tokens: Tensor, siglip: SiglipImages, vocabulary: Vocabulary
) -> tuple[Tensor, Tensor]:
    """(rows, columns) log-odds, from text alone, of food and of food in a container."""
    hypotheses = Hypotheses.of_scene(features)
    regions = siglip.regions(tokens, hypotheses.masks)
    opinions = vocabulary.food_evidence(regions), vocabulary.container_evidence(regions)
    votes = hypotheses.vote(torch.stack(opinions, dim=1))
    return votes[..., 0], votes[..., 1]


def _open_food(outlines: Tensor, evidence: Tensor) -> Tensor:
    """From the outliner's log-odds by cell, and those of text by patch."""
    return (outlines + by_cell(_TEXT_WEIGHT * (evidence - PLATE_EVIDENCE))).sigmoid()


def _unless_lost(closer: Tensor, whole: Tensor) -> Tensor:
    """Probabilities by cell. Out of its setting, a whole food may no longer look like food."""
    before, after = food_share(whole), food_share(closer)
    lost = torch.zeros_like(before, dtype=torch.bool)
    for found in components((before > FOOD_PATCH).cpu().numpy()):
        heap = torch.from_numpy(found).to(lost.device)
        inner = ~widened(~heap)
        if inner.sum() >= _SIZEABLE and after[inner].sum() < _KEPT * before[inner].sum():
            lost |= heap
    return torch.lerp(closer, torch.maximum(closer, whole), by_cell(widened(lost)))


def _or_beside(verdict: Tensor, judged: Tensor) -> Tensor:
    """Extend a verdict on the judged patches to their unjudged neighbours."""
    return torch.where(judged, verdict, widened(verdict & judged))
