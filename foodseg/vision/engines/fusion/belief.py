"""What the engine believes of each patch. Each tensor may have a batch's dimension in front."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.edges import upsample
from foodseg.vision.engines.fusion.outlines import CELLS

FOOD_PATCH = 0.25  # a patch with this share of food gets a name


@dataclass(frozen=True)
class Belief:
    food: Tensor  # (rows·CELLS, columns·CELLS) probability of food
    # (rows, columns, foods + 1) probability of each listed food and, last, of an unlisted one.
    # All zero where there is no food.
    names: Tensor

    @classmethod
    def stacked(cls, beliefs: Sequence["Belief"]) -> "Belief":
        return cls(torch.stack([b.food for b in beliefs]), torch.stack([b.names for b in beliefs]))

    def __getitem__(self, index: int) -> "Belief":
        return Belief(self.food[index], self.names[index])

    @property
    def named(self) -> Tensor:
        return self.names.sum(dim=-1) > 0.5


def food_share(food: Tensor) -> Tensor:
    """Probabilities by cell to their (rows, columns) means by patch."""
    return F.avg_pool2d(food[None], CELLS)[0]


def by_cell(by_patch: Tensor) -> Tensor:
    return upsample(by_patch.float(), *(side * CELLS for side in by_patch.shape[-2:]))


def widened(patches: Tensor) -> Tensor:
    """A boolean (rows, columns) map, with every patch that touches it."""
    return F.max_pool2d(patches[None].float(), 3, stride=1, padding=1)[0] > 0
