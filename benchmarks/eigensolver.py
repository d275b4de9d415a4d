"""Our eigensolver against SciPy's: `python -m benchmarks.eigensolver PHOTO...`."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from benchmarks.datasets import read_photo
from benchmarks.reporting import report, report_machine
from foodseg.vision.engines.cam_ncut.steps import CUES
from foodseg.vision.graphs import pixel_graph
from foodseg.vision.hardware import Hardware
from foodseg.vision.multigrid import lowest_modes
from foodseg.vision.regions import resized

VECTORS = 17
SHIFT = 1e-6
TOLERANCE = 1e-2  # loose, since ours is not exact either


def by_shift_invert(laplacian: Any) -> np.ndarray:
    return eigsh(laplacian, VECTORS, sigma=-SHIFT, tol=TOLERANCE)[1]


def by_lanczos(laplacian: Any) -> np.ndarray:
    """A looser tolerance gives other vectors, since the eigenvalues are all near 1."""
    affinity = (sparse.eye_array(laplacian.shape[0]) - laplacian).tocsr()
    return eigsh(affinity, VECTORS, which="LA", ncv=60, tol=1e-5)[1]


def by_own_factors(laplacian: Any) -> np.ndarray:
    """Not one of eigsh's modes: it is handed factors in an order that suits a symmetric matrix."""
    shifted = laplacian + SHIFT * sparse.eye_array(laplacian.shape[0], format="csc")
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inverse = LinearOperator(laplacian.shape, factors.solve)
    return eigsh(laplacian, VECTORS, sigma=-SHIFT, OPinv=inverse, tol=TOLERANCE)[1]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), round(time.perf_counter() - started, 3)


def main(files: list[Path]) -> None:
    report_machine()
    device = Hardware.detect().device
    graphs = [pixel_graph(resized(read_photo(file), 240, 320), CUES, device) for file in files]
    for number, (file, graph) in enumerate(zip(files, graphs, strict=True)):
        runs = [timed(lambda g=graph: lowest_modes([g], [VECTORS])[0][1].cpu()) for _ in range(3)]  # type: ignore[misc]
        roots, links = graph.degrees.sqrt().cpu().double(), graph.weights[0].cpu().double()
        parts = links.values(), links.col_indices(), links.crow_indices()
        weights = sparse.csr_array(tuple(part.numpy() for part in parts))
        scale = sparse.diags_array(weights.sum(axis=1) ** -0.5)
        laplacian = (sparse.eye_array(len(roots)) - scale @ weights @ scale).tocsc()
        modes = [by_shift_invert, by_own_factors] + [by_lanczos] * (number == 0)  # the slowest
        theirs = {mode.__name__: timed(partial(mode, laplacian)) for mode in modes}
        exact = theirs["by_shift_invert"][0]
        report(
            file.name,
            ours=statistics.median(seconds for _, seconds in runs),
            overlap=round(np.square(exact.T @ (roots * runs[0][0]).numpy()).sum() / VECTORS, 3),
            **{name: seconds for name, (_, seconds) in theirs.items()},
        )
    _, seconds = timed(lambda: [v.cpu() for _, v in lowest_modes(graphs, [VECTORS] * len(graphs))])
    report("all in one call, which a GPU batches", ours=round(seconds / len(graphs), 3))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
