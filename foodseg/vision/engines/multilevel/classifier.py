"""Section III-B: each channel's four candidates, their vote, and their confidences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load, save

from foodseg.vision.engines.multilevel.global_features import GLOBAL
from foodseg.vision.engines.multilevel.local_features import LOCAL
from foodseg.vision.engines.multilevel.vocabulary import Vocabulary
from foodseg.vision.prediction import TOP

CHANNELS = *GLOBAL, *LOCAL
_NEIGHBOURS = 5  # T
_SHARPNESS = 2.0  # a training segment is about this far from its nearest others
_SVM_COST, _KERNEL_WIDTH = 10.0, 1.0


@dataclass(frozen=True)
class Channel:
    centre: np.ndarray  # (D,)
    scale: np.ndarray  # (D,)
    examples: np.ndarray  # (N, D), normalised with those
    # One RBF SVM for each class against the rest: a weight for each example and, last, the bias.
    # Empty for a local channel, which goes by nearest neighbours.
    svms: np.ndarray  # (N + 1, K)
    gamma: np.ndarray

    @classmethod
    def learn(cls, vectors: np.ndarray, classes: np.ndarray, by_svm: bool) -> "Channel":
        centre = vectors.mean(axis=0)
        scale = vectors.std(axis=0) + 1e-6 if by_svm else np.ones_like(centre)
        examples = (vectors - centre) / scale
        squared = _squared_distances(examples, examples)
        rank = min(_NEIGHBOURS, len(squared) - 1)
        unit = max(float(np.sqrt(np.partition(squared, rank)[:, rank]).mean()) / _SHARPNESS, 1e-3)
        gamma = 2 * _KERNEL_WIDTH / max(float(squared.mean()), 1e-6)
        svms = _train_svms(np.exp(-gamma * squared), classes) if by_svm else np.zeros((0, 0))
        parts = centre, scale * unit, examples / unit, svms, gamma * unit**2
        return cls(*(np.array(part, np.float32) for part in parts))

    def judge(self, vectors: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(S, K) scores by which to rank the classes, and (S, K) confidences (equation 6)."""
        squared = _squared_distances((vectors - self.centre) / self.scale, self.examples)
        nearness = np.exp(-np.sqrt(squared))
        confidences = np.column_stack(
            [
                np.sort(nearness[:, each])[:, -_NEIGHBOURS:].sum(axis=1) / _NEIGHBOURS
                for each in members
            ]
        )
        if not self.svms.size:
            return confidences, confidences
        return np.exp(-self.gamma * squared) @ self.svms[:-1] + self.svms[-1], confidences


@dataclass(frozen=True)
class Classifier:
    numbers: np.ndarray  # (K,) the foods, ascending, after 0 for the background
    classes: np.ndarray  # (N,) each example's position in `numbers`
    channels: dict[str, Channel]
    vocabularies: dict[str, Vocabulary]

    def confidences(
        self, vectors: dict[str, np.ndarray], channels: Sequence[str] = CHANNELS
    ) -> np.ndarray:
        """(S, K): equation 7 for the four classes that the channels elect, and 0 for the others."""
        members = self.classes == np.arange(len(self.numbers))[:, None]
        judged = [self.channels[name].judge(vectors[name], members) for name in channels]
        votes = np.sum([_best(scores) for scores, _ in judged], axis=0)
        confidences = np.mean([each for _, each in judged], axis=0).clip(1e-30)
        return confidences * _best(votes + confidences / confidences.max(axis=1, keepdims=True) / 2)

    def to_bytes(self) -> bytes:
        arrays = {"numbers": self.numbers, "classes": self.classes}
        for name, part in (*self.channels.items(), *self.vocabularies.items()):
            arrays |= {f"{name}/{field}": array for field, array in vars(part).items()}
        return save({name: array.copy(order="C") for name, array in arrays.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        arrays = load(data)
        return cls(
            arrays["numbers"],
            arrays["classes"],
            {
                n: Channel(*(arrays[f"{n}/{field}"] for field in Channel.__annotations__))
                for n in CHANNELS
            },
            {name: Vocabulary(arrays[f"{name}/medoids"]) for name in LOCAL},
        )


def _best(scores: np.ndarray) -> np.ndarray:
    """True for the TOP highest in each row."""
    return (-scores).argsort(axis=1, kind="stable").argsort(axis=1) < TOP


def _squared_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    these = these.astype(those.dtype)
    lengths = np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1)
    return (lengths - 2 * these @ those.T).clip(0)


def _train_svms(kernel: np.ndarray, classes: np.ndarray) -> np.ndarray:
    from sklearn import config_context  # a second's import, which analysis is spared
    from sklearn.svm import SVC

    kernel, svms = kernel.astype(float), np.zeros((len(classes) + 1, classes.max() + 1))
    for each in np.unique(classes) if np.ptp(classes) else ():
        with config_context(assume_finite=True):
            svm = SVC(C=_SVM_COST, kernel="precomputed").fit(kernel, classes == each)
        svms[svm.support_, each], svms[-1, each] = svm.dual_coef_[0], svm.intercept_[0]
    return svms
