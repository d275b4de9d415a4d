"""Several results on the same photos: runs, engines, and models that learned from more or less."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from foodseg.formats import charts
from foodseg.formats.charts import HIGH, LOW
from foodseg.names import counted
from foodseg.study.accuracy.evaluation import Evaluation, side_by_side
from foodseg.study.accuracy.exhibits import Exhibit
from foodseg.study.accuracy.figures import HEADLINES, in_per_cent
from foodseg.study.accuracy.sources import sources

_ON_THE_CURVE = "miou", "item_f1", "top1"


def figures_side_by_side(sides: Sequence[Evaluation]) -> Exhibit:
    table = pd.DataFrame(
        [
            (headline.label, side.source.label, headline.value, headline.low, headline.high)
            for side in sides
            for headline in side.headlines
        ],
        columns=["Figure", "Results", "Value", LOW, HIGH],
    )
    return Exhibit(
        "Side by side",
        f"Each dot is a figure on the same {counted(sides[0].photos, 'photo')}, and its line is "
        "the 95% interval.",
        table,
        partial(charts.dots, table, "Figure", "Value", "Results"),
    )


def paired_differences(first: Evaluation, other: Evaluation) -> Exhibit:
    rows = []
    for ours, theirs in zip(first.headlines, other.headlines, strict=True):
        gap, low, high = in_per_cent(first.bootstrap.minus(other.bootstrap, ours.key))
        verdict = "better" if (low or 0) > 0 else "worse" if (high or 0) < 0 else "unclear"
        rows.append((ours.label, ours.value, theirs.value, gap, low, high, verdict))
    figures = ["This", "The other", "Difference", LOW, HIGH]
    return Exhibit(
        "Paired differences",
        f"This is “{first.source.label}” and the other is “{other.source.label}”, on the same "
        f"{counted(first.photos, 'photo')}; a difference is clear if its interval omits zero.",
        pd.DataFrame(rows, columns=["Figure", *figures, "This is"]).astype(
            dict.fromkeys(figures, float)
        ),
    )


def learning_curve(evaluation: Evaluation) -> Exhibit | None:
    """From the engine's latest measured curve, or else from the models that the study has had."""
    study, engine = evaluation.study, evaluation.engine
    curves = [each for each in sources(study, curves=True) if each.engine == engine]
    runs = [each for each in sources(study) if each.engine == engine and not each.design]
    by_size = {
        each.learned_from[0]: each for each in (curves[0].each_run() if curves else runs[::-1])
    }
    if len(by_size) < 2:
        return None
    points = side_by_side(study, [by_size[size] for size in sorted(by_size)], evaluation.truth)
    if not points[0].photos:
        return None
    table = pd.DataFrame(
        [
            (HEADLINES[key].label, each.learned_from, *in_per_cent(each.bootstrap.estimate(key)))
            for key in _ON_THE_CURVE
            for each in points
        ],
        columns=["Figure", "Photos learned from", "Value", LOW, HIGH],
    )
    return Exhibit(
        "Accuracy against reviewed photos",
        f"Each point is a model, scored on the same {counted(points[0].photos, 'photo')} of other "
        "participants; while the lines still rise, more review pays.",
        table,
        partial(
            charts.lines, table, "Photos learned from", "Value", "Figure", "Figure", counted=True
        ),
    )
