"""Find foods with a study's model, and let names speak where the model knows too little."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from foodseg.vision.engines.fusion.belief import FOOD_PATCH, Belief, by_cell, food_share, widened
from foodseg.vision.engines.fusion.hypotheses import Hypotheses
from foodseg.vision.engines.fusion.menus import in_company
from foodseg.vision.engines.fusion.study_model import StudyModel

_GENEROSITY = 0.7  # log-odds; a third less food is missed, at the same overlap
_OWN_SAY = 0.3  # a patch's own looks, against the vote of the segments that it lies in
_FULL_ITEM = 8  # patches from which a segment counts as a whole item
_ITEMS_A_MEAL = 4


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

    def recognise(self, features: Tensor) -> Recognition:
        food = (self._model.outliner(features) + _GENEROSITY).sigmoid()
        share = food_share(food)
        patches = share > FOOD_PATCH
        odds = share.new_zeros(*share.shape, len(self._to_listed))
        if patches.any():
            odds[patches] = self._name(features, share, patches)
        likeness = self._likeness(features, share, torch.where(patches, odds.argmax(dim=2), -1))
        return Recognition(Belief(food, odds @ self._to_listed), likeness)

    def needs_names(self, recognition: Recognition) -> bool:
        """Whether the slower search by name could change anything."""
        strange = recognition.likeness < self._model.calibration.strange
        # Crumbs always look strange. They are worth a second look only if they are all there is.
        doubt = strange.sum() >= min(_FULL_ITEM, max(int(recognition.belief.named.sum()), 1))
        return bool(self._is_new.any() or doubt)

    def merge(self, recognition: Recognition, by_name: Belief) -> Belief:
        """Names supply new foods, and turn a strange region into no food or an unlisted one."""
        learned, calibration = recognition.belief, self._model.calibration
        strange = recognition.likeness < calibration.strange
        unusual = recognition.likeness < calibration.unusual
        is_new = by_name.names @ self._is_new.float() > 0.5

        # The stranger a region, the more its name rests on text, which may only confirm it:
        # it does not look like any other learned food either.
        trust = (recognition.likeness / calibration.strange).clamp(0, 1).square()[..., None]
        kept = learned.names * (trust + (1 - trust) * by_name.names)
        kept[..., -1] += (learned.names - kept).sum(dim=2)

        not_food = strange & ~widened(by_name.named)
        renamed = unusual & is_new
        missed = is_new & ~widened(learned.named & ~renamed)
        names = torch.where((renamed | missed)[..., None], by_name.names, kept)
        food = torch.maximum(learned.food, by_name.food * by_cell(missed))
        return Belief(food * by_cell(~not_food), names * ~not_food[..., None])

    def _name(self, features: Tensor, share: Tensor, patches: Tensor) -> Tensor:
        """(N, learned foods) probabilities for the N food patches."""
        calibration = self._model.calibration
        logits = share.new_zeros(*share.shape, len(self._to_listed))
        logits[patches] = calibration.sharpness * self._model.appearance.logits(features[patches])
        hypotheses = Hypotheses.of_food(features, patches)
        segments = hypotheses.pool(logits, share)
        voted = torch.lerp(hypotheses.vote(segments), logits, _OWN_SAY)[patches]
        weights = (hypotheses.sizes / _FULL_ITEM).clamp(max=1)
        weights *= (_ITEMS_A_MEAL / weights.sum()).clamp(max=1 / hypotheses.cuts)
        return in_company(voted, segments, weights, self._model.menus, calibration.off_menu)

    def _likeness(self, features: Tensor, share: Tensor, foods: Tensor) -> Tensor:
        likeness = torch.ones_like(share)
        for food in foods[foods >= 0].unique():
            region = foods == food
            weights = share[region].square()
            mean = weights @ features[region] / weights.sum()
            likeness[region] = self._model.appearance.likeness(mean[None], food[None])
        return likeness
