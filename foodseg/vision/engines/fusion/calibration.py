"""How far to trust looks and company, measured on training photos that were left out in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor

from foodseg.vision.engines.fusion.appearance import Appearance
from foodseg.vision.engines.fusion.menus import in_company

_SHARPNESSES = (0.02, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2)
_OFF_MENU = (0.03, 0.1, 0.3, 0.6, 1.0)
_MIN_ITEMS = 20
_STRANGE_SHARE = 0.02  # of left-out food
_UNUSUAL_SHARE = 0.3


@dataclass(frozen=True)
class Calibration:
    """The defaults serve a study with too few photos to measure them."""

    sharpness: float = 0.05  # scales the appearance logits
    off_menu: float = 0.6
    strange: float = 0.25  # likeness below which an item is probably none of the learned foods
    unusual: float = 0.45  # likeness below which a food added since training may claim it


@dataclass(frozen=True)
class SeenMeal:
    numbers: list[int]  # its I foods
    features: Tensor  # (I, C), each food's mean
    sizes: Tensor  # (I,) patches


@dataclass(frozen=True)
class Trial:
    """What was learned without `meals`."""

    appearance: Appearance
    menus: Tensor
    meals: Sequence[SeenMeal]


def calibrate(trials: Sequence[Trial]) -> Calibration:
    cases, likenesses, sizes = [], [], []
    for trial in trials:
        for meal in trial.meals:
            learned = trial.appearance.numbers
            items, foods = (learned.new_tensor(meal.numbers)[:, None] == learned).nonzero().T
            if len(items):
                features = meal.features[items]
                cases.append((trial.appearance.logits(features), foods, trial.menus))
                likenesses.append(trial.appearance.likeness(features, foods))
                sizes.append(meal.sizes[items])
    if sum(map(len, sizes)) < _MIN_ITEMS:
        return Calibration()

    def surprise(setting: tuple[float, float]) -> float:
        sharpness, off_menu = setting
        total = 0.0
        for logits, foods, menus in cases:
            scaled = sharpness * logits
            odds = in_company(scaled, scaled, torch.ones_like(scaled[:, 0]), menus, off_menu)
            total -= float(odds.gather(1, foods[:, None]).clamp(min=1e-4).log().sum())
        return total

    likeness, order = torch.cat(likenesses).sort()
    share_below = torch.cat(sizes)[order].cumsum(dim=0) / torch.cat(sizes).sum()
    strange, unusual = (
        float(likeness[share_below >= share][0]) for share in (_STRANGE_SHARE, _UNUSUAL_SHARE)
    )
    return Calibration(*min(product(_SHARPNESSES, _OFF_MENU), key=surprise), strange, unusual)
