"""Find foods with a study's model, and let names speak where the model knows too little."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.engines.fusion.belief import FOOD_PATCH, Belief, by_cell, food_share, widened
from foodseg.vision.engines.fusion.menus import in_company
from foodseg.vision.engines.fusion.study_model import StudyModel
from foodseg.vision.spectral import feature_affinity

_GENEROSITY = 0.7  # log-odds; a third less food is missed, at the same overlap
_OWN_SAY = 0.3  # a patch's own looks, against those of the patches that are like it and near it
_FULL_ITEM = 8  # patches from which a region counts as a whole item
_ITEMS_A_MEAL = 4
_PLAINLY = 0.8  # of the limit for strange; above it, text could hardly change a name


@dataclass(frozen=True)
class Recognition:
    belief: Belief
    likeness: Tensor  # (rows, columns): how like its food each region is; 1 where none is


class ExampleFinder:
    def __init__(self, model: StudyModel, numbers: Sequence[int]) -> None:
        """`numbers` are the foods now listed, which may differ from those that were learned."""
        self._model = model
        learned = model.appearance.numbers
        is_listed = learned[:, None] == learned.new_tensor(numbers)
        # A food that has been taken off the list becomes unidentified.
        self._to_listed = torch.cat([is_listed, ~is_listed.any(dim=1, keepdim=True)], 1).float()
        self._is_new = torch.cat([~is_listed.any(dim=0), is_listed.new_zeros(1)])
        self.has_new_foods = bool(self._is_new.any())

    def recognise(self, features: Tensor) -> Recognition:
        """Of a batch: (B, rows, columns, C)."""
        food = (self._model.outliner(features) + _GENEROSITY).sigmoid()
        share = food_share(food)
        share = (share * (share > FOOD_PATCH)).flatten(1)
        # Each photo's food patches come first; any others are padding, and weigh nothing.
        most = max(int((share > 0).sum(dim=1).max()), 1)
        places = (share == 0).byte().argsort(stable=True)[:, :most]
        weights, patches = (
            share.gather(1, places),
            features.flatten(1, 2)[torch.arange(len(places))[:, None], places],
        )
        positions = torch.stack([places // features.shape[2], places % features.shape[2]], dim=2)
        odds = self._name(patches, weights, positions.float()) * (weights > 0)[..., None]
        likeness = self._likeness(patches, weights, odds.argmax(dim=2))
        listed = odds @ self._to_listed
        names = listed.new_zeros(*share.shape, listed.shape[2]).scatter_(
            1, places[..., None].expand_as(listed), listed
        )
        grid = features.shape[1:3]
        return Recognition(
            Belief(food, names.unflatten(1, grid)),
            torch.ones_like(share).scatter_(1, places, likeness).unflatten(1, grid),
        )

    def strange(self, recognition: Recognition) -> Tensor:
        """The patches that are probably none of the learned foods."""
        return recognition.likeness < self._model.calibration.strange

    def familiarity(self, recognition: Recognition) -> Tensor:
        """Each photo's mean likeness, against the limit below which it is unusual."""
        named = recognition.belief.named
        mean = (recognition.likeness * named).sum(dim=(1, 2)) / named.sum(dim=(1, 2)).clamp(min=1)
        return mean / max(self._model.calibration.unusual, 1e-3)

    def is_in_doubt(self, recognition: Recognition) -> Tensor:
        # Crumbs always look strange. They are worth a second look only if they are all there is.
        enough = recognition.belief.named.sum(dim=(-2, -1)).clamp(1, _FULL_ITEM)
        plainly = recognition.likeness < _PLAINLY * self._model.calibration.strange
        return plainly.sum(dim=(-2, -1)) >= enough

    def merge(self, recognition: Recognition, by_name: Belief) -> Belief:
        """Names supply new foods, and turn a strange region into no food or an unlisted one."""
        learned, calibration = recognition.belief, self._model.calibration
        unusual = recognition.likeness < calibration.unusual
        is_new = by_name.names @ self._is_new.float() > 0.5
        # The stranger a region, the more its name rests on text, which may only confirm it:
        # it does not look like any other learned food either.
        trust = (recognition.likeness / calibration.strange).clamp(0, 1).square()[..., None]
        kept = learned.names * (trust + (1 - trust) * by_name.names)
        kept[..., -1] += (learned.names - kept).sum(dim=-1)

        not_food = self.strange(recognition) & ~widened(by_name.named)
        renamed = unusual & is_new
        missed = is_new & ~widened(learned.named & ~renamed)
        names = torch.where((renamed | missed)[..., None], by_name.names, kept)
        food = torch.maximum(learned.food, by_name.food * by_cell(missed))
        return Belief(food * by_cell(~not_food), names * ~not_food[..., None])

    def _name(self, patches: Tensor, weights: Tensor, positions: Tensor) -> Tensor:
        """(B, N, learned foods) probabilities.

        Two steps of a random walk on the graph of Normalized Cuts name patches as well as voting
        over its cuts does, and need no eigenvectors.
        """
        calibration = self._model.calibration
        logits = calibration.sharpness * self._model.appearance.logits(patches)
        affinity = feature_affinity(patches[..., -LAYER_WIDTH:], positions, 0.2, 8)
        step = F.normalize(affinity * weights[:, None], p=1, dim=2, eps=1e-30)
        shared = step @ (step @ logits)
        items = weights * (_ITEMS_A_MEAL / weights.sum(dim=1, keepdim=True)).clamp(
            max=1 / _FULL_ITEM
        )
        own = torch.lerp(shared, logits, _OWN_SAY)
        return in_company(own, shared, items, self._model.menus, calibration.off_menu)

    def _likeness(self, patches: Tensor, weights: Tensor, foods: Tensor) -> Tensor:
        present, region = foods.unique(return_inverse=True)
        members = F.one_hot(region, len(present)).mT * weights[:, None].square()
        means = F.normalize(members, p=1, dim=2) @ patches
        likeness = self._model.appearance.likeness(means, present)
        return torch.where(weights > 0, likeness.gather(1, region), 1)
