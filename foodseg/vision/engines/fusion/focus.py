"""A tiny network that tells, from DINOv2's first layers, where a study's food may be."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from foodseg.vision.backbones.dino import EARLY_WIDTH

_HIDDEN = 32
_WORTH_A_LOOK = -0.5  # log-odds of being on or beside food


class Spotter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.reduce = nn.Linear(EARLY_WIDTH, _HIDDEN)
            self.around = nn.Conv2d(_HIDDEN, 1, 5, padding=2)

    def forward(self, features: Tensor) -> Tensor:
        """(..., rows, columns, C) features, earlier layers first, to (..., rows, columns)."""
        hidden = F.gelu(self.reduce(features[..., :EARLY_WIDTH]))
        return self.around(hidden.movedim(-1, -3)).squeeze(-3)

    def focus(self, features: Tensor) -> Tensor:
        return self(features) > _WORTH_A_LOOK
