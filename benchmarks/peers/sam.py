"""SAM 2 on a grid of points, with SigLIP 2 naming each mask: the usual way without training."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from transformers import Sam2Model

from foodseg.progress import silent
from foodseg.vision.backbones.loading import load_frozen
from foodseg.vision.backbones.patches import standardised
from foodseg.vision.backbones.siglip import SiglipImages
from foodseg.vision.engines.fusion.vocabulary import Vocabulary
from foodseg.vision.hardware import Hardware
from foodseg.vision.prediction import Food
from foodseg.vision.regions import bounding_box, resized
from foodseg.vision.weights import SAM, SIGLIP, weights_folder

_SIDE, _GRID, _AT_ONCE = 1024, 16, 16
_QUALITY, _STABILITY, _SAME = 0.7, 0.85, 0.7
_SMALLEST, _LARGEST = 0.001, 0.5  # of the photo


class SamWithText:
    """It shares foodseg's fast SigLIP, and its phrases for what is and is not food."""

    def __init__(self, foods: Sequence[Food], hardware: Hardware) -> None:
        self._hardware, self._numbers = hardware, [food.number for food in foods]
        self._sam = load_frozen(Sam2Model, weights_folder(SAM)).to(hardware.device)
        self._siglip = SiglipImages(weights_folder(SIGLIP), hardware)
        self._vocabulary = Vocabulary([food.phrase for food in foods], hardware.device, silent)

    def proposals(self, photo: np.ndarray) -> list[tuple[np.ndarray, int, float]]:
        """Largest first, each mask with its likeliest food and the log-odds that it is food."""
        masks = [cv2.resize(each, photo.shape[1::-1]) > 0 for each in self._masks(photo)]
        found = []
        for mask in sorted(masks, key=lambda mask: -mask.sum()):
            top, left, bottom, right = bounding_box(mask)
            alone = np.where(mask[..., None], photo, 255)[top:bottom, left:right].astype(np.uint8)
            (tokens,) = self._siglip.tokens([resized(alone, 224, 224)])
            vector = self._siglip.regions(tokens, torch.ones(1, *tokens.shape[:2]))
            food = self._numbers[int(self._vocabulary.logits(vector)[0, :-1].argmax())]
            found.append((mask, food, float(self._vocabulary.food_evidence(vector))))
        return found

    def _masks(self, photo: np.ndarray) -> list[np.ndarray]:
        """Logits of the good and stable ones, without repeats."""
        pixels = torch.from_numpy(resized(photo, _SIDE, _SIDE)).to(self._hardware.device)
        steps = (torch.arange(_GRID, device=pixels.device) + 0.5) * _SIDE / _GRID
        good: list[tuple[float, Tensor]] = []
        with self._hardware.autocast():
            embeddings = self._sam.get_image_embeddings(
                standardised(pixels.permute(2, 0, 1)[None] / 255)
            )
            for points in torch.cartesian_prod(steps, steps).split(_AT_ONCE):
                output = self._sam(image_embeddings=embeddings, input_points=points[None, :, None])
                for score, logits in zip(
                    output.iou_scores.flatten(), output.pred_masks.flatten(0, 2), strict=True
                ):
                    is_stable = (logits > 1).sum() > _STABILITY * (logits > -1).sum()
                    if (
                        score > _QUALITY
                        and is_stable
                        and _SMALLEST < (logits > 0).float().mean() < _LARGEST
                    ):
                        good.append((float(score), logits.float().cpu()))
        kept: list[Tensor] = []
        for _, logits in sorted(good, key=lambda each: -each[0]):
            if all(_overlap(logits > 0, other > 0) < _SAME for other in kept):
                kept.append(logits)
        return [each.numpy() for each in kept]


def painted(
    proposals: Sequence[tuple[np.ndarray, int, float]], shape: tuple[int, ...], least: float
) -> np.ndarray:
    """Class ids. Smaller masks lie on top; those with less evidence than `least` are left out."""
    labels = np.zeros(shape, np.uint8)
    for mask, food, evidence in proposals:
        if evidence > least:
            labels[mask] = food
    return labels


def _overlap(one: Tensor, other: Tensor) -> float:
    return float((one & other).sum() / (one | other).sum())
