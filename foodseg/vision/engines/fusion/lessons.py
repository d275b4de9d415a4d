"""Labelled photos as features and targets, kept on disk so that memory does not grow with them."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.formats.masks import decode_mask, encode_mask
from foodseg.formats.output_folders import write_whole
from foodseg.progress import Progress, tracked
from foodseg.vision.backbones.dino import Dino
from foodseg.vision.engines.fusion.outlines import CELLS, Lesson
from foodseg.vision.prediction import Example

VIEWS = 2  # each photo as it is, and turned by 180°
_SAMPLES = 3  # mask samples along a cell's side


class Lessons:
    """Lesson `n` is view `n % VIEWS` of example `n // VIEWS`."""

    def __init__(
        self, examples: Sequence[Example], dino: Dino, cache: Path, progress: Progress
    ) -> None:
        self._device = dino.device
        self._files = [cache / f"{example.key}.npy" for example in examples]
        self._masks = []  # compressed; a few kilobytes each
        cache.mkdir(parents=True, exist_ok=True)
        for example, file in zip(
            tracked(examples, "Studying photos", progress), self._files, strict=True
        ):
            if not file.exists():
                photo = example.photo()
                views = torch.stack(dino.features([photo, cv2.flip(photo, -1)]))
                buffer = io.BytesIO()
                np.save(buffer, views.half().cpu().numpy())
                write_whole(file, buffer.getvalue())
            _, rows, columns, _ = np.load(file, mmap_mode="r").shape
            size = columns * CELLS * _SAMPLES, rows * CELLS * _SAMPLES
            mask = cv2.resize(example.mask(), size, interpolation=cv2.INTER_NEAREST_EXACT)
            self._masks.append(encode_mask(mask))

    def __len__(self) -> int:
        return len(self._files) * VIEWS

    def outline(self, index: int) -> Lesson:
        features, mask = self._load(index)
        return features, F.avg_pool2d((mask > 0).float()[None], _SAMPLES)[0]

    def patches(self, index: int) -> dict[int, Tensor]:
        """For each id in the mask, the (N, C) features of the patches that it mostly fills."""
        features, mask = self._load(index)
        found = {}
        for number in mask.unique().tolist():
            share = F.avg_pool2d((mask == number).float()[None], CELLS * _SAMPLES)[0]
            found[number] = features[share >= 0.6 * share.max()]
        return found

    def _load(self, index: int) -> tuple[Tensor, Tensor]:
        example, view = divmod(index, VIEWS)
        features = np.load(self._files[example], mmap_mode="c")[view]
        mask = torch.from_numpy(decode_mask(self._masks[example]).astype(np.int32))
        mask = mask.flip(0, 1) if view else mask
        return torch.from_numpy(features).to(self._device).float(), mask.to(self._device)
