"""What the engine believes of each patch, and the items that follow from that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.edges import snap_to_edges, upsample
from foodseg.vision.engines.fusion.outlines import CELLS
from foodseg.vision.items import item_masks, named_item
from foodseg.vision.prediction import UNIDENTIFIED, Prediction
from foodseg.vision.regions import resized, working_size

FOOD_PATCH = 0.25  # a patch with this share of food gets a name


@dataclass(frozen=True)
class Belief:
    food: Tensor  # (rows·CELLS, columns·CELLS) probability of food
    # (rows, columns, foods + 1) probability of each listed food and, last, of an unlisted one.
    # All zero where there is no food.
    names: Tensor

    @property
    def named(self) -> Tensor:
        return self.names.sum(dim=2) > 0.5


def food_share(food: Tensor) -> Tensor:
    """Probabilities by cell to their (rows, columns) means by patch."""
    return F.avg_pool2d(food[None], CELLS)[0]


def by_cell(by_patch: Tensor) -> Tensor:
    return upsample(by_patch[None].float(), *(side * CELLS for side in by_patch.shape))[0]


def widened(patches: Tensor) -> Tensor:
    """A boolean (rows, columns) map, with every patch that touches it."""
    return F.max_pool2d(patches[None].float(), 3, stride=1, padding=1)[0] > 0


def to_prediction(
    belief: Belief, photo: np.ndarray, features: Tensor, numbers: Sequence[int], threshold: float
) -> Prediction:
    """Draw a belief's items at working size. `numbers` are those of its listed foods."""
    guide = torch.from_numpy(working_size(photo)).to(belief.food.device)
    height, width, _ = guide.shape
    guide = guide.permute(2, 0, 1).contiguous() / 255
    names = _spread_outwards(belief.names.permute(2, 0, 1))
    named = names.sum(dim=0) > 0.5
    food = snap_to_edges((belief.food * by_cell(named))[None], guide, 2, 2, 1e-3)[0].clamp_(0, 1)

    item_map = np.zeros((height, width), np.uint8)
    confidence = 1 - food
    items = []
    if named.any():
        winners = names.argmax(dim=0)[named].unique()
        best = snap_to_edges(names[winners], guide, 4, 3, 2e-3).max(dim=0).indices
        labels = ((best + 1) * (food > threshold)).to(torch.uint8).cpu().numpy()
        for label, mask in item_masks(labels):
            column = int(winners[label - 1])
            cover = resized(mask.astype(np.float32), *named.shape)
            weights = torch.from_numpy(cover).to(names) * named
            odds = (names * weights).sum(dim=(1, 2)) / weights.sum().clamp(min=1e-9)
            look = weights.flatten() @ features[..., -LAYER_WIDTH:].flatten(0, 1)
            look = (look / weights.sum().clamp(min=1e-9)).cpu()
            items.append(named_item(odds.tolist(), column, [*numbers, UNIDENTIFIED], look.numpy()))
            item_map[mask] = len(items)
            leading = numbers.index(items[-1].candidates[0][0])
            sureness = upsample(names[leading][None], height, width)[0] * food
            confidence = torch.where(torch.from_numpy(mask).to(food.device), sureness, confidence)
    per_cent = (confidence * 100).round().to(torch.uint8).cpu().numpy()
    return Prediction(tuple(items), item_map, per_cent)


def _spread_outwards(names: Tensor) -> Tensor:
    """Give the patches beside food their neighbours' names, since outlines are finer."""
    around = F.avg_pool2d(names, 3, stride=1, padding=1)
    around = around / around.sum(dim=0).clamp(min=1e-9)
    return torch.where(names.sum(dim=0) > 0.5, names, around)
