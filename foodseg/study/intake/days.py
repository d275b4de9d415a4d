"""A study's intake by item and by participant's day. NaN is unknown, and never counts as zero."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from foodseg import names
from foodseg.nutrition.hei import hei_scores
from foodseg.nutrition.nutrients import EVERY
from foodseg.progress import Progress, silent
from foodseg.store.amounts import usual_meals
from foodseg.store.database import reading
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.study.access.rights import VIEWER, study_for
from foodseg.study.intake.estimating import Estimator
from foodseg.study.intake.meals import MealIntake, meal_intakes
from foodseg.study.intake.servings import Serving

_EXPECTED_FROM = 0.6  # a meal is expected if this share of the study's days has it
_LONGEST_GAP = 3  # days without photos; a longer pause is taken to lie between two recordings


@dataclass
class Day:
    """An undated meal, or one without a participant, is a day of its own."""

    participant: str | None
    date: date | None
    number: int  # among the participant's, from 1
    meals: list[MealIntake] = field(default_factory=list)

    @property
    def left_out(self) -> list[MealIntake]:
        return [meal for meal in self.meals if meal.left_out]


class Intake:
    def __init__(
        self, meals: list[MealIntake], estimator: Estimator, usual_meals: list[str]
    ) -> None:
        self._usual_meals = usual_meals
        self.estimator, self.book = estimator, estimator.book
        self.left_out = Counter(meal.left_out for meal in meals if meal.left_out)
        self.every_day = _days(meals)
        self.days = [day for day in self.every_day if len(day.left_out) < len(day.meals)]
        self.rows: list[tuple[int, MealIntake, Serving]] = [
            (number, meal, serving)
            for number, day in enumerate(self.days)
            for meal in day.meals
            for serving in meal.servings
        ]

    @cached_property
    def items(self) -> pd.DataFrame:
        """The nutrients eaten in each of `rows`."""
        per_gram = np.full((max(self.book) + 1, len(EVERY)), np.nan)
        for food, facts in self.book.items():
            if facts.entry:
                per_gram[food] = [facts.entry.per_100_g.get(code, np.nan) / 100 for code in EVERY]
        grams = np.array([serving.eaten for _, _, serving in self.rows], float)[:, None]
        eaten = grams * per_gram[[serving.food for _, _, serving in self.rows]]
        return pd.DataFrame(np.where(grams == 0, 0, eaten), columns=list(EVERY))

    @cached_property
    def known(self) -> pd.DataFrame:
        """For each of `days`, the sums of what is known."""
        return self._by_day(self.items)

    @cached_property
    def totals(self) -> pd.DataFrame:
        """The same, but NaN wherever an item is unknown."""
        return self.known.mask(self._by_day(self.items.isna()) > 0)

    @cached_property
    def whole_totals(self) -> pd.DataFrame:
        """The same, but NaN also for a day of which a meal was left out."""
        is_whole = [not day.left_out for day in self.days]
        return self.totals.mul(np.where(is_whole, 1, np.nan), axis=0)

    @cached_property
    def hei(self) -> pd.DataFrame:
        return hei_scores(self.whole_totals)

    @cached_property
    def gaps(self) -> list[list[str]]:
        """For each of `days`, what its totals lack, in words."""
        found = [
            [f"{meal.name or 'a meal'}: {meal.left_out}" for meal in day.left_out]
            for day in self.days
        ]
        unknown = self.items.isna()
        # A nutrient that no food has is the tables' gap, and is said once.
        given = unknown.columns[~unknown[self.items["KCAL"] != 0].all()].union(["KCAL"], sort=False)
        for index in np.flatnonzero(unknown[given].any(axis=1)).tolist():
            number, _, serving = self.rows[index]
            facts = self.book[serving.food]
            if not facts.entry:
                lack = "not matched to a food table"
            elif serving.eaten is None:
                lack = "amount unknown"
            else:
                absent = [code for code in given if code not in facts.entry.per_100_g]
                lack = f"its table has no {names.some_of(absent, 3)}"
            found[number].append(f"{facts.name}: {lack}")
        return [list(dict.fromkeys(each)) for each in found]

    @cached_property
    def flags(self) -> list[list[str]]:
        """For each of `days`: missing meals and days, and implausible energy."""
        dated = [day for day in self.every_day if day.participant and day.date]
        photographed = {(day.participant, day.date) for day in dated}
        limits, flags = self.estimator.settings, []
        for day, whole, known in zip(
            self.days, self.whole_totals["KCAL"], self.known["KCAL"], strict=True
        ):
            found = []
            if day.participant and day.date:
                found += [
                    f"no {name}" for name in self._usual_meals if name not in _meal_names(day)
                ]
                earlier = [
                    (day.participant, day.date - timedelta(n)) in photographed
                    for n in range(1, _LONGEST_GAP + 2)
                ]
                if any(earlier) and not earlier[0]:
                    found.append(
                        f"no photos for {names.counted(earlier.index(True), 'day')} before"
                    )
                if whole < limits.least_kcal:
                    found.append(f"under {limits.least_kcal:,} kcal")
            flags.append(
                found + [f"over {limits.most_kcal:,} kcal"] * bool(known > limits.most_kcal)
            )
        return flags

    @property
    def unmatched_foods(self) -> set[int]:
        foods = {serving.food for _, _, serving in self.rows} - {UNIDENTIFIED_NUMBER}
        return {food for food in foods if not self.book[food].entry}

    def basis(self) -> str:
        meals = sum(len(day.meals) - len(day.left_out) for day in self.days)
        left_out = "; ".join(
            f"{names.counted(n, 'meal')} {why}" for why, n in self.left_out.items()
        )
        return (
            f"{names.counted(len(self.rows), 'item')} in {names.counted(meals, 'meal')}, on "
            f"{names.counted(len(self.days), 'day')}." + f" Left out: {left_out}." * bool(left_out)
        )

    def _by_day(self, table: pd.DataFrame) -> pd.DataFrame:
        days = [number for number, _, _ in self.rows]
        return table.groupby(np.array(days, int)).sum().reindex(range(len(self.days)), fill_value=0)


def read_intake(
    study: str,
    unreviewed: bool = False,
    progress: Progress = silent,
    participant: str | None = None,
) -> Intake:
    with reading() as session:
        usual = usual_meals(session, study_for(session, study, VIEWER).id, _EXPECTED_FROM)
    return Intake(*meal_intakes(study, unreviewed, progress, participant), usual)


def _days(meals: list[MealIntake]) -> list[Day]:
    days: dict[object, Day] = {}
    counts: dict[str | None, int] = defaultdict(int)
    for meal in sorted(meals, key=_in_a_diary):
        key = (meal.participant, meal.day) if meal.participant and meal.day else meal.id
        if key not in days:
            counts[meal.participant] += 1
            days[key] = Day(meal.participant, meal.day, counts[meal.participant])
        days[key].meals.append(meal)
    return list(days.values())


def _in_a_diary(meal: MealIntake) -> tuple[object, ...]:
    who = names.natural_key(meal.participant or "")
    return not meal.participant, who, meal.day or date.max, meal.clock or time.max, meal.id


def _meal_names(day: Day) -> set[str]:
    return {names.key(meal.name) for meal in day.meals if meal.name}
