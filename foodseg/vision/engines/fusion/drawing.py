"""From beliefs to items. Maps are drawn on the device, a batch at a time, and then grouped."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.batches import as_arrays, as_pixels, on_host
from foodseg.vision.confidence import Correction
from foodseg.vision.edges import snap_to_edges
from foodseg.vision.engines.fusion.belief import Belief, by_cell
from foodseg.vision.items import item_masks, named_item
from foodseg.vision.prediction import UNIDENTIFIED, Prediction
from foodseg.vision.regions import mean_over, resized

_MOST_FOODS = 40  # in one photo


class _Maps(NamedTuple):
    food: np.ndarray  # (H, W) per cent
    labels: np.ndarray  # (H/2, W/2): the likeliest of `columns`, counted from 1
    columns: np.ndarray  # of `names`
    names: np.ndarray  # (rows, columns, foods + 1); zero where no food is near
    looks: np.ndarray  # (rows, columns, LAYER_WIDTH)


def to_predictions(
    beliefs: Belief,
    photos: Sequence[np.ndarray],
    features: Tensor,
    numbers: Sequence[int],
    threshold: float,
    correction: Correction,
) -> list[Prediction]:
    """`photos` are of one working size, and `numbers` those of the beliefs' listed foods."""
    parts = (*_drawn(beliefs, photos), features[..., -LAYER_WIDTH:])
    maps = map(_Maps._make, zip(*as_arrays(parts), strict=True))
    return on_host(
        lambda each: correction.applied(_grouped(each, numbers, threshold)), maps, features.device
    )


def _drawn(beliefs: Belief, photos: Sequence[np.ndarray]) -> Iterable[Tensor]:
    def guide(reduction: int) -> Tensor:
        height, width = (max(side // reduction, 1) for side in photos[0].shape[:2])
        return as_pixels(photos, height, width, beliefs.food.device)

    whole, half, quarter, eighth = map(guide, (1, 2, 4, 8))
    names = _spread_outwards(beliefs.names.permute(0, 3, 1, 2))
    surest, winner = names.max(dim=1)
    named = surest > 0
    food = snap_to_edges((beliefs.food * by_cell(named))[:, None], quarter, whole, 1, 1e-3)[:, 0]
    wins = torch.zeros_like(names[..., 0, 0]).scatter_add_(
        1, winner.flatten(1), named.flatten(1).float()
    )
    counts, columns = wins.sort(descending=True, stable=True)
    most = int((counts > 0).sum(dim=1).max().clamp(1, _MOST_FOODS))
    columns, is_padding = columns[:, :most], counts[:, :most, None, None] == 0
    contenders = names.take_along_dim(columns[..., None, None], dim=1).masked_fill(is_padding, -1)
    labels = snap_to_edges(contenders, eighth, half, 1, 2e-3).max(dim=1).indices + 1
    return (
        food.clamp_(0, 1).mul_(100).round_().byte(),
        labels.byte(),
        columns,
        names.permute(0, 2, 3, 1),
    )


def _grouped(maps: _Maps, numbers: Sequence[int], threshold: float) -> Prediction:
    is_food, small = maps.food > 100 * threshold, maps.labels.shape
    # Any food in a small pixel counts, so that the outline is that of the full size.
    near_food = resized(is_food.view(np.uint8) * 255, *small) > 0
    items, item_map, sureness = [], np.zeros(small, np.uint8), np.zeros(small, np.float32)
    for label, mask in item_masks(maps.labels * near_food) if maps.names.any() else ():
        odds, look = mean_over(mask, maps.names), mean_over(mask, maps.looks)
        items.append(
            named_item(odds.tolist(), int(maps.columns[label - 1]), [*numbers, UNIDENTIFIED], look)
        )
        leading = maps.names[..., numbers.index(items[-1].candidates[0][0])]
        np.copyto(item_map, len(items), where=mask)
        np.copyto(sureness, cv2.resize(leading, small[::-1]), where=mask)
    size = maps.food.shape[::-1]
    enlarged = partial(cv2.resize, dsize=size, interpolation=cv2.INTER_NEAREST)
    whole = enlarged(item_map) * is_food
    confidence = np.where(
        whole > 0, (enlarged(sureness) * maps.food + 0.5).astype(np.uint8), 100 - maps.food
    )
    return Prediction(tuple(items), whole, confidence)


def _spread_outwards(names: Tensor) -> Tensor:
    """Give the patches beside food their neighbours' names, since outlines are finer."""
    around = F.avg_pool2d(names, 3, stride=1, padding=1)
    around = around / around.sum(dim=1, keepdim=True).clamp(min=1e-9)
    return torch.where(names.sum(dim=1, keepdim=True) > 0.5, names, around)
