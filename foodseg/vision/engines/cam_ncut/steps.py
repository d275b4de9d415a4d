"""The paper's steps on one photo. The costly ones are taken once; a cut is then cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from foodseg.formats.diagrams import stretched
from foodseg.vision.engines.cam_ncut import seeds
from foodseg.vision.engines.cam_ncut.classifier import Classifier
from foodseg.vision.graphs import Cues, PixelGraph, pixel_graph
from foodseg.vision.items import prediction_of
from foodseg.vision.multigrid import Modes, lowest_modes
from foodseg.vision.prediction import Prediction
from foodseg.vision.regions import working_size
from foodseg.vision.spectral import biased_cut
from foodseg.vision.stages import Knobs

GRAPH_SIDE = 320
CUES = Cues(
    median=11, blur=1, lightness=0.5, colour=1, distance=4, contour=0.7, alpha=0.02, radius=2.3
)
_PRESENT = 0.5  # probability
_MOST_FOODS = 8


@dataclass(frozen=True)
class Prior:
    """Where the network sees one food. Each map is (h, w), at the graph's size."""

    column: int  # among the classifier's foods
    cam: np.ndarray
    belief: np.ndarray
    trimap: np.ndarray
    seeds: np.ndarray  # pixel numbers


class Steps:
    def __init__(
        self, photo: np.ndarray, features: Tensor, classifier: Classifier, numbers: Sequence[int]
    ) -> None:
        """`numbers` are what the classifier's foods are called in the result."""
        self.photo, self.small = working_size(photo), working_size(photo, GRAPH_SIDE)
        self.numbers, self._device = numbers, features.device
        self.chances = classifier.chances(features).cpu().numpy()
        self._maps = classifier.head.activation_maps(features).cpu().numpy()
        self._several = classifier.several
        self._modes: dict[int, Modes] = {}

    @cached_property
    def priors(self) -> list[Prior]:
        """The likeliest food first. A model that learned one food a photo always gives one."""
        order = np.argsort(-self.chances)[: _MOST_FOODS if self._several else 1].tolist()
        return [self.prior(n) for n in order if self.chances[n] > _PRESENT or not self._several]

    def prior(self, column: int) -> Prior:
        cam = cv2.resize(self._maps[column], self.small.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        cam = stretched(cam.clip(0) if cam.max() > 0 else cam)
        belief = seeds.propagated(cam, self._superpixels)
        trimap = seeds.trimap(belief)
        return Prior(column, cam, belief, trimap, seeds.sample_seeds(trimap, belief))

    @cached_property
    def graph(self) -> PixelGraph:
        return pixel_graph(self.small, CUES, self._device)

    @staticmethod
    def solve(batch: Sequence["Steps"], count: int) -> None:
        solved = lowest_modes([steps.graph for steps in batch], [count] * len(batch))
        for steps, modes in zip(batch, solved, strict=True):
            steps._modes[count] = modes

    def modes(self, count: int) -> Modes:
        """The smallest eigenvalues and their vectors, from the first solve that has enough."""
        solved = next((n for n in self._modes if n >= count), count)
        if solved not in self._modes:
            self.solve([self], solved)
        values, vectors = self._modes[solved]
        return values[:count], vectors[:, :count]

    def cut(self, pixels: np.ndarray, knobs: Knobs) -> np.ndarray:
        """(h, w) in 0..1: the cut that is biased towards these seeds."""
        chosen = torch.from_numpy(pixels).to(self._device)
        values = biased_cut(*self.modes(knobs.vectors), chosen, self.graph.degrees, knobs.gamma)
        # From the mean to the seeds' level. The peak is no measure: it lies in some speck.
        on_seeds = values[chosen].median().clamp(min=1e-20)
        return (values / on_seeds).clamp(0, 1).cpu().numpy().reshape(self.small.shape[:2])

    def prediction(
        self, priors: Sequence[Prior], scores: Sequence[np.ndarray], threshold: float
    ) -> Prediction:
        """Each food takes the pixels where its score passes the threshold, and is the highest."""
        size = self.photo.shape[1::-1]
        columns, best = self.winners(priors, scores, size)
        # The threshold is where food and background are equally likely.
        sureness = 0.5 + 0.5 * np.where(
            best > threshold, (best - threshold) / (1 - threshold), 1 - best / threshold
        )

        def odds_of(column: int, mask: np.ndarray) -> list[float]:
            if not self._several:
                return self.chances.tolist()
            cover = cv2.resize(
                mask.astype(np.float32), self._maps.shape[:0:-1], interpolation=cv2.INTER_AREA
            )
            here = np.tensordot(self._maps, cover / max(cover.sum(), 1e-9), 2)
            return softmax(here + np.log(self.chances + 1e-9)).tolist()

        labels = (columns + 1) * (best > threshold)
        return prediction_of(labels, sureness, self.numbers, odds_of)

    @staticmethod
    def winners(
        priors: Sequence[Prior], scores: Sequence[np.ndarray], size: tuple[int, ...]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's best food, by its column, and that food's score, at (width, height)."""
        columns, best = np.zeros(size[::-1], np.intp), np.zeros(size[::-1], np.float32)
        for prior, small in zip(priors, scores, strict=True):
            score = cv2.resize(small.astype(np.float32), size)
            columns[score > best] = prior.column
            best = np.maximum(best, score)
        return columns, best

    @cached_property
    def _superpixels(self) -> list[np.ndarray]:
        return seeds.superpixel_masks(self.small)
