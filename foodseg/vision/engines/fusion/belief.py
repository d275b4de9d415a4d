"""What the engine believes of each patch, and the items that follow from that."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.formats.photos import reduced_size
from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.backbones.patches import resized
from foodseg.vision.edges import snap_to_edges, upsample
from foodseg.vision.engines.fusion.outlines import CELLS
from foodseg.vision.prediction import TOP, UNIDENTIFIED, Item, Prediction
from foodseg.vision.regions import components, spread

MAP_SIDE = 640
FOOD_PATCH = 0.25  # a patch with this share of food gets a name
MIN_ITEM = 0.0008  # of the photo
MIN_SHARE_OF_HEAP = 0.04
MAX_ITEMS = 60
_ITEM_GAP = 0.05  # of the longer side; nearer pieces of one food are one item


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
    belief: Belief, photo: np.ndarray, features: Tensor, numbers: Sequence[int]
) -> Prediction:
    """Draw a belief's items at working size. `numbers` are those of its listed foods."""
    width, height = reduced_size((photo.shape[1], photo.shape[0]), MAP_SIDE)
    guide = torch.from_numpy(resized(photo, height, width)).to(belief.food.device)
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
        labels = ((best + 1) * (food > 0.5)).to(torch.uint8).cpu().numpy()
        for label, mask in _item_masks(labels):
            column = int(winners[label - 1])
            cover = resized(mask.astype(np.float32), *named.shape)
            weights = torch.from_numpy(cover).to(names) * named
            odds = (names * weights).sum(dim=(1, 2)) / weights.sum().clamp(min=1e-9)
            look = weights.flatten() @ features[..., -LAYER_WIDTH:].flatten(0, 1)
            items.append(_item(odds, column, numbers, look / weights.sum().clamp(min=1e-9)))
            item_map[mask] = len(items)
            leading = numbers.index(items[-1].candidates[0][0])
            sureness = upsample(names[leading][None], height, width)[0] * food
            confidence = torch.where(torch.from_numpy(mask).to(food.device), sureness, confidence)
    per_cent = (confidence * 100).round().to(torch.uint8).cpu().numpy()
    return Prediction(tuple(items), item_map, per_cent)


def _item(odds: Tensor, column: int, numbers: Sequence[int], look: Tensor) -> Item:
    """An item's label and candidates. Edge pixels never make it disagree with its own map."""
    listed = odds[:-1].tolist()
    order = sorted(range(len(numbers)), key=lambda i: (i != column, -listed[i]))[:TOP]
    ceiling = listed[order[0]]
    candidates = tuple((numbers[i], min(listed[i], ceiling, 1.0)) for i in order)
    food = numbers[column] if column < len(numbers) else UNIDENTIFIED
    return Item(food, candidates, look.cpu().numpy())


def _spread_outwards(names: Tensor) -> Tensor:
    """Give the patches beside food their neighbours' names, since outlines are finer."""
    around = F.avg_pool2d(names, 3, stride=1, padding=1)
    around = around / around.sum(dim=0).clamp(min=1e-9)
    return torch.where(names.sum(dim=0) > 0.5, names, around)


def _item_masks(labels: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Group the pieces of each label into items, largest first, leaving out specks."""
    labels = _without_slivers(labels)
    gap = np.ones((int(_ITEM_GAP * max(labels.shape)) | 1,) * 2, np.uint8)
    found = []
    for label in range(1, int(labels.max()) + 1):
        pieces = labels == label
        for reach in components(cv2.dilate(pieces.view(np.uint8), gap)):
            mask = pieces & reach
            if (area := np.count_nonzero(mask)) >= MIN_ITEM * labels.size:
                found.append((area, label, mask))
    found.sort(key=lambda entry: -entry[0])
    return [(label, mask) for _, label, mask in found[:MAX_ITEMS]]


def _without_slivers(labels: np.ndarray) -> np.ndarray:
    """Hand each label that is a trifle of its heap of food to the nearest that is not."""
    count, heaps = cv2.connectedComponents((labels > 0).view(np.uint8))
    kinds = int(labels.max()) + 1
    pairs = heaps * kinds + labels
    areas = np.bincount(pairs.ravel(), minlength=count * kinds).reshape(count, kinds)
    # In a large heap, a side dish may be a small share and still be real.
    limit = np.minimum(
        MIN_SHARE_OF_HEAP * areas.sum(axis=1, keepdims=True), 5 * MIN_ITEM * labels.size
    )
    slivers = (areas < limit).ravel()[pairs]
    if not slivers.any():
        return labels
    return np.where(slivers & (labels > 0), spread(labels * ~slivers), labels)
