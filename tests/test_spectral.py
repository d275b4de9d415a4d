from dataclasses import replace

import numpy as np
import pytest
import scipy.linalg
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from drawn_meals import draw_meal
from foodseg.vision.edges import snap_to_edges, upsample
from foodseg.vision.graphs import Cues, pixel_graph
from foodseg.vision.multigrid import lowest_modes
from foodseg.vision.regions import enlarge, resized
from foodseg.vision.spectral import biased_cut, normalized_cuts, smallest_eigenvectors
from small_graphs import MILD, small_meal

CPU = torch.device("cpu")


def planted_graph(sizes, seed):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).random((len(groups),) * 2)
    weights = (noise + noise.T + 1) * np.where(groups[:, None] == groups, 1, 0.005)
    return torch.from_numpy(weights), groups


def test_the_eigensolver_agrees_with_scipy():
    affinity, _ = planted_graph([9, 14, 20], seed=0)
    degrees = np.diag(affinity.sum(dim=1))
    expected, vectors = scipy.linalg.eigh(degrees - affinity.numpy(), degrees)
    values, found = smallest_eigenvectors(affinity, 5)
    np.testing.assert_allclose(values, expected[:5], atol=1e-9)
    np.testing.assert_allclose(found.abs(), np.abs(vectors[:, :5]), atol=1e-7)


@given(st.lists(st.integers(5, 20), min_size=2, max_size=6), st.integers(0, 99))
def test_a_cut_finds_planted_groups(sizes, seed):
    affinity, groups = planted_graph(sizes, seed)
    (labels,) = normalized_cuts(affinity.float(), [len(sizes)])
    assert np.array_equal(labels[:, None] == labels, groups[:, None] == groups)


def test_a_coarse_edge_moves_towards_the_photos():
    photo = torch.zeros(3, 64, 64)
    photo[0, :, 30:] = 1
    coarse = torch.zeros(1, 8, 8)
    coarse[..., 4:] = 1
    assert (upsample(coarse, 64, 64)[0, 0] > 0.5).nonzero()[0] == 32
    snapped = snap_to_edges(coarse[None], photo[None, :, ::2, ::2], photo[None], 4, 1e-3)
    assert (snapped[0, 0, 0] > 0.5).nonzero()[0] == 30


def test_enlarging_smooths_stairs_and_invents_no_label():
    def disc(side):
        rows, columns = (np.indices((side, side)) + 0.5) / side - 0.5
        return np.where(np.hypot(rows, columns) < 0.4, 9, 0).astype(np.uint8)

    smooth, stairs = enlarge(disc(40), (400, 400)), disc(40).repeat(10, 0).repeat(10, 1)
    assert set(np.unique(smooth)) == {0, 9}
    assert (smooth != disc(400)).sum() < 0.7 * (stairs != disc(400)).sum()


def dense(graph):
    return graph.times(torch.eye(len(graph.degrees))).double().numpy()


def test_pixel_affinities_follow_equations_1_to_3():
    photo = np.random.default_rng(0).integers(100, 125, (5, 6, 3), np.uint8)
    cues = Cues(
        median=1, blur=0.5, lightness=1, colour=9, distance=3, contour=4, alpha=0.3, radius=2
    )
    graph = pixel_graph(photo, cues, CPU)
    lab = graph.colours.astype(float)
    slopes = [
        ndimage.sobel(lab[..., c], axis, mode="mirror") / 8 for c in range(3) for axis in (0, 1)
    ]
    edges = np.linalg.norm(slopes, axis=0)
    by_colour = np.exp(-(np.square(lab[2, 1] - lab[2, 3]).sum() / 9**2 + 2**2 / 3**2))
    by_contour = np.exp(-(edges[2, 1:4].max() ** 2) / 4**2)
    weights = dense(graph)
    assert weights[13, 15] == pytest.approx(
        np.sqrt(by_colour * by_contour) + 0.3 * by_contour, 1e-4
    )
    assert weights[13, 15] > 0.01
    assert weights[13, 16] == 0


@pytest.mark.parametrize("steps", [(1,), (1, 2, 4)])
def test_the_pixel_eigensolver_agrees_with_a_dense_one(steps):
    inside = np.hypot(*np.ogrid[-21:21, -28:28]) < 25
    graph = pixel_graph(small_meal(), replace(MILD, steps=steps), CPU, inside)
    weights = dense(graph)
    np.testing.assert_allclose(weights, weights.T, atol=1e-6)
    degrees = np.diag(weights.sum(axis=1))
    expected, basis = scipy.linalg.eigh(degrees - weights, degrees, subset_by_index=(0, 11))
    ((values, vectors),) = lowest_modes([graph], [12])
    assert int(graph.superpixels().max()) < len(weights) / 4
    assert values.numpy() == pytest.approx(expected, rel=0.05, abs=1e-5)
    assert np.square(basis.T @ degrees @ vectors.numpy()).sum() / 12 > 0.98


def test_the_biased_cut_with_every_eigenvector_solves_its_linear_system():
    graph = pixel_graph(resized(draw_meal(0)[0], 12, 16), MILD, CPU)
    weights, seeds = dense(graph), torch.tensor([70, 71])
    degrees = weights.sum(axis=1)
    wish = np.isin(np.arange(len(weights)), seeds) - degrees[seeds].sum() / degrees.sum()
    expected = np.linalg.solve(np.diag(1.01 * degrees) - weights, degrees * wish)
    modes = smallest_eigenvectors(torch.from_numpy(weights), len(weights))
    column = torch.from_numpy(degrees[:, None])
    assert biased_cut(*modes, seeds, column, -0.01).numpy() == pytest.approx(expected, abs=1e-6)
    assert biased_cut(*modes, seeds, column, gamma=1)[seeds].min() > 0  # far above the limit
