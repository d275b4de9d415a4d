"""Outline cups, cartons and packets, for which there is only the evidence of text."""

import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.engines.fusion.belief import widened

_MAYBE, _SURELY_NOT = 1.0, 0.3  # log-odds
_LIKE_THE_TABLE = 0.72  # cosine
_NEAREST = 5


def containers(evidence: Tensor, features: Tensor) -> Tensor:
    """(rows, columns), boolean, from such log-odds and the photo's DINOv2 features.

    The evidence spills onto the table around a container and along the rims of bowls.
    """
    found = ~widened(~widened(evidence > _MAYBE))
    elsewhere = (evidence < _SURELY_NOT) & ~found
    if found.any() and elsewhere.sum() >= _NEAREST:
        looks = F.normalize(features[..., -LAYER_WIDTH:], dim=2)
        likeness = (looks @ looks[elsewhere].T).topk(_NEAREST, dim=2).values.mean(dim=2)
        found &= likeness < _LIKE_THE_TABLE
    solid = F.avg_pool2d(found[None].float(), 3, stride=1, padding=1)[0] > 0.7
    return torch.logical_and(found, widened(solid))
