"""Labelled photos as features and targets, kept on disk so that memory does not grow with them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.formats.masks import decode_mask, encode_mask
from foodseg.progress import Progress, tracked
from foodseg.vision.backbones.dino import EARLY_WIDTH, Dino
from foodseg.vision.engines.fusion.appearance import PatchSums
from foodseg.vision.engines.fusion.belief import FOOD_PATCH, food_share, widened
from foodseg.vision.engines.fusion.from_lists import Namer, guess_labels
from foodseg.vision.engines.fusion.outlines import CELLS, Lesson, shipped_outliner
from foodseg.vision.exposure import brightened
from foodseg.vision.feature_cache import studied
from foodseg.vision.prediction import Example

VIEWS = 2  # each photo as it is, and turned by 180°
_SAMPLES = 3  # mask samples along a cell's side


class Lessons:
    """Lesson `n` is view `n % VIEWS` of example `n // VIEWS`. Those with true masks come first."""

    def __init__(
        self, examples: Sequence[Example], dino: Dino, namer: Namer, cache: Path, progress: Progress
    ) -> None:
        def study(photo: np.ndarray) -> np.ndarray:
            photo = brightened(photo)
            return torch.stack(dino.features([photo, cv2.flip(photo, -1)])).half().cpu().numpy()

        masked, listed = ([e for e in examples if bool(e.mask) == has] for has in (True, False))
        self._device, self.outlined = dino.device, len(masked) * VIEWS
        self._shipped = shipped_outliner(self._device)
        self._files = studied(masked + listed, study, cache, progress)
        self._masks: list[bytes] = []  # compressed; a few kilobytes each
        self._remembered_food = lru_cache(512)(self._food)  # 40 kilobytes each
        for example in tracked(masked, "Reading masks", progress):
            assert example.mask
            self._add_mask(example.mask())
        for labels in self._guessed(listed, namer, progress) if listed else ():
            self._add_mask(labels.astype(np.uint16))

    def __len__(self) -> int:
        return len(self._files) * VIEWS

    def outline(self, index: int) -> Lesson:
        return self._features(index), self._remembered_food(index)

    def own_outline(self, index: int) -> Lesson:
        """The shipped outliner's verdicts, made certain, so that it doubts such food less."""
        features = self._features(index)
        return features, (self._shipped(features) > 0).float()

    def surroundings(self, index: int) -> Lesson:
        """For each patch, whether it is on or beside food."""
        near = widened(food_share(self._remembered_food(index)) > FOOD_PATCH)
        return self._features(index, EARLY_WIDTH), near.float()

    def patches(self, index: int) -> dict[int, Tensor]:
        """For each id in the mask, the (N, C) features of the patches that it mostly fills."""
        features, mask = self._features(index), self._mask(index)
        found = {}
        for number in mask.unique().tolist():
            share = F.avg_pool2d((mask == number).float()[None], CELLS * _SAMPLES)[0]
            found[number] = features[share >= 0.6 * share.max()]
        return found

    def _guessed(
        self, listed: Sequence[Example], namer: Namer, progress: Progress
    ) -> list[np.ndarray]:
        known = PatchSums()
        for index in range(0, self.outlined, VIEWS):
            for number, patches in self.patches(index).items():
                known.add(number, patches)

        def features_of(index: int) -> Tensor:
            return self._features(self.outlined + index * VIEWS)

        return guess_labels(listed, features_of, self._shipped, namer, known, progress)

    def _add_mask(self, mask: np.ndarray) -> None:
        _, rows, columns, _ = np.load(self._files[len(self._masks)], mmap_mode="r").shape
        size = columns * CELLS * _SAMPLES, rows * CELLS * _SAMPLES
        self._masks.append(
            encode_mask(cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT))
        )

    def _features(self, index: int, width: int | None = None) -> Tensor:
        features = np.load(self._files[index // VIEWS], mmap_mode="c")[index % VIEWS, ..., :width]
        return torch.from_numpy(features).to(self._device).float()

    def _mask(self, index: int) -> Tensor:
        mask = torch.from_numpy(decode_mask(self._masks[index // VIEWS]).astype(np.int32))
        return (mask.flip(0, 1) if index % VIEWS else mask).to(self._device)

    def _food(self, index: int) -> Tensor:
        return F.avg_pool2d((self._mask(index) > 0).float()[None], _SAMPLES)[0]
