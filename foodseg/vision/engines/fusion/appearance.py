"""What each learned food looks like: linear discriminant analysis of patch features.

It needs only sums, so it learns in one pass, in fixed memory, even from a single photo.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional as F

_SHRINKAGE = 0.03


@dataclass(frozen=True)
class Appearance:
    numbers: Tensor  # (K,) the foods
    centre: Tensor  # (C,)
    whitening: Tensor  # (C, C): after it, one food's patches vary equally in every direction
    means: Tensor  # (K, C), whitened

    def logits(self, features: Tensor) -> Tensor:
        """(..., C) features to (..., K) log-likelihoods, up to a constant."""
        return self._whitened(features) @ self.means.T - self.means.square().sum(dim=1) / 2

    def likeness(self, features: Tensor, foods: Tensor) -> Tensor:
        """(N,) cosines between (N, C) features and the foods with the (N,) indices."""
        return F.cosine_similarity(self._whitened(features), self.means[foods])

    def _whitened(self, features: Tensor) -> Tensor:
        return (features - self.centre) @ self.whitening


@dataclass
class PatchSums:
    counts: dict[int, int] = field(default_factory=dict)
    sums: dict[int, Tensor] = field(default_factory=dict)
    products: Tensor | float = 0.0

    def add(self, number: int, patches: Tensor) -> None:
        """Count (N, C) patches of one food. The background, number 0, only sets the centre."""
        self.counts[number] = self.counts.get(number, 0) + len(patches)
        self.sums[number] = self.sums.get(number, 0) + patches.sum(dim=0).double()
        if number:
            self.products += (patches.T @ patches).double()

    def __add__(self, other: "PatchSums") -> "PatchSums":
        numbers = self.counts.keys() | other.counts.keys()
        return PatchSums(
            {n: self.counts.get(n, 0) + other.counts.get(n, 0) for n in numbers},
            {n: self.sums.get(n, 0) + other.sums.get(n, 0) for n in numbers},  # type: ignore[misc]
            self.products + other.products,
        )

    @property
    def foods(self) -> list[int]:
        return sorted(self.counts.keys() - {0})

    def solve(self) -> Appearance:
        mean_of = {number: self.sums[number] / self.counts[number] for number in sorted(self.sums)}
        means = torch.stack([mean_of[number] for number in self.foods])
        counts = means.new_tensor([self.counts[number] for number in self.foods])
        scatter = (self.products - (means.T * counts) @ means) / counts.sum()
        # Few patches cannot pin down a full covariance, so trust its diagonal more.
        shrinkage = _SHRINKAGE + len(scatter) / counts.sum()
        scatter += torch.diag(shrinkage * scatter.diagonal().clamp(min=1e-2))
        identity = torch.eye(len(scatter)).to(scatter)
        whitening = torch.linalg.solve_triangular(
            torch.linalg.cholesky(scatter), identity, upper=False
        ).T
        centre = torch.stack(list(mean_of.values())).mean(dim=0)
        return Appearance(
            torch.tensor(self.foods, device=means.device),
            centre.float(),
            whitening.float(),
            ((means - centre) @ whitening).float(),
        )
