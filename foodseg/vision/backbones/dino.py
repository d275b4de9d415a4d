"""DINOv2: a description of each patch of a photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import Dinov2Model

from foodseg.vision.backbones.loading import load_frozen
from foodseg.vision.backbones.patches import map_patches, standardised
from foodseg.vision.hardware import Hardware

PATCHES = 588  # 392×294 pixels for a 4:3 photo
LAYERS = (3, 6, 9, 12)
LAYER_WIDTH = 384
WIDTH = LAYER_WIDTH * len(LAYERS)


class Dino:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._hardware = hardware
        self.device = hardware.device
        self._model = load_frozen(Dinov2Model, folder).to(hardware.device)
        hardware.speed_up(self._model.encoder)

    def features(self, photos: Sequence[np.ndarray]) -> list[Tensor]:
        """For each (H, W, 3) uint8 RGB photo, (rows, columns, WIDTH) float32, last layer last."""
        patch_size = self._model.config.patch_size
        return map_patches(self._encode, photos, PATCHES, patch_size, self.device)

    def _encode(self, pixels: Tensor) -> Tensor:
        with self._hardware.autocast():
            output = self._model(standardised(pixels), output_hidden_states=True)
        layers = [self._model.layernorm(output.hidden_states[n][:, 1:].float()) for n in LAYERS]
        return torch.cat(layers, dim=2)
