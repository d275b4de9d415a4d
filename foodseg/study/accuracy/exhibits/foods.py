"""Accuracy food by food, and of outlines."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from foodseg.formats import charts
from foodseg.formats.charts import HIGH, LOW
from foodseg.metrics.outlines import BOUNDARY_TOLERANCE, THRESHOLDS, region_curve
from foodseg.names import per_cent
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits import Exhibit, shares
from foodseg.study.accuracy.figures import in_per_cent

_MOST_POINTS = 200  # on one curve


def food_table(evaluation: Evaluation) -> Exhibit:
    """Accuracy and its average are those of Table I in the multilevel paper."""
    intervals = [in_per_cent(each)[1:] for each in evaluation.bootstrap.by_class("recall")]
    intervals += [[None, None]] * (len(evaluation.foods) - len(intervals))
    rows = [
        (f.food, f.true_items, f.recall, *limits, f.precision, f.iou, f.average_precision)
        for f, limits in zip(evaluation.foods, intervals, strict=True)
    ]
    average = in_per_cent(evaluation.bootstrap.estimate("macc"))
    items = sum(food.true_items for food in evaluation.foods)
    rows.append(("(average)", items, *average, None, evaluation.miou, None))
    figures = ["Accuracy", LOW, HIGH, "Precision", "Overlap", "Average precision"]
    table = pd.DataFrame(rows, columns=["Food", "True items", *figures])
    return Exhibit(
        "Each food",
        "Accuracy is the share of a food's true area that gets its name, and precision is the "
        "share of the area with that name that deserves it.",
        table.astype(dict.fromkeys(figures, float)),
    )


def commonest_foods(evaluation: Evaluation, most: int) -> list[str]:
    foods = sorted((f for f in evaluation.foods if f.true_items), key=lambda f: -f.true_items)
    return [food.food for food in foods[:most]]


def precision_recall(evaluation: Evaluation, chosen: Sequence[str]) -> Exhibit:
    rows = []
    for number, food in zip(evaluation.scores.classes.tolist(), evaluation.foods, strict=False):
        if food.food in chosen and food.true_items:
            steps = evaluation.acceptance(number)
            label = f"{food.food} (AP {per_cent(food.average_precision)})"
            points = steps.thresholds, steps.right / food.true_items, steps.precision
            every = len(steps.thresholds) // _MOST_POINTS + 1
            curve = shares(np.column_stack(points))[::-every][::-1].tolist()
            rows += [(label, *point) for point in curve or [(None, 0, None)]]
    table = pd.DataFrame(rows, columns=["Food", "Confidence", "Recall", "Precision"])
    return Exhibit(
        "Precision and recall of items",
        "Each curve takes in a food's found items from the surest down; the nearer it stays to the "
        "top right, the higher its average precision (AP).",
        table,
        partial(charts.lines, table, "Recall", "Precision", "Confidence", "Food"),
    )


def region_precision_recall(evaluations: Sequence[Evaluation]) -> Exhibit:
    rows = [
        (evaluation.source.label, threshold, *point)
        for evaluation in evaluations
        for threshold, *point in zip(
            THRESHOLDS, *map(shares, region_curve(evaluation.scores.regions)), strict=True
        )
    ]
    table = pd.DataFrame(rows, columns=["Results", "Threshold", "Precision", "Recall"])
    series = "Results" if len(evaluations) > 1 else None
    return Exhibit(
        "Precision and recall of regions",
        "Each point keeps only the pixels above one confidence, and averages over each food in "
        "each photo; the top right is best.",
        table,
        partial(charts.lines, table, "Recall", "Precision", "Threshold", series),
    )


def boundaries(evaluation: Evaluation) -> Exhibit:
    estimates = zip(evaluation.foods, evaluation.bootstrap.by_class("boundary"), strict=False)
    table = pd.DataFrame(
        [
            (food.food, *in_per_cent(each))
            for food, each in estimates
            if food.boundary_f is not None
        ],
        columns=["Food", "Boundary F-score", LOW, HIGH],
    ).sort_values("Boundary F-score", kind="stable")
    return Exhibit(
        "Boundary F-score of each food",
        f"A food scores 100% if its true and found outlines never lie more than "
        f"{BOUNDARY_TOLERANCE:.2%} of the photo's diagonal apart; lines are 95% intervals.",
        table,
        partial(charts.dots, table, "Food", "Boundary F-score"),
    )
