"""Normalized Cuts in torch, shared by every engine.

Shi and Malik (2000) give the relaxed problem, Yu and Shi (2003) the discretisation.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

MAX_ROTATIONS = 20
_MOST_ROWS = 3000  # from which a rotation is found
_HIGHEST_GAMMA = 0.9  # of the second eigenvalue


def normalized_cuts(affinity: Tensor, segment_counts: Sequence[int]) -> list[Tensor]:
    """Partition one graph once for each segment count.

    Args:
        affinity: (N, N), symmetric and non-negative, with no empty row.
        segment_counts: the most segments that each partition may have.

    Returns:
        For each count, (N,) segment numbers from 0 with none skipped.
    """
    _, vectors = smallest_eigenvectors(affinity, max(segment_counts))
    return [discretise(vectors[:, :count]) for count in segment_counts]


def feature_affinity(
    features: Tensor, positions: Tensor, feature_scale: float, distance_scale: float
) -> Tensor:
    """Weigh each pair of nodes by `exp((cos - 1) / feature_scale - d² / distance_scale)`.

    Args:
        features: (..., N, C), compared by cosine.
        positions: (..., N, 2), compared by squared distance.
    """
    unit = F.normalize(features.float(), dim=-1)
    squared_distance = torch.cdist(positions, positions).square()
    exponent = (unit @ unit.mT - 1) / feature_scale - squared_distance / distance_scale
    # Denormal weights would slow the eigensolver many times over.
    return exponent.clamp(min=-30).exp()


def smallest_eigenvectors(affinity: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Solve `(D - W) y = λ D y` for the `count` smallest λ.

    Returns:
        Eigenvalues (count,), ascending, and D-orthonormal eigenvectors (N, count).
    """
    scale = affinity.sum(dim=1).rsqrt()
    values, vectors = torch.linalg.eigh(scale[:, None] * affinity * scale)
    return 1 - values.flip(0)[:count], scale[:, None] * vectors.flip(1)[:, :count]


def biased_cut(
    values: Tensor, vectors: Tensor, seeds: Tensor, degrees: Tensor, gamma: float
) -> Tensor:
    """The relaxed cut that leans towards some nodes (Maji, Vishnoi and Malik, 2011).

    This is equation 10 of the CAM paper.

    Args:
        values, vectors: the K smallest, the constant one included.
        seeds: the numbers of those nodes.
        gamma: the nearer to the second eigenvalue, which it is kept below, the less they count.

    Returns:
        (N,), high on the seeds' side.
    """
    values, vectors = values[1:].clamp(min=1e-9), vectors[:, 1:]
    correlations = (degrees[seeds] * vectors[seeds]).sum(dim=0)
    return vectors @ (correlations / (values - (_HIGHEST_GAMMA * values[:1]).clamp(max=gamma)))


def discretise(vectors: Tensor) -> Tensor:
    """Rotate (N, K) eigenvectors onto the nearest partition, and return its (N,) labels."""
    every = F.normalize(vectors, dim=1)
    rows = every[:: len(every) // _MOST_ROWS + 1].contiguous()
    rotation = _spread_rows(rows)
    labels = (rows @ rotation.T).argmax(dim=1)
    for _ in range(MAX_ROTATIONS):
        left, _, right = torch.linalg.svd(F.one_hot(labels, rows.shape[1]).to(rows).T @ rows)
        rotation = left @ right
        previous, labels = labels, (rows @ rotation.T).argmax(dim=1)
        if torch.equal(previous, labels):
            break
    return (every @ rotation.T).argmax(dim=1).unique(return_inverse=True)[1]


def _spread_rows(rows: Tensor) -> Tensor:
    """Pick K nearly orthogonal rows. The first is the most typical, so no seed is needed."""
    chosen = [rows[(rows @ rows.mean(dim=0)).argmax()]]
    overlap = torch.zeros_like(rows[:, 0])
    for _ in range(rows.shape[1] - 1):
        overlap += (rows @ chosen[-1]).abs()
        chosen.append(rows[overlap.argmin()])
    return torch.stack(chosen)
