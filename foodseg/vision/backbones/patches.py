"""What the vision transformers share: loading, and cutting photos into batches of patches."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor

from foodseg.errors import FoodsegError

# Each tower is loaded without the other's weights, which transformers would report at length.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_frozen(model_class: Any, folder: Path, **options: Any) -> Any:
    unusable = FoodsegError(f"The model in {folder} is damaged or another one; fetch it again.")
    try:
        model, report = model_class.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, output_loading_info=True, **options
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise unusable from error
    if report["missing_keys"]:  # transformers would fill them with noise
        raise unusable
    return model.eval().requires_grad_(False)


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


def resized(picture: np.ndarray, height: int, width: int) -> np.ndarray:
    shrinking = height * width < picture.shape[0] * picture.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(picture, (width, height), interpolation=method)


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
    by_grid = defaultdict(list)
    for index, photo in enumerate(photos):
        by_grid[patch_grid(photo.shape[0], photo.shape[1], patches)].append(index)
    encoded: dict[int, Tensor] = {}
    for (rows, columns), indices in by_grid.items():
        batch = np.stack(
            [resized(photos[i], rows * patch_size, columns * patch_size) for i in indices]
        )
        tokens = encode(torch.from_numpy(batch).to(device).permute(0, 3, 1, 2) / 255)
        encoded.update(zip(indices, tokens.unflatten(1, (rows, columns)), strict=True))
    return [encoded[index] for index in range(len(photos))]
