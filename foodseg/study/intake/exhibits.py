"""The intake page's charts and tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from foodseg import names
from foodseg.formats import charts
from foodseg.nutrition.hei import COMPONENTS, TOTAL, hei_scores
from foodseg.nutrition.nutrients import FOOD_GROUPS, MACROS, heading
from foodseg.study.accuracy.exhibits import Exhibit
from foodseg.study.intake.days import Day, Intake

NOBODY = "(not given)"
_MOST_BARS = 60


class IntakeView:
    """Of one participant, or of everyone."""

    def __init__(self, intake: Intake, participant: str | None) -> None:
        self._intake, self._participant = intake, participant
        self._days = [n for n, day in enumerate(intake.days) if participant in (None, _who(day))]
        self._whole = intake.whole_totals.iloc[self._days]

    @property
    def days(self) -> int:
        return len(self._days)

    def mean(self, code: str) -> tuple[float | None, int]:
        """Over the days that lack nothing of it, and their number."""
        known = self._whole[code].dropna()
        return (float(known.mean()) if len(known) else None), len(known)

    def mean_hei(self) -> tuple[float | None, int]:
        """Over participants, and the number of days."""
        scores, days = self._hei_by_participant()
        return (float(scores[TOTAL].mean()) if scores[TOTAL].notna().any() else None), days

    def by_day_and_meal(self, code: str) -> Exhibit:
        intake, label = self._intake, heading(code)
        chosen = set(self._days if self._participant else self._whole[code].dropna().index)
        parts = pd.DataFrame(
            [
                (number, self._date(intake.days[number]), names.key(meal.name or NOBODY), amount)
                for (number, meal, _), amount in zip(intake.rows, intake.items[code], strict=True)
                if number in chosen
            ],
            columns=["number", "Day", "Meal", label],
        ).astype({label: float})
        table = parts.groupby(["Day", "Meal"], sort=False)[label].sum(min_count=1).reset_index()
        table[label] = (
            table[label] / table["Day"].map(parts.groupby("Day")["number"].nunique())
        ).round(1)
        reading = (
            "Each bar is a day, by meal, of what is known; the table of days says what it lacks."
        )
        if not self._participant:
            table = table.sort_values("Day", kind="stable")
            reading = "Each bar is the mean over participants whose day lacks nothing, by meal."
        latest = table[table["Day"].isin(table["Day"].unique()[-_MOST_BARS:])]
        return Exhibit(
            f"{label} by day and meal",
            reading,
            table,
            partial(charts.bars, latest, "Day", label, "Meal"),
        )

    def day_table(self, codes: Sequence[str]) -> Exhibit:
        intake, days = self._intake, [self._intake.days[n] for n in self._days]
        table = pd.DataFrame(
            {"Participant": list(map(_who, days)), "Day": [_day(day) for day in days]}
        )
        for code in dict.fromkeys(codes):
            table[heading(code)] = intake.totals[code].iloc[self._days].round(1).to_numpy()
        table[TOTAL] = intake.hei[TOTAL].iloc[self._days].round(1).to_numpy()
        remarks = [
            [*intake.flags[n], *(f"lacks {gap}" for gap in intake.gaps[n])] for n in self._days
        ]
        table.insert(3, "Flags and gaps", ["; ".join(each) for each in remarks])
        reading = "A total has no data if any of its items is unknown; its gaps say why."
        return Exhibit(
            "Days", reading, table.drop(columns=["Participant"] * bool(self._participant))
        )

    def item_table(self) -> Exhibit:
        intake, chosen = self._intake, set(self._days)
        rows = [
            (
                _day(intake.days[n]),
                meal.name or "",
                intake.book[s.food].name,
                s.served,
                s.eaten,
                kcal,
                s.source,
                s.share_source,
            )
            for (n, meal, s), kcal in zip(intake.rows, intake.items["KCAL"], strict=True)
            if n in chosen
        ]
        figures = ["Served (g)", "Eaten (g)", heading("KCAL")]
        table = pd.DataFrame(
            rows, columns=["Day", "Meal", "Food", *figures, "Served, from", "Eaten, from"]
        )
        reading = "Eaten is what was served, less what was left."
        return Exhibit("Items", reading, table.astype(dict.fromkeys(figures, float)).round(1))

    def participant_table(self) -> Exhibit:
        groups = self._whole.groupby(self._people(), sort=False)
        flagged = (
            pd.Series([bool(self._intake.flags[n]) for n in self._days])
            .groupby(self._people())
            .sum()
        )
        table = pd.DataFrame(
            {"Days": groups.size(), "Whole days": groups["KCAL"].count(), "Flagged": flagged}
        )
        table = table.join(groups[list(MACROS)].mean().rename(columns=heading))
        table[TOTAL] = self._hei_by_participant()[0][TOTAL]
        table = table.loc[list(dict.fromkeys(self._people()))].round(1)
        reading = "Means a day, over each participant's days that lack nothing."
        return Exhibit("Participants", reading, table.rename_axis("Participant").reset_index())

    def food_groups(self) -> Exhibit:
        rows = [(heading(code), *self.mean(code)) for code in FOOD_GROUPS]
        table = pd.DataFrame(rows, columns=["Food group", "Mean a day", "Days"])
        reading = "USDA's food pattern equivalents, over the days that lack nothing."
        return Exhibit("Food groups", reading, table.astype({"Mean a day": float}).round(1))

    def hei_components(self) -> Exhibit:
        means = self._hei_by_participant()[0].mean()
        rows = [
            (name, means[name], each.points, 100 * means[name] / each.points)
            for name, each in COMPONENTS.items()
        ]
        table = pd.DataFrame(
            rows, columns=["Component", "Score", "Of", "Share of full marks"]
        ).round(1)
        reading = (
            "Each is scored on a participant's whole days together; further right is healthier."
        )
        draw = partial(charts.dots, table, "Component", "Share of full marks")
        return Exhibit(f"{TOTAL} components", reading, table.dropna(), draw)

    def _hei_by_participant(self) -> tuple[pd.DataFrame, int]:
        scored = self._intake.hei[TOTAL].iloc[self._days].notna().to_numpy()
        sums = self._whole[scored].groupby(self._people()[scored]).sum()
        return hei_scores(sums), int(scored.sum())

    def _people(self) -> np.ndarray:
        return np.array([_who(self._intake.days[n]) for n in self._days], object)

    def _date(self, day: Day) -> str:
        return _day(day) if self._participant or day.date else "undated"


def _who(day: Day) -> str:
    return day.participant or NOBODY


def _day(day: Day) -> str:
    return day.date.isoformat() if day.date else f"undated {day.number}"
