"""The eigensolver for graphs over pixels, which are too large for a dense one.

It solves on superpixels, and smooths the vectors on the pixels. What smoothing cannot reach is
corrected on the superpixels again.
"""

import torch
from torch import Tensor

from foodseg.vision.graphs import PixelGraph
from foodseg.vision.spectral import smallest_eigenvectors

_SPARE_VECTORS = 7  # superpixels misjudge the order of the eigenvalues
_INVERSE_ITERATIONS = 5
_SMOOTHING_STEPS = 16
_ROUGH_FROM = 0.005  # smoothing damps the eigenvalues from at least this up to the largest
_OVERCORRECTION = 1.8  # flat superpixels overrate the cost of a gentle slope
_SHIFT = 1e-6


def lowest_modes(graph: PixelGraph, count: int) -> tuple[Tensor, Tensor]:
    """As `spectral.smallest_eigenvectors`. A graph with few nodes gives fewer than `count`."""
    groups = graph.superpixels()
    merged = graph.merged(groups).double()
    if len(merged) == len(groups):
        values, vectors = smallest_eigenvectors(merged, count)
        return values.float(), vectors.float()[groups]
    volumes = merged.sum(dim=1, keepdim=True)
    factor = torch.linalg.cholesky(torch.diag((1 + _SHIFT) * volumes[:, 0]) - merged)

    width = min(count + _SPARE_VECTORS, len(merged))
    coarse = torch.randn(len(merged), width, generator=torch.Generator().manual_seed(0)).to(merged)
    for _ in range(_INVERSE_ITERATIONS):
        coarse = torch.linalg.qr(_solve(factor, volumes * coarse)).Q

    last = coarse[:, -1:]
    highest = 1 - (last.T @ merged @ last) / (last.T @ (volumes * last))

    values, vectors, residuals = _ritz(graph, _smoothed(graph, coarse.float()[groups], highest))
    summed = residuals.new_zeros(len(merged), width).index_add_(0, groups, residuals)
    vectors.sub_(_solve(factor, summed.double()).float()[groups], alpha=_OVERCORRECTION)
    values, vectors, _ = _ritz(graph, _smoothed(graph, vectors, values[-1]))
    return values[:count], vectors[:, :count]


def _solve(factor: Tensor, right: Tensor) -> Tensor:
    halfway = torch.linalg.solve_triangular(factor, right, upper=False)
    return torch.linalg.solve_triangular(factor.T, halfway, upper=True)


def _smoothed(graph: PixelGraph, vectors: Tensor, highest: Tensor) -> Tensor:
    """Chebyshev's polynomial, which is small from above the `highest` wanted value up to 2."""
    rough = min(max(_ROUGH_FROM, 2 * float(highest)), 1)
    middle, half = (2 + rough) / 2, (2 - rough) / 2
    earlier, sizes = vectors, (1.0, middle / half)
    for step in range(_SMOOTHING_STEPS):
        size = 2 * middle / half * sizes[1] - sizes[0] if step else sizes[1]
        factor = 2 * sizes[1] / size / half if step else 1 / middle
        later = (
            graph.times(vectors)
            .mul_(factor / graph.degrees)
            .add_(vectors, alpha=factor * (middle - 1))
        )
        if step:
            later.sub_(earlier, alpha=sizes[0] / size)
            sizes = sizes[1], size
        earlier, vectors = vectors, later
    return vectors


def _ritz(graph: PixelGraph, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best eigenvalues and vectors within a span, and what each vector lacks."""
    weighted = graph.degrees * vectors
    pushed = weighted - graph.times(vectors)
    mass, energy = ((vectors.T @ each).double() for each in (weighted, pushed))
    sizes, axes = torch.linalg.eigh(mass)
    whitening = axes * sizes.clamp(min=1e-7 * sizes[-1]).rsqrt()
    values, turn = torch.linalg.eigh(whitening.T @ energy @ whitening)
    mix, values = (whitening @ turn).float(), values.float()
    return values, vectors @ mix, (pushed @ mix).addmm_(weighted, mix * values, alpha=-1)
