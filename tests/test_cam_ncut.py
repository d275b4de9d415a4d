"""The cam-ncut engine's parts, against the paper's equations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from drawn_meals import draw_meal
from foodseg.progress import silent
from foodseg.vision.backbones.vgg import Vgg
from foodseg.vision.engines.cam_ncut import engine, seeds
from foodseg.vision.engines.cam_ncut.classifier import Classifier, learn
from foodseg.vision.engines.cam_ncut.network import POOLINGS, Gmap, Head
from foodseg.vision.hardware import Hardware
from foodseg.vision.prediction import Example, Food
from foodseg.vision.weights import VGG, weights_folder

sides = st.integers(1, 30)


def maps(rows, columns):
    return torch.rand(3, rows, columns, generator=torch.Generator().manual_seed(0))


@given(sides, sides)
def test_gmap_has_average_and_max_pooling_as_its_limits_at_any_size(rows, columns):
    given = maps(rows, columns)
    assert POOLINGS["GAP"](given) == pytest.approx(given.mean(dim=(1, 2)))
    assert POOLINGS["GMP"](given) == pytest.approx(given.amax(dim=(1, 2)))


@given(sides, sides, sides)
def test_gmap_follows_equation_1(side, alpha, beta):
    alpha, given = min(alpha, side), maps(side, side).numpy()
    starts = [n * beta for n in range((side - alpha) // beta + 1)]
    windows = [
        given[:, y : y + alpha, x : x + alpha].max(axis=(1, 2)) for y in starts for x in starts
    ]
    pooled = Gmap(alpha, beta, adaptive=False)(torch.from_numpy(given))
    assert pooled.numpy() == pytest.approx(np.mean(windows, axis=0), 1e-5)


def test_the_adaptive_kernel_gives_the_same_for_a_map_twice_the_size():
    small = maps(14, 14)
    large = small.repeat_interleave(2, 1).repeat_interleave(2, 2)
    assert Gmap(4, 2)(large) == pytest.approx(Gmap(4, 2)(small))
    assert Gmap(4, 2, adaptive=False)(large) != pytest.approx(Gmap(4, 2)(small))


def test_under_average_pooling_a_class_scores_the_mean_of_its_map():
    head, features = Head(3, POOLINGS["GAP"]).eval().requires_grad_(False), torch.rand(5, 7, 512)
    means = head.activation_maps(features).mean(dim=(1, 2))
    assert head(features) == pytest.approx(means + head.classify.bias, abs=1e-5)


def test_belief_propagation_of_a_worked_example():
    cam, fine, coarse = np.array([[1.0, 0, 0, 0]]), np.array([[0, 0, 1, 1]]), np.zeros((1, 4), int)
    assert seeds.propagated(cam, [fine, coarse]) == pytest.approx(np.array([[7, 3, 1, 1]]) / 7)


def test_the_trimap_finds_three_levels_and_seeds_lie_on_the_highest():
    expected = np.array([0, 0, 0, 1, 2]).repeat(20) * np.ones((40, 1), int)
    belief = (0.1 + 0.4 * expected + np.random.default_rng(0).normal(0, 0.02, expected.shape)).clip(
        0, 1
    )
    classes = seeds.trimap(belief)
    assert (classes == expected).all()
    chosen = seeds.sample_seeds(classes, belief)
    assert len(chosen) == 2 * 4 + 1
    assert (expected.ravel()[chosen] == 2).all()


def test_a_tuned_trunk_is_stored_and_used(tmp_path):
    """As on a GPU, but for two steps."""
    foods = [Food(1, "a"), Food(2, "b")]
    examples = [Example(str(n), lambda n=n: draw_meal(n)[0], foods=(foods[n],)) for n in range(2)]
    vgg = Vgg(weights_folder(VGG), Hardware.detect())
    before = vgg.features[0].weight.clone()
    tuned = learn(examples, vgg, tmp_path, silent, tune_trunk=True, steps=2)
    stored = Classifier.from_bytes(tuned.to_bytes(), before.device)
    assert not torch.equal(stored.trunk["features.0.weight"], before.cpu())
    photo = draw_meal(0)[0]
    (steps,) = engine.predictor(foods, tuned.to_bytes(), silent).steps([photo])
    assert steps.chances == pytest.approx(tuned.chances(*vgg([photo])).cpu().numpy(), abs=1e-6)
