"""Whether confidences can be believed, and how much review they could save."""

from functools import partial

import numpy as np
import pandas as pd

from foodseg.formats import charts
from foodseg.metrics.confidence import Acceptance, Calibration
from foodseg.metrics.confusion import ratio
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits import Exhibit, shares

THRESHOLD, SAVED, WRONG = "Accept from", "Work saved", "Wrong among the accepted"


def calibration(evaluation: Evaluation) -> Exhibit:
    bins = Calibration.of(*evaluation.claims)
    table = pd.DataFrame(
        {
            "Confidence": shares(bins.confidence),
            "Right": shares(bins.accuracy),
            "Items": bins.counts,
        }
    )[bins.counts > 0]
    error = "no data" if np.isnan(bins.error) else f"{bins.error:.3f}"
    return Exhibit(
        "Calibration",
        "On the dotted line, items are right as often as their confidence says; the mean gap "
        f"(expected calibration error) is {error}.",
        table,
        partial(charts.lines, table, "Confidence", "Right", "Items", diagonal=True),
    )


def review_budget(evaluation: Evaluation, by_photo: bool) -> Exhibit:
    confidences, right = _whole_photos(evaluation) if by_photo else evaluation.claims
    thresholds = np.arange(100, -1, -1)
    steps = Acceptance.of(confidences, right).at(thresholds / 100)
    table = pd.DataFrame(
        {
            THRESHOLD: thresholds,
            "Accepted": steps.accepted,
            SAVED: shares(ratio(steps.accepted, np.array(len(right)))),
            WRONG: shares(1 - steps.precision),
        }
    )
    reading = (
        "Accept each photo whose least sure item reaches a confidence, and this share needs no "
        "review, while this share of those has a wrong or missed item."
        if by_photo
        else "Accept each item that reaches a confidence, and this share needs no review, while "
        "this share of those is wrong (food that was missed is not counted)."
    )

    def draw() -> charts.go.Figure:
        figure = charts.lines(table.drop_duplicates("Accepted"), SAVED, WRONG, THRESHOLD)
        return figure.update_yaxes(range=None, rangemode="tozero")

    return Exhibit(f"Review budget by {'photo' if by_photo else 'item'}", reading, table, draw)


def budget_in_words(budget: Exhibit, threshold: int, unit: str) -> str:
    row = budget.table.set_index(THRESHOLD).loc[threshold]
    if not row["Accepted"]:
        return f"No {unit} reaches {threshold}% confidence."
    return (
        f"Accept every {unit} from {threshold}% confidence, and {row[SAVED]:.0f}% of the work "
        f"goes away; {row[WRONG]:.1f}% of those {row['Accepted']:,.0f} would be wrong."
    )


def _whole_photos(evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """A photo in which nothing was found is as doubtful as any."""
    scores = evaluation.scores
    lowest = np.full(scores.photos, np.nan)
    np.fmin.at(lowest, scores.item_photo, scores.items["confidence"])
    is_wrong = scores.items["true"] != scores.items["said"]
    return np.nan_to_num(lowest), np.bincount(scores.item_photo, is_wrong, scores.photos) == 0
