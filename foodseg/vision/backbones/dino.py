"""DINOv2: a description of each patch of a photo."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.patches import map_patches, standardised
from foodseg.vision.backbones.transformer import (
    Block,
    Weights,
    joined,
    normalised,
    positions_for,
    reading_weights,
    scaled,
)
from foodseg.vision.hardware import Hardware

PATCHES = 588  # 392×294 pixels for a 4:3 photo
LAYERS = (3, 6, 9, 12)
LAYER_WIDTH = 384
WIDTH = LAYER_WIDTH * len(LAYERS)
_PATCH_SIDE = 14
EARLY_WIDTH = 2 * LAYER_WIDTH  # of the layers that every patch passes
_STAND_INS = 36
# From (rows, columns, EARLY_WIDTH) features, which (rows, columns) patches matter.
Focus = Callable[[Tensor], Tensor]


class Dino:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self.device = hardware.device
        with reading_weights(folder, "", self.device) as weights:
            self._embedding = weights.affine("embeddings.patch_embeddings.projection")
            positions = weights["embeddings.position_embeddings"][0]
            self._first = weights["embeddings.cls_token"] + positions[0]
            self._positions = lru_cache(8)(partial(positions_for, positions[1:]))
            self._blocks = [
                _block(weights.within(f"encoder.layer.{n}"), hardware) for n in range(LAYERS[-1])
            ]
            self._norm = weights.affine("layernorm")

    def features(
        self, photos: Sequence[np.ndarray], focus: Focus | None = None, patches: int = PATCHES
    ) -> list[Tensor]:
        """For each (H, W, 3) uint8 RGB photo, (rows, columns, WIDTH) float32, last layer last.

        With `focus`, a few of the other patches stand in for the rest in the later layers.
        """
        return map_patches(partial(self._encode, focus), photos, patches, _PATCH_SIDE, self.device)

    def _encode(self, focus: Focus | None, pixels: Tensor) -> Tensor:
        patches = F.conv2d(standardised(pixels), *self._embedding, stride=_PATCH_SIDE)
        grid = patches.shape[2:]
        tokens = patches.flatten(2).mT + self._positions(*grid)
        tokens = torch.cat([self._first.expand(len(tokens), -1, -1), tokens], dim=1)
        tokens, early = self._through(tokens, 0, LAYERS[1])
        if focus is None:
            late = self._through(tokens, LAYERS[1], LAYERS[-1])[1]
        else:
            wanted = map(focus, early[:, 1:].unflatten(1, grid))
            late = torch.stack(list(map(self._thinned, tokens, wanted)))
        return torch.cat([early, late], dim=2)[:, 1:]

    def _thinned(self, tokens: Tensor, wanted: Tensor) -> Tensor:
        """Each stand-in counts as often as patches are most like it (Bolya et al., 2023)."""
        others = (~wanted.flatten()).nonzero()[:, 0] + 1
        stands_for = torch.arange(len(tokens), device=self.device)
        if len(others):
            chosen = others[:: len(others) // _STAND_INS + 1]
            looks = F.normalize(normalised(tokens, self._norm), dim=1)
            stands_for[others] = chosen[(looks[others] @ looks[chosen].T).argmax(dim=1)]
        kept, place, sizes = stands_for.unique(return_inverse=True, return_counts=True)
        say = sizes.log()[None, None, None]
        return self._through(tokens[kept][None], LAYERS[1], LAYERS[-1], say)[1][0, place]

    def _through(
        self, tokens: Tensor, start: int, stop: int, say: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The tokens after those layers, and the features on the way."""
        layers = []
        for number, block in enumerate(self._blocks[start:stop], start=start + 1):
            tokens = block(tokens, say)
            if number in LAYERS:
                layers.append(normalised(tokens, self._norm))
        return tokens, torch.cat(layers, dim=2)


def _block(weights: Weights, hardware: Hardware) -> Block:
    linears = (
        joined(
            *(weights.affine(f"attention.attention.{part}") for part in ("query", "key", "value"))
        ),
        scaled(weights.affine("attention.output.dense"), weights["layer_scale1.lambda1"]),
        weights.affine("mlp.fc1"),
        scaled(weights.affine("mlp.fc2"), weights["layer_scale2.lambda1"]),
    )
    return Block(hardware, (weights.affine("norm1"), weights.affine("norm2")), linears, "none")
