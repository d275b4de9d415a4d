"""The small network that tells food from everything else."""

from collections.abc import Callable
from typing import TypeVar

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from foodseg.locations import BUNDLE
from foodseg.progress import Progress, tracked
from foodseg.vision.backbones import dino
from foodseg.vision.batches import by_kind
from foodseg.vision.hardware import Hardware

SHIPPED = BUNDLE / "models" / "outliner.safetensors"
CELLS = 4  # output cells along a patch's side
_HIDDEN = 64
_PHOTOS_A_STEP = 4
_DROPPED = 0.2  # of the features, in each lesson

# Features (rows, columns, C), then the share of food in each cell (rows·4, columns·4).
# A negative share is unknown and teaches nothing.
Lesson = tuple[Tensor, Tensor]
Network = TypeVar("Network", bound=nn.Module)


class Outliner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reduce = nn.Linear(dino.WIDTH, _HIDDEN)
        self.neighbours = nn.Conv2d(_HIDDEN, _HIDDEN, 3, padding=1, groups=_HIDDEN)
        self.mix = nn.Conv2d(_HIDDEN, _HIDDEN, 1)
        self.cells = nn.Conv2d(_HIDDEN, CELLS**2, 1)

    def forward(self, features: Tensor) -> Tensor:
        """(..., rows, columns, C) features to (..., rows·4, columns·4) log-odds of food."""
        hidden = F.gelu(self.reduce(features) / 2).movedim(-1, -3)
        hidden = hidden + self.mix(F.gelu(self.neighbours(hidden)))
        return F.pixel_shuffle(self.cells(hidden), CELLS).squeeze(-3)


def frozen(network: Network, weights: dict[str, Tensor], device: torch.device) -> Network:
    network.load_state_dict(weights)
    return network.to(device).requires_grad_(False)


def shipped_outliner(device: torch.device) -> Outliner:
    return frozen(Outliner(), load_file(SHIPPED), device)


def teach(
    outliner: nn.Module,
    lesson: Callable[[int], Lesson],
    lessons: int,
    steps: int,
    rate: float,
    hardware: Hardware,
    progress: Progress,
) -> None:
    """Train in place on lessons drawn by number, the same ones on every run."""
    optimiser = torch.optim.AdamW(outliner.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    draws = torch.randint(
        lessons, (steps, _PHOTOS_A_STEP), generator=torch.Generator().manual_seed(0)
    )
    chance = torch.Generator().manual_seed(0)

    def losses(alike: list[Lesson]) -> Tensor:
        features, food = (torch.stack(each) for each in zip(*alike, strict=True))
        # So that no one feature of these photos is relied on.
        kept = torch.rand(len(alike), 1, 1, features.shape[-1], generator=chance) > _DROPPED
        with hardware.autocast(learning=True):
            odds = outliner(features.mul_(kept.to(features) / (1 - _DROPPED)))
        return F.binary_cross_entropy_with_logits(
            odds.float(), food.clamp(min=0), weight=(food >= 0).to(food), reduction="none"
        ).mean(dim=(1, 2))

    for drawn in tracked(draws.tolist(), "Learning outlines", progress):
        optimiser.zero_grad()
        by_lesson = by_kind(list(map(lesson, drawn)), lambda each: each[0].shape, losses)
        torch.stack(by_lesson).mean().backward()
        optimiser.step()
        schedule.step()
