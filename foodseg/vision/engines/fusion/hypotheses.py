"""Several Normalized Cuts of one photo, whose segments vote on each patch."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.dino import LAYER_WIDTH
from foodseg.vision.regions import components
from foodseg.vision.spectral import feature_affinity, normalized_cuts

SCENE_COUNTS = (10, 18, 30)
HEAP_COUNTS = (2, 4, 6, 10)
_MIN_SEGMENT = 8  # patches, on average; fewer are too small to name


@dataclass(frozen=True)
class Hypotheses:
    """The segments of every cut. Each cut covers the same patches once."""

    masks: Tensor  # (S, rows, columns), 0 or 1

    @classmethod
    def of_scene(cls, features: Tensor) -> "Hypotheses":
        everywhere = torch.ones_like(features[..., 0], dtype=torch.bool)
        return cls(_segments(features, everywhere, SCENE_COUNTS, 0.12, 50))

    @classmethod
    def of_food(
        cls, features: Tensor, food: Tensor, counts: Sequence[int] = HEAP_COUNTS
    ) -> "Hypotheses":
        """Cut each heap in the boolean (rows, columns) `food`, which is not empty, on its own."""
        heaps = (torch.from_numpy(heap).to(food.device) for heap in components(food.cpu().numpy()))
        return cls(torch.cat([_segments(features, heap, counts, 0.2, 15) for heap in heaps]))

    @property
    def sizes(self) -> Tensor:
        return self.masks.sum(dim=(1, 2))

    def pool(self, values: Tensor, weights: Tensor) -> Tensor:
        """(rows, columns, K) values to their (S, K) weighted means over each segment."""
        shares = (self.masks * weights).flatten(1)
        return shares @ values.flatten(0, 1) / shares.sum(dim=1, keepdim=True)

    def vote(self, opinions: Tensor, confidences: Tensor | None = None) -> Tensor:
        """(S, K) opinions to their (rows, columns, K) mean at each patch; 0 where none is cut."""
        say = self.masks if confidences is None else self.masks * confidences[:, None, None]
        return torch.einsum("shw,sk->hwk", say / say.sum(dim=0).clamp(min=1e-9), opinions)


def _segments(
    features: Tensor, keep: Tensor, counts: Sequence[int], feature_scale: float, reach: float
) -> Tensor:
    last_layer = features[keep][:, -LAYER_WIDTH:]
    affinity = feature_affinity(last_layer, keep.nonzero().float(), feature_scale, reach)
    most = max(len(last_layer) // _MIN_SEGMENT, 1)
    cuts = normalized_cuts(affinity, [min(count, most) for count in counts])
    members = torch.cat([F.one_hot(labels).T for labels in cuts]).float()
    masks = members.new_zeros(len(members), *keep.shape)
    masks[:, keep] = members
    return masks
