"""The eigensolver for graphs over pixels, which are too large for a dense one.

It solves on superpixels, and smooths the vectors on the pixels. What smoothing cannot reach is
corrected on the superpixels again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from foodseg.vision.batches import by_kind
from foodseg.vision.graphs import Affinity, PixelGraph
from foodseg.vision.spectral import smallest_eigenvectors

_SPARE_VECTORS = 7  # superpixels misjudge the order of the eigenvalues
_INVERSE_ITERATIONS = 5
_SMOOTHING_STEPS = 16
_ROUGH_FROM = 0.005  # smoothing damps the eigenvalues from at least this up to the largest
_OVERCORRECTION = 1.8  # flat superpixels overrate the cost of a gentle slope
_SHIFT = 1e-6

Modes = tuple[Tensor, Tensor]  # as from `spectral.smallest_eigenvectors`


@dataclass(frozen=True)
class Problem:
    graph: PixelGraph
    count: int  # of modes
    groups: Tensor  # each node's superpixel
    merged: Tensor  # the affinity between superpixels

    @classmethod
    def of(cls, graph: PixelGraph, count: int) -> "Problem":
        groups = graph.superpixels()
        return cls(graph, count, groups, graph.merged(groups).double())

    @property
    def width(self) -> int:
        """The vectors that are worked on, or 0 if the graph is small enough to solve densely."""
        size = len(self.merged)
        return 0 if size == len(self.groups) else min(self.count + _SPARE_VECTORS, size)


def lowest_modes(graphs: Sequence[PixelGraph], counts: Sequence[int]) -> list[Modes]:
    """A graph with few nodes gives fewer modes than its count."""
    problems = map(Problem.of, graphs, counts)
    if any(graph.degrees.is_cuda for graph in graphs):
        return solved_together(list(problems))
    # One at a time stays in a processor's cache.
    return [solved_together([problem])[0] for problem in problems]


def solved_together(problems: Sequence[Problem]) -> list[Modes]:
    return by_kind(problems, lambda problem: problem.width, _solved_alike)


def _solved_alike(problems: list[Problem]) -> list[Modes]:
    if not problems[0].width:
        return list(map(_solved_densely, problems))
    return [
        (values[: problem.count], vectors[: len(problem.groups), : problem.count])
        for problem, values, vectors in zip(problems, *_two_levels(problems), strict=True)
    ]


def _solved_densely(problem: Problem) -> Modes:
    values, vectors = smallest_eigenvectors(problem.merged, problem.count)
    return values.float(), vectors.float()[problem.groups]


def _two_levels(problems: list[Problem]) -> Modes:
    """(B, K) and (B, N, K). Nodes that fill up the batch share an empty superpixel, and stay 0."""
    size = max(len(each.merged) for each in problems) + 1
    merged = torch.stack([F.pad(p.merged, (0, size - len(p.merged)) * 2) for p in problems])
    guesses = torch.stack([_guess(each, size) for each in problems]).to(merged)
    factor, coarse, highest = _coarse_modes(merged, guesses)

    graph = Affinity.joined([each.graph for each in problems])
    degrees = pad_sequence([each.graph.degrees for each in problems], True, 1)
    groups = pad_sequence([each.groups for each in problems], True, size - 1)
    rows = (groups + size * torch.arange(len(problems), device=groups.device)[:, None]).flatten()

    def by_node(by_group: Tensor) -> Tensor:
        return by_group.float().flatten(0, 1)[rows].unflatten(0, groups.shape)

    vectors = _smoothed(graph, degrees, by_node(coarse), highest)
    values, vectors, residuals = _ritz(graph, degrees, vectors)
    summed = residuals.new_zeros(coarse.shape)
    summed.flatten(0, 1).index_add_(0, rows, residuals.flatten(0, 1))
    vectors.sub_(by_node(_solve(factor, summed.double())), alpha=_OVERCORRECTION)
    return _ritz(graph, degrees, _smoothed(graph, degrees, vectors, values[:, None, -1:]))[:2]


def _guess(problem: Problem, size: int) -> Tensor:
    """The same in any batch."""
    seeded = torch.Generator().manual_seed(0)
    vectors = torch.randn(len(problem.merged), problem.width, generator=seeded)
    return F.pad(vectors, (0, 0, 0, size - len(vectors)))


def _coarse_modes(merged: Tensor, coarse: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From (B, M, K) guesses: the Laplacian's factor, vectors, and the last one's eigenvalue."""
    volumes = merged.sum(dim=2, keepdim=True)
    diagonal = torch.where(volumes > 0, (1 + _SHIFT) * volumes, 1)
    factor = torch.linalg.cholesky(torch.diag_embed(diagonal[..., 0]) - merged)
    for _ in range(_INVERSE_ITERATIONS):
        coarse = torch.linalg.qr(_solve(factor, volumes * coarse)).Q
    last = coarse[..., -1:]
    return factor, coarse, 1 - (last.mT @ merged @ last) / (last.mT @ (volumes * last))


def _solve(factor: Tensor, right: Tensor) -> Tensor:
    halfway = torch.linalg.solve_triangular(factor, right, upper=False)
    return torch.linalg.solve_triangular(factor.mT, halfway, upper=True)


def _smoothed(graph: Affinity, degrees: Tensor, vectors: Tensor, highest: Tensor) -> Tensor:
    """Chebyshev's polynomial, which is small from above the `highest` wanted value up to 2."""
    rough = (2 * highest.double()).clamp(_ROUGH_FROM, 1)
    middle, half = (2 + rough) / 2, (2 - rough) / 2
    earlier, sizes = vectors, (torch.ones_like(middle), middle / half)
    for step in range(_SMOOTHING_STEPS):
        size = 2 * middle / half * sizes[1] - sizes[0] if step else sizes[1]
        factor = 2 * sizes[1] / size / half if step else 1 / middle
        later = graph.times(vectors).mul_(factor.float() / degrees)
        later.addcmul_(vectors, (factor * (middle - 1)).float())
        if step:
            later.addcmul_(earlier, (-sizes[0] / size).float())
            sizes = sizes[1], size
        earlier, vectors = vectors, later
    return vectors


def _ritz(graph: Affinity, degrees: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best eigenvalues and vectors within a span, and what each vector lacks."""
    weighted = degrees * vectors
    pushed = weighted - graph.times(vectors)
    mass, energy = ((vectors.mT @ each).double() for each in (weighted, pushed))
    sizes, axes = torch.linalg.eigh(mass)
    whitening = axes * sizes.clamp(min=1e-7 * sizes[:, -1:]).rsqrt()[:, None]
    values, turn = torch.linalg.eigh(whitening.mT @ energy @ whitening)
    mix, values = (whitening @ turn).float(), values.float()
    return values, vectors @ mix, (pushed @ mix).baddbmm_(weighted, mix * values[:, None], alpha=-1)
