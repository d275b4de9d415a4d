import numpy as np
import scipy.linalg
import torch
from hypothesis import given
from hypothesis import strategies as st

from foodseg.vision.edges import snap_to_edges, upsample
from foodseg.vision.regions import enlarge
from foodseg.vision.spectral import normalized_cuts, smallest_eigenvectors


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
    assert (snap_to_edges(coarse, photo, 2, 4, 1e-3)[0, 0] > 0.5).nonzero()[0] == 30


def test_enlarging_smooths_stairs_and_invents_no_label():
    def disc(side):
        rows, columns = (np.indices((side, side)) + 0.5) / side - 0.5
        return np.where(np.hypot(rows, columns) < 0.4, 9, 0).astype(np.uint8)

    smooth, stairs = enlarge(disc(40), (400, 400)), disc(40).repeat(10, 0).repeat(10, 1)
    assert set(np.unique(smooth)) == {0, 9}
    assert (smooth != disc(400)).sum() < 0.7 * (stairs != disc(400)).sum()
