"""SigLIP 2: regions of photos and sentences as unit vectors in one space."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoTokenizer, SiglipTextModel, SiglipVisionModel

from foodseg.vision.backbones.loading import load_frozen
from foodseg.vision.backbones.patches import map_patches
from foodseg.vision.hardware import Hardware

PATCHES = 196  # as in its training; it names food far worse from 100
_SENTENCE_TOKENS = 64  # as in its training; the padding is part of the input


class SiglipImages:
    """The costly `tokens` runs once a picture; the cheap `regions` then pools any part of it."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._hardware = hardware
        self._model = load_frozen(SiglipVisionModel, folder).to(hardware.device)
        self._model.use_head = False
        hardware.speed_up(self._model.encoder)

    def tokens(self, pictures: Sequence[np.ndarray]) -> list[Tensor]:
        """For each (H, W, 3) uint8 RGB picture, (rows, columns, C)."""
        patch_size = self._model.config.patch_size
        return map_patches(self._encode, pictures, PATCHES, patch_size, self._hardware.device)

    def regions(self, tokens: Tensor, masks: Tensor) -> Tensor:
        """Run the model's attention pooling over each region alone.

        Args:
            tokens: (rows, columns, C) of one picture.
            masks: (R, h, w) in 0..1, covering that picture at any resolution.

        Returns:
            (R, C) unit vectors.
        """
        head, patches = self._model.head, tokens.flatten(0, 1)[None]
        cover = F.adaptive_avg_pool2d(masks.to(tokens), (tokens.shape[0], tokens.shape[1]))
        cover = cover.flatten(1)
        outside = cover < 0.4 * cover.amax(dim=1, keepdim=True)
        probes = head.probe.expand(1, len(masks), -1)
        pooled = head.attention(probes, patches, patches, attn_mask=outside, need_weights=False)[0]
        return F.normalize(pooled + head.mlp(head.layernorm(pooled)), dim=2)[0]

    def _encode(self, pixels: Tensor) -> Tensor:
        with self._hardware.autocast():
            output = self._model(pixels * 2 - 1, interpolate_pos_encoding=True)
        return output.last_hidden_state.float()


class SiglipSentences:
    """Runs in float32 on the CPU, so that cached vectors do not depend on the hardware."""

    def __init__(self, folder: Path) -> None:
        self._model = load_frozen(SiglipTextModel, folder)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)

    def vectors(self, sentences: Sequence[str]) -> Tensor:
        """(len(sentences), C) unit vectors."""
        tokens = self._tokenizer(
            [sentence.lower() for sentence in sentences],
            padding="max_length",
            max_length=_SENTENCE_TOKENS,
            truncation=True,
            return_tensors="pt",
        )
        return F.normalize(self._model(tokens["input_ids"]).pooler_output, dim=1)
