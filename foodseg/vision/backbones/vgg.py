"""VGG-16's 13 convolutional layers, without the pooling after the last."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from foodseg.vision.backbones.patches import map_patches, standardised
from foodseg.vision.hardware import Hardware
from foodseg.vision.weights import damaged

CELLS = 196  # as of a 224×224 picture, but in the photo's own shape
WIDTH = 512
_STRIDE = 16
_BLOCKS = (64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512)


class Vgg(nn.Module):
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        super().__init__()
        self._hardware = hardware
        layers: list[nn.Module] = []
        inputs = 3
        for block in _BLOCKS:
            for outputs in block:
                layers += [nn.Conv2d(inputs, outputs, 3, padding=1, device="meta"), nn.ReLU(True)]
                inputs = outputs
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers[:-1])
        try:
            with safe_open(folder / "model.safetensors", "pt") as file:
                weights = {name: file.get_tensor(name) for name in self.state_dict()}
            self.load_state_dict(weights, assign=True)
        except (OSError, RuntimeError, SafetensorError) as error:
            raise damaged(folder) from error
        self.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.requires_grad_(False)

    def forward(self, photos: Sequence[np.ndarray]) -> list[Tensor]:
        """For each (H, W, 3) uint8 RGB photo, (rows, columns, WIDTH) float32."""
        return map_patches(self._encode, photos, CELLS, _STRIDE, self._hardware.device)

    def _encode(self, pixels: Tensor) -> Tensor:
        with self._hardware.autocast():
            return self.features(standardised(pixels)).float().flatten(2).mT
