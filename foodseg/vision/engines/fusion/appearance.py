"""What each learned food looks like: linear discriminant analysis of patch features.

It needs only sums, so it learns in one pass, in fixed memory, even from a single photo.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F

_SHRINKAGE = 0.03
_IMAGINED_PHOTOS = 1  # of no food in particular, added to each food's own


@dataclass(frozen=True)
class Appearance:
    numbers: Tensor  # (K,) the foods
    centre: Tensor  # (C,)
    whitening: Tensor  # (C, C): after it, one food's patches vary equally in every direction
    means: Tensor  # (K, C), whitened

    def logits(self, features: Tensor) -> Tensor:
        """(..., C) features to (..., K) log-likelihoods, up to a constant."""
        return (features - self.centre) @ self._directions - self.means.square().sum(dim=1) / 2

    def likeness(self, features: Tensor, foods: Tensor) -> Tensor:
        """(N,) cosines between (N, C) features and the foods with the (N,) indices."""
        return F.cosine_similarity(self._whitened(features), self.means[foods], dim=-1)

    @cached_property
    def _directions(self) -> Tensor:
        return self.whitening @ self.means.T

    def _whitened(self, features: Tensor) -> Tensor:
        return (features - self.centre) @ self.whitening


@dataclass
class PatchSums:
    counts: dict[int, int] = field(default_factory=dict)
    sums: dict[int, Tensor] = field(default_factory=dict)
    photos: Counter[int] = field(default_factory=Counter)
    products: Tensor | float = 0.0

    def add(self, number: int, patches: Tensor) -> None:
        """Count one photo's (N, C) patches of a food. The background, 0, only sets the centre."""
        self.counts[number] = self.counts.get(number, 0) + len(patches)
        self.sums[number] = self.sums.get(number, 0) + patches.sum(dim=0).double()
        self.photos[number] += 1
        if number:
            self.products += (patches.T @ patches).double()

    def __add__(self, other: "PatchSums") -> "PatchSums":
        numbers = self.counts.keys() | other.counts.keys()
        return PatchSums(
            {n: self.counts.get(n, 0) + other.counts.get(n, 0) for n in numbers},
            {n: self.sums.get(n, 0) + other.sums.get(n, 0) for n in numbers},  # type: ignore[misc]
            self.photos + other.photos,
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
        # Much of a mean from a few photos is their own chance, which would count against the food.
        photos = means.new_tensor([self.photos[number] for number in self.foods])[:, None]
        trusted = photos / (photos + _IMAGINED_PHOTOS)
        return Appearance(
            torch.tensor(self.foods, device=means.device),
            centre.float(),
            whitening.float(),
            (trusted * (means - centre) @ whitening).float(),
        )
