"""For whom, when and in which photos it fails."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

import numpy as np
import pandas as pd

from foodseg import names
from foodseg.formats import charts
from foodseg.formats.charts import HIGH, LOW
from foodseg.metrics.bootstrap import Bootstrap
from foodseg.store.tallies import TruePhoto
from foodseg.study.accuracy import samples
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits import Exhibit, shares
from foodseg.study.accuracy.figures import HEADLINES, in_per_cent

PARTICIPANT, MEAL, DATE, PHASE = SLICES = "Participant", "Meal", "Date", "Before or after"
_NOT_GIVEN = "(not given)"
_MOST_DRAWN = 40
_PERIODS: tuple[Callable[[date], str], ...] = (
    date.isoformat,
    lambda day: f"week of {day - timedelta(day.weekday())}",
    lambda day: f"{day:%Y-%m}",
    lambda day: f"{day:%Y}",
)


def slices(evaluation: Evaluation, by: str, figure: str) -> Exhibit:
    photos, label = evaluation.sample.scored, HEADLINES[figure].label
    groups, keys = pd.factorize(pd.Series(_keys(photos, by)).fillna(_NOT_GIVEN), sort=True)
    table = pd.DataFrame(
        {
            by: keys,
            "Photos": pd.Series([photo.id for photo in photos]).groupby(groups).nunique(),
            label: shares(getattr(evaluation.scores.totals_by(groups), figure)),
        }
    )
    reading = f"Each dot is one {by.lower()}, with the number of photos, the lowest first"
    if by == PARTICIPANT or len(table) > _MOST_DRAWN:
        table = table.sort_values(label, kind="stable")
        reading += f"; the lowest {_MOST_DRAWN} are drawn." if len(table) > _MOST_DRAWN else "."
    else:
        parts = ([photos[n] for n in np.flatnonzero(groups == k)] for k in range(len(keys)))
        limits = [in_per_cent(bootstrap_of(part).estimate(figure))[1:] for part in parts]
        table[[LOW, HIGH]] = np.array(limits, float)
        reading = "Each dot rests on that number of photos, and its line is the 95% interval."
    drawn = table.head(_MOST_DRAWN)
    drawn = drawn.assign(row=drawn[by] + drawn["Photos"].map(" ({:,})".format))
    return Exhibit(f"By {by.lower()}", reading, table, partial(charts.dots, drawn, "row", label))


def has_slices(evaluation: Evaluation, by: str) -> bool:
    return len(set(_keys(evaluation.sample.scored, by))) > 1


def bootstrap_of(photos: Sequence[TruePhoto]) -> Bootstrap:
    return Bootstrap(samples.scores_of(photos), samples.participants_of(photos))


def worst_photos(evaluation: Evaluation, most: int) -> tuple[list[TruePhoto], Exhibit]:
    """A photo without food, in which none was found, has nothing wrong."""
    totals, scored = evaluation.scores.by_photo(), evaluation.sample.scored
    right = np.nan_to_num(totals.named_iou, nan=1)
    rows = evaluation.sample.once_each(np.argsort(right, kind="stable"))[:most]
    table = pd.DataFrame(
        {
            "Photo": [scored[n].name for n in rows],
            "Participant": [scored[n].participant or "" for n in rows],
            "Food area right": shares(right[rows]),
            "True items": totals.item_true[rows, 1].astype(int),
            "Right items": totals.item_hits[rows, 1].astype(int),
            "Spurious items": totals.item_true[rows, 0].astype(int),
        }
    )
    reading = "These have the smallest share of their true or found food area rightly named."
    return [scored[n] for n in rows], Exhibit("The worst photos", reading, table)


def _keys(photos: Sequence[TruePhoto], by: str) -> list[str | None]:
    if by == PARTICIPANT:
        return [photo.participant for photo in photos]
    if by == MEAL:
        return [photo.meal and names.key(photo.meal) for photo in photos]
    if by == PHASE:
        return [photo.phase for photo in photos]
    days = {photo.day for photo in photos if photo.day}
    fitting = (each for each in _PERIODS if len(set(map(each, days))) < _MOST_DRAWN)
    period = next(fitting, _PERIODS[-1])
    period_of = {day: period(day) for day in days}
    return [period_of[photo.day] if photo.day else None for photo in photos]
