"""The figures, against cases worked on paper and against scikit-learn."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from foodseg.metrics.bootstrap import Bootstrap
from foodseg.metrics.confidence import Acceptance, Calibration
from foodseg.metrics.items import Claim
from foodseg.metrics.outlines import THRESHOLDS, boundary_counts, region_curve
from foodseg.metrics.scores import Scores
from foodseg.metrics.tally import tally

seeds = st.integers(0, 10**6)


def row(text):
    """A picture one pixel high, a digit a pixel."""
    return np.array([[int(digit) for digit in text.replace(" ", "")]], np.uint8)


def as_said(truth, said):
    """A tally in which each food of `said` is one item."""
    return tally(truth, said, [Claim(food, 0.5, [food]) for food in range(1, 10)])


def test_pixel_figures_of_a_worked_example():
    scores = Scores([as_said(row("0000 3333 77"), row("0009 3337 07"))])
    total = scores.total
    assert scores.classes.tolist() == [0, 3, 7, 9]
    assert total.precision.tolist() == [3 / 4, 1, 1 / 2, 0]
    assert total.recall[:3].tolist() == [3 / 4, 3 / 4, 1 / 2]
    assert np.isnan([total.recall[3], total.iou[3], total.boundary[3]]).all()
    assert total.miou == pytest.approx((3 / 5 + 3 / 4 + 1 / 3) / 3)
    assert total.macc == pytest.approx(2 / 3)
    assert total.pixel_accuracy == pytest.approx(7 / 10)
    assert total.food_iou == pytest.approx(5 / 7)
    assert total.named_iou == pytest.approx(4 / 7)


def test_item_figures_of_a_worked_example():
    truth = row("222222 3333 4444 55 000")
    items = row("111022 3333 4400 00 550")
    claims = [
        Claim(2, 0.9, [2]),  # with the next, 5 of 6 pixels: one right item in two pieces
        Claim(2, 0.8, [2]),
        Claim(7, 0.7, [7, 8, 9, 3]),  # misnamed
        Claim(4, 0.6, [4]),  # an IoU of exactly one half is no match
        Claim(2, 0.5, [2]),  # on the background
    ]
    scores = Scores([tally(truth, items, claims)])
    table = scores.confusion(True, np.arange(10))
    cells = dict(zip(zip(table.true, table.said, strict=True), table.counts, strict=True))
    assert cells == {(2, 2): 1, (3, 7): 1, (0, 4): 1, (4, 0): 1, (5, 0): 1, (0, 2): 1}
    total = scores.total
    assert (total.item_precision, total.item_recall, total.item_f1) == (1 / 4, 1 / 4, 1 / 4)
    assert (total.top1, total.top4) == (1 / 4, 2 / 4)
    assert scores.disputes() == [(0, 3, 7)]


def test_a_find_in_an_empty_photo_counts_against_precision_alone():
    right = as_said(row("0222"), row("0222"))
    total = Scores([right, as_said(row("0000"), row("0220"))]).total
    assert (total.item_precision, total.item_recall) == (1 / 2, 1)
    assert (total.precision[1], total.recall[1]) == (3 / 5, 1)


@pytest.mark.parametrize("tallies", [[], [as_said(row("00"), row("00"))]])
def test_nothing_to_count_is_no_data(tallies):
    scores = Scores(tallies)
    bootstrap = Bootstrap(scores, np.zeros(len(tallies), int))
    for figure in ("food_iou", "item_precision", "item_recall", "top1", "boundary_f", "item_kappa"):
        assert all(map(math.isnan, bootstrap.estimate(figure)))
    assert np.isnan(region_curve(scores.regions)).all()


@given(seeds)
def test_pixel_figures_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    true = rng.integers(0, 5, (3, 6, 7), np.uint8)
    said = np.where(rng.random(true.shape) < 0.6, true, rng.integers(0, 7, true.shape, np.uint8))
    scores = Scores(list(map(as_said, true, said)))
    total, pair = scores.total, (true.ravel(), said.ravel())
    means = {"labels": np.unique(true), "average": "macro"}
    assert total.miou == pytest.approx(reference.jaccard_score(*pair, **means))
    assert total.macc == pytest.approx(reference.recall_score(*pair, **means))
    assert total.pixel_accuracy == pytest.approx(reference.accuracy_score(*pair))
    assert total.pixel_kappa == pytest.approx(reference.cohen_kappa_score(*pair))
    assert total.food_iou == pytest.approx(reference.jaccard_score(pair[0] > 0, pair[1] > 0))
    table = scores.confusion(False, np.arange(7))
    normalised = reference.confusion_matrix(*pair, labels=range(7), normalize="true")
    assert table.row_shares == pytest.approx(normalised[table.true, table.said])
    assert table.row_shares.sum() == pytest.approx(normalised.sum())
    assert scores.totals_by(np.array([1, 0, 1])).pixel_accuracy[0] == (true == said)[1].mean()


@given(seeds)
def test_item_figures_agree_with_scikit_learn(seed):
    """Each photo is one pixel, and so at most one item."""
    pair = np.random.default_rng(seed).integers(0, 4, (2, 30), np.uint8)
    pair = pair[:, pair.any(axis=0)]
    total = Scores(list(map(as_said, *pair[..., None, None]))).total
    expected = reference.precision_recall_fscore_support(*pair, labels=[1, 2, 3], average="micro")
    assert [total.item_precision, total.item_recall, total.item_f1] == pytest.approx(expected[:3])
    assert total.item_kappa == pytest.approx(reference.cohen_kappa_score(*pair))


@given(seeds)
def test_curves_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    confidences = rng.integers(0, 21, 60) / 20  # with ties, and on the bins' limits
    right = np.r_[True, rng.random(59) < confidences[1:]]
    steps = Acceptance.of(confidences, right)
    precision, _, thresholds = reference.precision_recall_curve(right, confidences)
    assert steps.thresholds.tolist() == thresholds[::-1].tolist()
    assert steps.precision == pytest.approx(precision[-2::-1])
    expected = reference.average_precision_score(right, confidences)
    assert steps.average_precision(right.sum()) == pytest.approx(expected)
    assert steps.average_precision(2 * right.sum()) == pytest.approx(expected / 2)  # half missed
    bins = Calibration.of(confidences, right)
    ours = np.array([bins.accuracy, bins.confidence])[:, bins.counts > 0]
    assert ours == pytest.approx(np.array(calibration_curve(right, confidences, n_bins=10)))


def test_calibration_and_budget_of_a_worked_example():
    confidences, right = np.array([0.95, 0.95, 0.95, 0.25]), np.array([True, True, False, False])
    assert Calibration.of(confidences, right).error == pytest.approx((0.85 + 0.25) / 4)
    budget = Acceptance.of(confidences, right).at(np.array([0.96, 0.95, 0]))
    assert budget.accepted.tolist() == [0, 3, 4]
    assert budget.precision[1:].tolist() == [2 / 3, 1 / 2]


def test_regions_of_a_worked_example():
    truth, items, sureness = row("0222 20 00"), row("1110 00 02"), row("6996 99 97") * 10
    claims = [Claim(2, 0.9, [2]), Claim(3, 0.7, [3])]
    precision, recall = region_curve(Scores([tally(truth, items, claims, sureness)]).regions)
    points = dict(zip(THRESHOLDS.tolist(), zip(precision, recall, strict=True), strict=True))
    assert points[80] == (1, 2 / 4)
    assert points[50] == pytest.approx(((2 / 3 + 0) / 2, 2 / 4))
    assert points[40] == pytest.approx(((3 / 4 + 0) / 2, 3 / 4))  # a doubted background pixel joins
    assert math.isnan(points[95][0])
    assert points[95][1] == 0


@given(seeds)
def test_boundaries_agree_with_exact_distances(seed):
    noise = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=(2, 200, 300)), (0, 9, 9)
    )
    masks = noise[0] > 0.02, noise[0] + noise[1] / 2 > 0.02
    edges = [mask & ~ndimage.binary_erosion(mask, border_value=1) for mask in masks]
    near = [
        ndimage.distance_transform_edt(~edge) <= 0.0075 * math.hypot(200, 300) for edge in edges
    ]
    expected = edges[0], edges[0] & near[1], edges[1], edges[1] & near[0]
    assert boundary_counts(*masks) == tuple(each.sum() for each in expected)


def test_boundary_score_of_a_worked_example():
    total = Scores([as_said(row("0222222000 0000"), row("0222000000 2220"))]).total
    assert total.boundary_f == pytest.approx(2 * (1 / 2) * (1 / 4) / (1 / 2 + 1 / 4))


def photos_right_in(tenths):
    return Scores([as_said(row("2" * 10), row("2" * n + "0" * (10 - n))) for n in tenths])


def test_intervals_resample_people_and_agree_with_scipy():
    tenths = np.random.default_rng(1).integers(0, 11, 40)
    expected = stats.bootstrap([tenths / 10], np.mean, method="percentile", rng=0)
    each_five_times = Bootstrap(photos_right_in(tenths.repeat(5)), np.arange(40).repeat(5))
    value, *limits = each_five_times.estimate("pixel_accuracy")
    assert value == pytest.approx(tenths.mean() / 10)
    assert limits == pytest.approx(expected.confidence_interval, abs=0.01)


def test_a_difference_is_paired_and_one_person_gives_no_interval():
    tenths, people = np.random.default_rng(1).integers(1, 11, 40), np.arange(40)
    one, other = (Bootstrap(photos_right_in(tenths - n), people) for n in (0, 1))
    assert one.minus(other, "pixel_accuracy") == pytest.approx((0.1, 0.1, 0.1))
    assert math.isnan(Bootstrap(photos_right_in(tenths), people * 0).estimate("miou").low)
    rare = Scores([as_said(row("23"), row("23")), as_said(row("22"), row("20"))])
    _, common, once = Bootstrap(rare, np.arange(2)).by_class("recall")
    assert (common.low, common.high, once.value) == (0.5, 1, 1)
    assert math.isnan(once.low)
