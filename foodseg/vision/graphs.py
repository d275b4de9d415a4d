"""Sparse affinity graphs over a photo's pixels. Equation numbers are the multilevel paper's."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.regions import spread

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")

_WEAKEST_LINK = 2e-3  # keeps specks from coming loose, each with an eigenvector of its own
_TILES, _MOST_SUPERPIXELS = 900, 1500
_WELL_LINKED = 0.3, 0.08, 0.02  # of the degree in flat areas


@dataclass(frozen=True)
class Cues:
    """Distances are in pixels, and colours in CIE L*a*b* units."""

    median: int  # the side of a filter that evens out texture
    blur: float
    lightness: float  # how much L* counts, which shadows change
    colour: float  # sigma I
    distance: float  # sigma X, in steps of each scale
    contour: float  # sigma C
    alpha: float
    radius: float  # in steps of each scale
    steps: Sequence[int] = (1,)  # between the nodes of each scale


@dataclass(frozen=True)
class Affinity:
    """Equation 4: W is the sum over scales of CᵀWC. The finest scale needs no C."""

    weights: Sequence[Tensor]  # sparse, symmetric
    pooling: Sequence[tuple[Tensor, Tensor]]  # C and Cᵀ of each coarser scale

    @staticmethod
    def joined(graphs: Sequence["Affinity"]) -> "Affinity":
        """One after another, unlinked. Nodes without links fill each up to the largest."""
        scales = zip(*(graph.weights for graph in graphs), strict=True)
        pooling = [
            (_block_diagonal([c for c, _ in scale]), _block_diagonal([c for _, c in scale]))
            for scale in zip(*(graph.pooling for graph in graphs), strict=True)
        ]
        return Affinity(list(map(_block_diagonal, scales)), pooling)

    def times(self, vectors: Tensor) -> Tensor:
        """W times (N, K) vectors, or (B, N, K) for joined graphs."""
        flat = vectors.flatten(0, -2)
        result = self.weights[0] @ flat
        for weights, (down, up) in zip(self.weights[1:], self.pooling, strict=True):
            result += up @ (weights @ (down @ flat))
        return result.view_as(vectors)


@dataclass(frozen=True)
class PixelGraph(Affinity):
    inside: np.ndarray  # (h, w) boolean: the nodes, row by row
    colours: np.ndarray  # (h, w, 3) blurred L*a*b*

    @cached_property
    def degrees(self) -> Tensor:
        """(N, 1)."""
        finest = self.weights[0]
        return self.times(torch.ones(len(finest), 1, device=finest.device))

    def merged(self, groups: Tensor) -> Tensor:
        """The dense affinity between groups of nodes, from each node's group."""
        count = int(groups.max()) + 1
        nodes = torch.arange(len(groups), device=groups.device)
        members = _sparse(nodes, groups, torch.ones_like(self.degrees[:, 0]), (len(nodes), count))
        bases = [members, *(down @ members for down, _ in self.pooling)]
        return sum(
            (basis.mT.to_sparse_csr() @ (weights @ basis)).to_dense()
            for basis, weights in zip(bases, self.weights, strict=True)
        )  # type: ignore[return-value]

    def superpixels(self) -> Tensor:
        """Each node's group: a watershed from the well-linked patches in each tile of a grid."""
        degrees = self.degrees[:, 0].cpu().numpy()
        if len(degrees) <= _TILES:
            return torch.arange(len(degrees), device=self.degrees.device)
        linked = np.zeros(self.inside.shape, np.float32)
        linked[self.inside] = degrees / np.quantile(degrees[::7], 0.9)
        step = max(round((len(degrees) / _TILES) ** 0.5), 3)
        linked[step - 1 :: step] = linked[:, step - 1 :: step] = 0
        seeds = np.pad(_cores(linked), 1)
        levels = np.clip(2.5 * self.colours + (0, 128, 128), 0, 255).astype(np.uint8)
        cv2.watershed(np.pad(levels, ((1, 1), (1, 1), (0, 0)), "edge"), seeds)
        groups = spread(seeds[1:-1, 1:-1].clip(0))[self.inside]
        renumbered = (np.bincount(groups) > 0).cumsum() - 1
        return torch.from_numpy(renumbered[groups]).to(self.degrees.device)


def pixel_graph(
    photo: np.ndarray, cues: Cues, device: torch.device, inside: np.ndarray | None = None
) -> PixelGraph:
    """Link the pixels of an (h, w, 3) uint8 RGB photo, or those `inside` a boolean mask."""
    inside = np.ones(photo.shape[:2], bool) if inside is None else inside
    lab = cv2.cvtColor(cv2.medianBlur(photo, cues.median) / np.float32(255), cv2.COLOR_RGB2Lab)
    lab = cv2.GaussianBlur(lab * np.array([cues.lightness, 1, 1], np.float32), (0, 0), cues.blur)
    slopes = (cv2.Sobel(lab, -1, dx, 1 - dx, scale=1 / 8) for dx in (0, 1))
    edges = np.sqrt(sum(np.square(slope).sum(axis=2) for slope in slopes))
    planes = torch.from_numpy(np.dstack([lab, edges])).to(device).permute(2, 0, 1).contiguous()
    nodes = torch.from_numpy(inside).to(device)
    scales = [_links(planes, nodes, step, cues) for step in cues.steps]
    pooling = [_pooling(nodes, step) for step in cues.steps[1:]]
    return PixelGraph(scales, pooling, inside, lab)


def _cores(linked: np.ndarray) -> np.ndarray:
    """Numbered patches above the highest level, and at each lower one those that hold none yet."""
    cores = np.zeros(linked.shape, np.int32)
    for level in _WELL_LINKED:
        patches = cv2.connectedComponents((linked > level).view(np.uint8), connectivity=4)[
            1
        ].astype(np.int32)
        areas = np.bincount(patches.ravel())
        areas[0] = areas[patches[cores > 0]] = 0
        taken = int(cores.max())
        kept = (areas > 2) & ((-areas).argsort(kind="stable").argsort() < _MOST_SUPERPIXELS - taken)
        cores += ((taken + kept.cumsum()) * kept).astype(np.int32)[patches]
    return cores


def _links(planes: Tensor, nodes: Tensor, step: int, cues: Cues) -> Tensor:
    """Between nodes `step` pixels apart, each of which stands for its square of pixels."""
    present = F.max_pool2d(nodes[None].float(), step, ceil_mode=True)[0] > 0
    rows, columns = present.shape
    reach = int(cues.radius)
    margin = (reach + 1) * step
    padded = F.pad(planes, (margin,) * 4, mode="replicate")
    numbers = (present.flatten().cumsum(0).view_as(present) * present).int() - 1
    padded_numbers = F.pad(numbers, (reach,) * 4, value=-1)

    def seen(dy: int, dx: int) -> Tensor:
        top, left = margin + step // 2 + dy, margin + step // 2 + dx
        return padded[:, top::step, left::step][:, :rows, :columns]

    weights, neighbours = [], []
    for dy, dx in product(range(-reach, reach + 1), repeat=2):
        if (squared_distance := dy**2 + dx**2) > cues.radius**2:
            continue
        contrast = (seen(0, 0)[:3] - seen(dy * step, dx * step)[:3]).square().sum(dim=0)
        by_colour = contrast / cues.colour**2 + squared_distance / cues.distance**2  # equation 1
        line = torch.stack([seen(y, x)[3] for y, x in _line(dy * step, dx * step)])
        by_contour = (line.amax(dim=0) / cues.contour).square()  # equation 2
        both = _falling((by_colour + by_contour) / 2) + cues.alpha * _falling(by_contour)  # 3
        # A node's faint link to itself keeps a lone one from having no degree.
        weights.append((both * bool(squared_distance)).clamp(min=_WEAKEST_LINK))
        neighbours.append(padded_numbers[reach + dy :, reach + dx :][:rows, :columns])
    weight, neighbour = (torch.stack(each, dim=2)[present] for each in (weights, neighbours))
    linked = neighbour >= 0
    starts = F.pad(linked.sum(dim=1).cumsum(0), (1, 0)).int()
    return torch.sparse_csr_tensor(starts, neighbour[linked], weight[linked], (len(weight),) * 2)


def _falling(exponent: Tensor) -> Tensor:
    return (-exponent.clamp(max=30)).exp()  # denormal numbers are slow


def _line(dy: int, dx: int) -> list[tuple[int, int]]:
    """The pixels from (0, 0) to (dy, dx), the same ones from either end."""
    if (dy, dx) < (0, 0):
        return [(y + dy, x + dx) for y, x in _line(-dy, -dx)]
    length = max(abs(dy), abs(dx), 1)
    return [(round(dy * n / length), round(dx * n / length)) for n in range(length + 1)]


def _pooling(nodes: Tensor, step: int) -> tuple[Tensor, Tensor]:
    """Scaled so that a pixel's links weigh about the same at every scale."""
    y, x = nodes.nonzero().T
    squares, square = (y // step * nodes.shape[1] + x // step).unique(return_inverse=True)
    pixel, share = torch.arange(len(y), device=y.device), torch.ones_like(y) / step
    shape = len(squares), len(y)
    return _sparse(square, pixel, share, shape), _sparse(pixel, square, share, shape[::-1])


def _sparse(rows: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, int]) -> Tensor:
    matrix = torch.sparse_coo_tensor(torch.stack([rows, columns]), values, shape).to_sparse_csr()
    indices = matrix.crow_indices().int(), matrix.col_indices().int()
    return torch.sparse_csr_tensor(*indices, matrix.values(), shape)


def _block_diagonal(blocks: Sequence[Tensor]) -> Tensor:
    """Each block takes as many rows and columns as the largest."""
    if len(blocks) == 1:
        return blocks[0]
    rows, columns = (max(block.shape[side] for block in blocks) for side in (0, 1))
    lengths = [F.pad(block.crow_indices().diff(), (0, rows - len(block))) for block in blocks]
    return torch.sparse_csr_tensor(
        F.pad(torch.cat(lengths).cumsum(0), (1, 0)).int(),
        torch.cat([block.col_indices() + n * columns for n, block in enumerate(blocks)]),
        torch.cat([block.values() for block in blocks]),
        (len(blocks) * rows, len(blocks) * columns),
    )
