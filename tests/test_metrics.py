import json
import math

import numpy as np
import pytest

import foodseg
from foodseg.metrics.confusion import Confusion, count_pairs
from support import SHARED, run_python


def test_figures_of_a_worked_example():
    true = np.array([[0, 0, 0, 0, 3, 3, 3, 3, 7, 7]])
    said = np.array([[0, 0, 0, 9, 3, 3, 3, 7, 0, 7]])
    confusion = Confusion.from_pairs(count_pairs(true, said))
    assert confusion.classes == [0, 3, 7, 9]
    assert confusion.precision.tolist() == [3 / 4, 1, 1 / 2, 0]
    assert confusion.recall[:3].tolist() == [3 / 4, 3 / 4, 1 / 2]
    assert math.isnan(confusion.recall[3])
    assert confusion.mean_iou == pytest.approx((3 / 5 + 3 / 4 + 1 / 3) / 3)
    assert confusion.mean_accuracy == pytest.approx(2 / 3)
    assert confusion.food_iou == pytest.approx(5 / 7)


def test_no_pixels_is_no_data():
    confusion = Confusion.from_pairs([])
    assert all(map(math.isnan, (confusion.mean_iou, confusion.mean_accuracy, confusion.food_iou)))


@pytest.mark.shared
def test_evaluate_agrees_with_the_independent_scorer(trained, tmp_path):
    evaluation = foodseg.evaluate("drawn").as_dict()
    foodseg.export("drawn", tmp_path / "out")
    scored = run_python(SHARED.parent / "tools" / "score.py", trained, tmp_path / "out")
    figures = json.loads(scored.stdout)
    assert figures == {key: evaluation[key] for key in ("miou", "macc", "food_iou", "photos")}
