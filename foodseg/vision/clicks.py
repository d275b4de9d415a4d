"""SAM 2: an outline from clicks or a box. The costly `embed` runs once a photo."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from transformers import Sam2Config, Sam2Model

from foodseg.vision.backbones.loading import load_frozen
from foodseg.vision.backbones.patches import standardised
from foodseg.vision.hardware import Hardware
from foodseg.vision.regions import resized

SIDE = 512  # half of what it was trained on: a quarter of the work, and food is large
# One click could mean a grain, a heap or the plate. Lean towards a portion's share of a photo.
_USUAL_SHARE, _LEANING = 0.05, 0.15
_SPECK = 0.02  # of the outline's area

Click = tuple[float, float, bool]  # x and y in 0..1, and whether the food is there
Frame = tuple[float, float, float, float]  # left, top, right and bottom in 0..1


@dataclass(frozen=True)
class Embedding:
    levels: list[Tensor]


class ClickOutliner:
    def __init__(self, folder: Path) -> None:
        config = Sam2Config.from_pretrained(folder, local_files_only=True)
        config.prompt_encoder_config.image_size = SIDE
        config.vision_config.backbone_feature_sizes = [[SIDE // k] * 2 for k in (4, 8, 16)]
        self._device = Hardware.detect().device
        self._model = load_frozen(Sam2Model, folder, config=config).to(self._device)

    def embed(self, photo: np.ndarray) -> Embedding:
        """`photo` is (H, W, 3) uint8 RGB."""
        pixels = torch.from_numpy(resized(photo, SIDE, SIDE)).to(self._device).permute(2, 0, 1)
        return Embedding(self._model.get_image_embeddings(standardised(pixels[None] / 255)))

    def step(
        self, photo: Embedding, clicks: list[Click], box: Frame | None, before: np.ndarray | None
    ) -> np.ndarray:
        """(SIDE/4, SIDE/4) log-odds of the food. `before` is the result for one click fewer."""

        def batched(values: object) -> Tensor:
            return torch.tensor(np.array([[values]]), dtype=torch.float32, device=self._device)

        output = self._model(
            image_embeddings=photo.levels,
            input_points=SIDE * batched([click[:2] for click in clicks]) if clicks else None,
            input_labels=batched([click[2] for click in clicks]).long() if clicks else None,
            input_boxes=SIDE * batched(box) if box else None,
            input_masks=None if before is None else batched(before),
            multimask_output=before is None and box is None,
        )
        masks, scores = output.pred_masks[0, 0], output.iou_scores[0, 0]
        oddness = (((masks > 0).float().mean(dim=(1, 2)) + 1e-3) / _USUAL_SHARE).log().abs()
        return masks[(scores - _LEANING * oddness).argmax()].cpu().numpy()


def to_mask(log_odds: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A boolean mask of (width, height), without specks and pinholes."""
    log_odds = cv2.resize(log_odds, (SIDE, SIDE))
    mask = log_odds > 0
    least = _SPECK * mask.sum()
    for part, towards in ((mask, -1), (~mask, 1)):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(part.view(np.uint8))
        log_odds[part & (stats[:, cv2.CC_STAT_AREA] < least)[labels]] = towards
    return cv2.resize(log_odds, size) > 0
