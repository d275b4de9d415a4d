"""SigLIP 2: regions of photos as unit vectors, in the space of its sentences."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.patches import map_patches
from foodseg.vision.backbones.transformer import (
    HEAD_WIDTH,
    Block,
    Weights,
    joined,
    normalised,
    positions_for,
    reading_weights,
)
from foodseg.vision.hardware import Hardware

PATCHES = 196  # as in its training; it names food far worse from 100
_PATCH_SIDE, _LAYERS = 16, 12


class SiglipImages:
    """The costly `tokens` runs once a picture; the cheap `regions` then pools any part of it."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._device = hardware.device
        with reading_weights(folder, "vision_model.", hardware.device) as weights:
            self._embedding = weights.affine("embeddings.patch_embedding")
            positions = weights["embeddings.position_embedding.weight"]
            self._positions = lru_cache(32)(partial(positions_for, positions))
            self._blocks = blocks_of(weights, hardware)
            self._norm = weights.affine("post_layernorm")
            head = weights.within("head")
            weight, bias = head["attention.in_proj_weight"], head["attention.in_proj_bias"]
            width = weight.shape[1]
            self._query = F.linear(head["probe"], weight[:width], bias[:width]).view(
                -1, 1, HEAD_WIDTH
            )
            self._keys_and_values = weight[width:], bias[width:]
            self._head = [
                head.affine(n) for n in ("attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2")
            ]

    def tokens(self, pictures: Sequence[np.ndarray]) -> list[Tensor]:
        """For each (H, W, 3) uint8 RGB picture, (rows, columns, C): what the pooling head reads."""
        return map_patches(self._encode, pictures, PATCHES, _PATCH_SIDE, self._device)

    def regions(self, tokens: Tensor, masks: Tensor) -> Tensor:
        """Run the model's attention pooling over each region alone.

        Args:
            tokens: (rows, columns, C) of one picture.
            masks: (R, h, w) in 0..1, covering that picture at any resolution.

        Returns:
            (R, C) unit vectors.
        """
        cover = F.adaptive_avg_pool2d(masks.to(tokens), (tokens.shape[0], tokens.shape[1]))
        cover = cover.flatten(1)
        inside = cover >= 0.4 * cover.amax(dim=1, keepdim=True)
        keys, values = tokens.flatten(0, 1).unflatten(1, (2, -1, HEAD_WIDTH)).permute(1, 2, 0, 3)
        heard = F.scaled_dot_product_attention(
            self._query.expand(-1, len(masks), -1), keys, values, inside
        )
        output, norm, up, down = self._head
        pooled = F.linear(heard.transpose(0, 1).flatten(1), *output)
        hidden = F.gelu(F.linear(normalised(pooled, norm), *up), approximate="tanh")
        return F.normalize(pooled + F.linear(hidden, *down), dim=1)

    def _encode(self, pixels: Tensor) -> Tensor:
        patches = F.conv2d(pixels * 2 - 1, *self._embedding, stride=_PATCH_SIDE)
        tokens = patches.flatten(2).mT + self._positions(*patches.shape[2:])
        for block in self._blocks:
            tokens = block(tokens)
        return F.linear(normalised(tokens, self._norm), *self._keys_and_values)


def blocks_of(weights: Weights, hardware: Hardware) -> list[Block]:
    """Its models of images and of text have the same layers."""
    return [_block(weights.within(f"encoder.layers.{n}"), hardware) for n in range(_LAYERS)]


def _block(weights: Weights, hardware: Hardware) -> Block:
    linears = (
        joined(*(weights.affine(f"self_attn.{part}_proj") for part in "qkv")),
        *map(weights.affine, ("self_attn.out_proj", "mlp.fc1", "mlp.fc2")),
    )
    return Block(
        hardware, (weights.affine("layer_norm1"), weights.affine("layer_norm2")), linears, "tanh"
    )
