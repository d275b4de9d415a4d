"""Visual words by hierarchical k-means, and a segment's signature (equation 5)."""

import warnings
from dataclasses import dataclass

import numpy as np

BRANCHES, DEPTH = 6, 3


@dataclass(frozen=True)
class Vocabulary:
    """A full tree, level by level. Node n's children are the rows from BRANCHES × (n + 1)."""

    medoids: np.ndarray  # (words, D)

    @classmethod
    def learn(cls, descriptors: np.ndarray) -> "Vocabulary":
        groups, medoids = [descriptors], []
        for _ in range(DEPTH):
            splits = [_split(group) for group in groups]
            medoids += [centres for centres, _ in splits]
            groups = [group for _, parts in splits for group in parts]
        return cls(np.concatenate(medoids))

    def words(self, descriptors: np.ndarray) -> np.ndarray:
        """(N, DEPTH): each descriptor's way down the tree."""
        distances = np.square(self.medoids).sum(axis=1) - 2 * descriptors @ self.medoids.T
        path = [np.full(len(descriptors), -1)]
        for _ in range(DEPTH):
            first = BRANCHES * (path[-1] + 1)
            children = np.take_along_axis(distances, first[:, None] + np.arange(BRANCHES), axis=1)
            path.append(first + children.argmin(axis=1))
        return np.column_stack(path[1:])

    def signature(self, words: np.ndarray) -> np.ndarray:
        """The roots of the words' frequencies, so that distances are Hellinger's."""
        return np.sqrt(np.bincount(words.ravel(), minlength=len(self.medoids)) / max(words.size, 1))


def _split(descriptors: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """BRANCHES medoids, and the descriptors nearest to each. Too few are repeated."""
    from sklearn.cluster import KMeans  # a second's import, which analysis is spared

    filled = np.resize(descriptors, (max(len(descriptors), BRANCHES), descriptors.shape[1]))
    with warnings.catch_warnings(action="ignore"):  # of fewer distinct points than clusters
        distances = KMeans(BRANCHES, max_iter=30, random_state=0).fit_transform(filled)
    nearest = distances.argmin(axis=1)
    return filled[distances.argmin(axis=0)], [filled[nearest == n] for n in range(BRANCHES)]
