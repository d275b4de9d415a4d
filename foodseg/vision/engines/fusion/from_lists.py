"""Work out where a photo's foods lie, when only their names are known.

Each photo is labelled, several times over, by text and by how its foods look in the other photos.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from foodseg.progress import Progress, tracked
from foodseg.vision.engines.fusion.appearance import Appearance, PatchSums
from foodseg.vision.engines.fusion.belief import FOOD_PATCH, food_share
from foodseg.vision.engines.fusion.hypotheses import Hypotheses
from foodseg.vision.engines.fusion.outlines import Outliner
from foodseg.vision.prediction import Example

_FOLDS = 4
_TEXT_WEIGHT = 0.5
_TRUSTS = 0, 3, 0.1, 0.1  # in looks, round by round; their logits grow as labels get purer
_EVENNESS = 0.8  # how hard each listed food is pushed towards an equal share of the patches
_MOSTLY_FOOD = 0.6

# From a photo, its segments' (S, rows, columns) masks and some phrases, (S, phrases) logits.
Namer = Callable[[np.ndarray, Tensor, Sequence[str]], Tensor]


@dataclass
class _Guess:
    numbers: list[int]
    food: Tensor  # (rows, columns) share of each patch
    segments: Tensor  # (S, rows, columns), boolean
    by_text: Tensor  # (rows, columns, foods) logits

    @property
    def patches(self) -> Tensor:
        return self.food > _MOSTLY_FOOD

    def labels(self, features: Tensor, appearance: Appearance | None, trust: float) -> Tensor:
        """(rows, columns) food numbers."""
        labels = torch.zeros_like(self.food, dtype=torch.long)
        if self.patches.any():
            logits = _TEXT_WEIGHT * self.by_text[self.patches]
            if appearance:
                logits += trust * self._by_looks(features, appearance)
            labels[self.patches] = labels.new_tensor(self.numbers)[_evened(logits).argmax(dim=1)]
        return labels

    def _by_looks(self, features: Tensor, appearance: Appearance) -> Tensor:
        """(patches, foods) logits."""
        hypotheses = Hypotheses(self.segments.float())
        looks = hypotheses.vote(hypotheses.pool(appearance.logits(features), self.food))[
            self.patches
        ]
        is_known = appearance.numbers.new_tensor(self.numbers)[:, None] == appearance.numbers
        known, listed = is_known.any(dim=1), looks @ is_known.T.float()
        if known.any():  # a food that no other photo shows gets what the others fit least
            listed[:, ~known] = listed[:, known].amax(dim=1).quantile(0.25)
        return listed


def guess_labels(
    examples: Sequence[Example],
    features_of: Callable[[int], Tensor],
    outliner: Outliner,
    namer: Namer,
    known: PatchSums,
    progress: Progress,
) -> list[np.ndarray]:
    """For each example, (rows, columns) food numbers. `known` is from photos that have masks."""
    guesses = [
        _first_guess(example, features_of(index), outliner, namer)
        for index, example in enumerate(tracked(examples, "Finding the listed foods", progress))
    ]
    appearances: list[Appearance | None] = [None] * _FOLDS

    def labels_of(index: int, trust: float) -> Tensor:
        return guesses[index].labels(features_of(index), appearances[index % _FOLDS], trust)

    for trust in _TRUSTS if any(len(guess.numbers) > 1 for guess in guesses) else ():
        sums = [PatchSums() for _ in range(_FOLDS)]
        for index, guess in enumerate(tracked(guesses, "Comparing photos", progress)):
            features, labels = features_of(index), labels_of(index, trust)
            for number in guess.numbers:
                # At first, all of a photo's food counts for each name on its list.
                if (where := labels == number if trust else guess.patches).any():
                    sums[index % _FOLDS].add(number, features[where])
        others = (sum(sums[:fold] + sums[fold + 1 :], known) for fold in range(_FOLDS))
        appearances = [each.solve() if each.foods else None for each in others]
    return [labels_of(index, _TRUSTS[-1]).cpu().numpy() for index in range(len(guesses))]


def _first_guess(example: Example, features: Tensor, outliner: Outliner, namer: Namer) -> _Guess:
    food, numbers = (
        food_share(outliner(features).sigmoid()),
        [each.number for each in example.foods],
    )
    patches = food > FOOD_PATCH
    if len(numbers) == 1 or not patches.any():
        return _Guess(numbers, food, patches[None], food.new_zeros(*food.shape, len(numbers)))
    hypotheses = Hypotheses.of_food(features, patches)
    logits = namer(example.photo(), hypotheses.masks, [each.phrase for each in example.foods])
    return _Guess(numbers, food, hypotheses.masks > 0, hypotheses.vote(logits))


def _evened(logits: Tensor) -> Tensor:
    """Shift each food's (N, foods) logits so that none goes empty unless nothing fits it."""
    shift = torch.zeros_like(logits[0])
    for _ in range(20):
        shares = (logits + shift).log_softmax(dim=1).logsumexp(dim=0)
        shift = _EVENNESS * (shift - shares + shares.logsumexp(dim=0))
    return logits + shift
