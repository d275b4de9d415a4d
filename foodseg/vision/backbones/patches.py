"""Cut photos into batches of patches, for any network."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from foodseg.vision.batches import as_pixels, by_kind


def standardised(pixels: Tensor) -> Tensor:
    """(B, 3, H, W) RGB in 0..1, scaled by ImageNet's mean and spread."""
    mean, spread = pixels.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[
        ..., None, None
    ]
    return (pixels - mean) / spread


def patch_grid(height: int, width: int, patches: int) -> tuple[int, int]:
    """Rows and columns that keep a picture's shape in about that many patches."""
    rows = min(max(round(math.sqrt(patches * height / width)), 2), patches // 2)
    return rows, min(max(round(math.sqrt(patches * width / height)), 2), patches // 2)


def map_patches(
    encode: Callable[[Tensor], Tensor],
    photos: Sequence[np.ndarray],
    patches: int,
    patch_size: int,
    device: torch.device,
) -> list[Tensor]:
    """Run `encode` once for each group of photos of one shape.

    Args:
        encode: (B, 3, H, W) RGB in 0..1 to (B, patches, C).
        photos: each (H, W, 3) uint8 RGB.

    Returns:
        For each photo, (rows, columns, C).
    """

    def grid_of(photo: np.ndarray) -> tuple[int, int]:
        return patch_grid(photo.shape[0], photo.shape[1], patches)

    def encoded(alike: list[np.ndarray]) -> Iterable[Tensor]:
        rows, columns = grid_of(alike[0])
        tokens = encode(as_pixels(alike, rows * patch_size, columns * patch_size, device))
        return tokens.unflatten(1, (rows, columns))

    return by_kind(photos, grid_of, encoded)
