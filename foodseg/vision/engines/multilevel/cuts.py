"""Sections II-B and II-C: a salient region's Normalized Cuts, and fast rejection."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from foodseg.vision.engines.multilevel.saliency import SMALLEST_SEGMENT, Saliency
from foodseg.vision.graphs import Cues, pixel_graph
from foodseg.vision.multigrid import lowest_modes
from foodseg.vision.regions import bounding_box, resized, spread
from foodseg.vision.spectral import discretise

MULTIPLES = 1, 4, 7, 10, 13  # of the first segment count, in each iteration
_CUES = Cues(
    median=5, blur=0.5, lightness=0.5, colour=2, distance=4, contour=3, alpha=0.02, radius=1.5,
    steps=(1, 2, 4),
)  # fmt: skip
_MOST_NODES = 14_000
_SMALL_REGION = 250  # pixels in length or breadth
_MOSTLY_CLOTH = 0.9


class Cuts:
    """The eigenvectors are found once. Each segment count then costs only a rotation."""

    def __init__(
        self, photo: np.ndarray, saliency: Saliency, region: np.ndarray, device: torch.device
    ) -> None:
        top, left, bottom, right = bounding_box(region)
        self.window = np.s_[top:bottom, left:right]
        self.region = region[self.window]
        plain = ~saliency.off_colour & (
            cv2.dilate(saliency.edges.view(np.uint8), np.ones((9, 9), np.uint8)) == 0
        )
        self._cloth = plain[self.window]
        first = 3 if min(self.region.shape) < _SMALL_REGION else 7
        area = int(self.region.sum())
        most = max(area // (2 * SMALLEST_SEGMENT), first)
        self.counts = [first * multiple for multiple in MULTIPLES if first * multiple <= most]

        scale = min((_MOST_NODES / area) ** 0.5, 0.5)
        height, width = (max(round(side * scale), 1) for side in self.region.shape)
        self._nodes = resized(self.region.astype(np.float32), height, width) > 0
        small = resized(photo[self.window], height, width)
        self._graph = pixel_graph(small, _CUES, device, self._nodes)
        self._vectors: Tensor | None = None

    @staticmethod
    def solve(batch: Sequence["Cuts"]) -> None:
        solved = lowest_modes([cuts._graph for cuts in batch], [cuts.counts[-1] for cuts in batch])
        for cuts, (_, vectors) in zip(batch, solved, strict=True):
            cuts._vectors = vectors

    def segments(self, count: int) -> np.ndarray:
        """Within `window`: segments numbered from 1, and 0 for the rejected and the outside."""
        if self._vectors is None:
            self.solve([self])
        assert self._vectors is not None
        small = np.zeros(self._nodes.shape, np.uint8)
        small[self._nodes] = discretise(self._vectors[:, :count]).cpu().numpy() + 1
        labels = cv2.resize(
            spread(small), self.region.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
        )
        labels = cv2.medianBlur(labels, 7) * self.region
        areas, cloth = (np.bincount(labels.ravel(), each) for each in (None, self._cloth.ravel()))
        kept = (areas > SMALLEST_SEGMENT) & (cloth < _MOSTLY_CLOTH * areas)
        kept[0] = False
        return (kept.cumsum() * kept).astype(np.uint8)[labels]
