"""Section 2: the layers after VGG-16's, and the class activation maps that they give."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional as F

from foodseg.vision.backbones import vgg

_CHANNELS = 1024
_SIDE = 14  # of the feature map of a 224×224 picture


@dataclass(frozen=True)
class Gmap:
    """Global max-average pooling (equation 1): the mean of the maxima of sliding windows.

    With a side and stride of 1 it is average pooling; with the map's own side, max pooling.
    """

    alpha: int  # a window's side
    beta: int  # its stride
    adaptive: bool = True  # both are meant for a 14×14 map, and grow or shrink with the real one

    def __call__(self, maps: Tensor) -> Tensor:
        """(C, rows, columns) to (C,)."""
        sides = maps.shape[1:]
        window = [min(self._scaled(self.alpha, side), side) for side in sides]
        stride = [self._scaled(self.beta, side) for side in sides]
        return F.max_pool2d(maps[None], window, stride).mean(dim=(0, 2, 3))

    def _scaled(self, length: int, side: int) -> int:
        return max(round(length * side / _SIDE), 1) if self.adaptive and length > 1 else length


# The rows of the paper's Table 1.
POOLINGS = {
    "GMP": Gmap(_SIDE, 1),
    "GAP": Gmap(1, 1),
    "GMAP-2-2": Gmap(2, 2),
    "GMAP-3-3": Gmap(3, 3),
    "GMAP-4-2": Gmap(4, 2),
}
BEST_POOLING = POOLINGS["GMAP-4-2"]


class Head(nn.Module):
    """Each method takes one photo's (rows, columns, vgg.WIDTH) features."""

    def __init__(self, classes: int, pooling: Gmap) -> None:
        super().__init__()
        self.pooling = pooling
        self.added = nn.Linear(vgg.WIDTH, _CHANNELS)  # a 1×1 convolution
        self.classify = nn.Linear(_CHANNELS, classes)

    def forward(self, features: Tensor) -> Tensor:
        """(classes,) logits."""
        pooled = self.pooling(self._activations(features).permute(2, 0, 1))
        return self.classify(F.dropout(pooled, 0.5, self.training))

    def activation_maps(self, features: Tensor) -> Tensor:
        """(classes, rows, columns): the feature maps, weighted as for each class."""
        return (self._activations(features) @ self.classify.weight.T).permute(2, 0, 1)

    def _activations(self, features: Tensor) -> Tensor:
        # The root keeps VGG-16's few huge responses from drowning the others.
        return self.added((features + 1e-2).sqrt() - 0.1).relu()
