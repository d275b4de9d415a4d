"""The paper's steps on one photo. Each is taken when it is first needed, and only once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from foodseg.metrics.confusion import ratio
from foodseg.vision.engines.multilevel.classifier import CHANNELS, Classifier
from foodseg.vision.engines.multilevel.cuts import Cuts
from foodseg.vision.engines.multilevel.global_features import GLOBAL, GlobalFeatures
from foodseg.vision.engines.multilevel.local_features import Points, find_points
from foodseg.vision.engines.multilevel.saliency import find_salient
from foodseg.vision.engines.multilevel.voting import Hypothesis, Votes, iterate
from foodseg.vision.items import prediction_of
from foodseg.vision.prediction import Prediction
from foodseg.vision.regions import working_size


class Steps:
    def __init__(
        self,
        photo: np.ndarray,
        classifier: Classifier,
        numbers: Sequence[int],
        device: torch.device,
    ) -> None:
        """`numbers` are what the classifier's foods are called in the result."""
        self.photo, self._classifier, self._numbers = working_size(photo), classifier, numbers
        self.saliency = find_salient(self.photo)
        self.cuts = [
            Cuts(self.photo, self.saliency, each, device) for each in self.saliency.regions
        ]
        self._described: dict[tuple[Cuts, int], tuple[np.ndarray, dict[str, np.ndarray]]] = {}

    @cached_property
    def points(self) -> Points:
        return find_points(self.photo)

    def hypothesis(self, cuts: Cuts, count: int, channels: Sequence[str] = CHANNELS) -> Hypothesis:
        if (cuts, count) not in self._described:
            segments = cuts.segments(count)
            self._described[cuts, count] = segments, self._describe(segments, cuts)
        segments, vectors = self._described[cuts, count]
        if not segments.any():
            return Hypothesis(segments, np.zeros((0, len(self._classifier.numbers))))
        return Hypothesis(segments, self._classifier.confidences(vectors, channels))

    def histories(self, channels: Sequence[str] = CHANNELS) -> list[list[Votes]]:
        """For each region, the votes after each iteration."""
        return [
            iterate((self.hypothesis(cuts, count, channels) for count in cuts.counts), cuts.region)
            for cuts in self.cuts
        ]

    def last_votes(self, channels: Sequence[str] = CHANNELS) -> list[Votes]:
        return [history[-1] for history in self.histories(channels)]

    def single_votes(self, count: int) -> list[Votes]:
        """From one hypothesis of each region, with that many segments if it has room for them."""
        return [Votes.of(self.hypothesis(cuts, min(count, cuts.counts[-1]))) for cuts in self.cuts]

    def prediction(self, votes: Sequence[Votes]) -> Prediction:
        """From each region's votes."""
        pieces = np.zeros(self.photo.shape[:2], np.intp)
        scores = np.zeros((1, len(self._classifier.numbers)))
        for cuts, each in zip(self.cuts, votes, strict=True):
            np.copyto(pieces[cuts.window], each.pieces + len(scores), where=cuts.region)
            scores = np.concatenate([scores, each.scores])
        shares = np.nan_to_num(ratio(scores, scores.sum(axis=1, keepdims=True)))
        shares[~scores.any(axis=1), 0] = 1

        def odds_of(_: int, mask: np.ndarray) -> list[float]:
            return (
                np.bincount(pieces[mask], minlength=len(shares)) @ shares[:, 1:] / mask.sum()
            ).tolist()

        labels, sureness = shares.argmax(axis=1)[pieces], shares.max(axis=1)[pieces]
        return prediction_of(labels, sureness, self._numbers, odds_of)

    @cached_property
    def _global(self) -> GlobalFeatures:
        return GlobalFeatures(self.photo)

    @cached_property
    def _words(self) -> dict[str, np.ndarray]:
        vocabularies = self._classifier.vocabularies.items()
        return {name: each.words(self.points.descriptors[name]) for name, each in vocabularies}

    def _describe(self, segments: np.ndarray, cuts: Cuts) -> dict[str, np.ndarray]:
        """(S, D) for each channel."""
        whole = np.zeros(self.photo.shape[:2], np.uint8)
        whole[cuts.window] = segments
        labels = range(1, int(segments.max()) + 1)
        described = [self._global.of(whole == label) for label in labels]
        vectors = {name: np.array([each[name] for each in described]) for name in GLOBAL}
        owners = whole[self.points.rows, self.points.columns]
        for name, words in self._words.items():
            signature = self._classifier.vocabularies[name].signature
            vectors[name] = np.array([signature(words[owners == label]) for label in labels])
        return vectors
