"""Which meals wait for whom, and how far the review has got."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import cycle
from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.store import meals as meal_store
from foodseg.store import revisions
from foodseg.store.database import reading
from foodseg.store.meals import PhotoStage
from foodseg.store.schema.experiment import REVIEWED, Study
from foodseg.study.access.rights import (
    INVESTIGATOR,
    VIEWER,
    changing,
    study_for,
)

ORDERS = {"day": "By participant and day", "doubt": "Least confident first"}
SELECTIONS = {"waiting": "Waiting for me", "flagged": "Flagged", "all": "All meals"}


@dataclass
class QueuedMeal:
    id: int
    participant: str | None
    day: date | None
    name: str | None
    assignee: str | None
    double: bool  # set aside for a blind second review
    photos: list[PhotoStage] = field(default_factory=list)  # before, then after
    reviewers: list[str] = field(default_factory=list)
    second_reviewers: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def done(self) -> bool:
        return all(photo.review in REVIEWED for photo in self.photos)

    @property
    def second_done(self) -> bool:
        return all(photo.second_review in REVIEWED for photo in self.photos)

    @property
    def flagged(self) -> bool:
        return any(photo.flagged for photo in self.photos)

    @property
    def clock(self) -> time | None:
        return min((photo.clock for photo in self.photos if photo.clock), default=None)

    @property
    def confidence(self) -> float | None:
        known = (photo.confidence for photo in self.photos if photo.confidence is not None)
        return min(known, default=None)

    @property
    def title(self) -> str:
        parts = self.participant, self.name, names.day_in_words(self.day)
        return " · ".join(filter(None, parts)) or self.photos[0].name

    @property
    def status(self) -> str:
        if all(photo.review == "unusable" for photo in self.photos):
            return "Unusable"
        if self.done:
            return "Needs a second review" if self.double and not self.second_done else "Accepted"
        if self.reviewers:
            return "In progress"
        return "Waiting" if all(photo.ready for photo in self.photos) else "Not analysed"

    def is_blind_for(self, reviewer: str) -> bool:
        """Whether this person gives the second review, without seeing the first."""
        if self.second_reviewers:
            return _among(reviewer, self.second_reviewers)
        return self.status == "Needs a second review" and not _among(reviewer, self.reviewers)

    def waits_for(self, reviewer: str) -> bool:
        if self.is_blind_for(reviewer):
            return not self.second_done
        owners = [self.assignee] if self.assignee else self.reviewers
        return self.status in ("Waiting", "In progress") and (
            not owners or _among(reviewer, owners)
        )


@dataclass(frozen=True)
class Queue:
    meals: list[QueuedMeal]  # by participant, day and time
    double_share: int  # per cent

    def selected(self, reviewer: str, selection: str, order: str) -> list[QueuedMeal]:
        return [meal for meal in self.ordered(order) if _is_selected(meal, reviewer, selection)]

    def ordered(self, order: str) -> list[QueuedMeal]:
        # A photo in which nothing was found is as doubtful as any.
        return (
            sorted(self.meals, key=lambda m: m.confidence or 0) if order == "doubt" else self.meals
        )

    def after(self, meal_id: int, reviewer: str, selection: str, order: str) -> list[QueuedMeal]:
        """The selected meals that follow this one, going round to the start."""
        meals = self.ordered(order)
        at = next(index for index, meal in enumerate(meals) if meal.id == meal_id)
        return [m for m in meals[at + 1 :] + meals[:at] if _is_selected(m, reviewer, selection)]

    @property
    def done(self) -> int:
        return sum(meal.done for meal in self.meals)

    @property
    def median_seconds(self) -> float | None:
        times = [meal.seconds for meal in self.meals if meal.done and meal.seconds]
        return statistics.median(times) if times else None

    @property
    def people(self) -> list[str]:
        everyone = (
            name
            for meal in self.meals
            for name in (meal.assignee, *meal.reviewers, *meal.second_reviewers)
        )
        return sorted({names.key(name): name for name in everyone if name}.values(), key=names.key)


def read_queue(study: str) -> Queue:
    with reading() as session:
        return queue_of(session, study_for(session, study, VIEWER))


def queue_of(session: Session, row: Study, *conditions: ColumnElement[bool]) -> Queue:
    meals: dict[int, QueuedMeal] = {}
    for details, photo in meal_store.photo_stages(session, row.id, *conditions):
        double = details.id * 61 % 100 < row.double_share  # 61 spreads any share evenly
        meals.setdefault(details.id, QueuedMeal(*details, double)).photos.append(photo)
    for meal_id, author, second, seconds in revisions.work_by_meal(session, row.id, *conditions):
        meal = meals[meal_id]
        (meal.second_reviewers if second else meal.reviewers).append(author)
        meal.seconds += 0 if second else seconds
    return Queue(sorted(meals.values(), key=in_a_diary), row.double_share)


def assign(study: str, participants: Sequence[str], reviewers: Sequence[str]) -> int:
    """Deal unfinished meals to reviewers, a participant's day at a time, and say how many.

    No participants means all; no reviewers means that anyone may take them.
    """
    turns = cycle([names.checked(name, "reviewer's name") for name in reviewers] or [""])
    with changing(study, INVESTIGATOR, "Assigned meals") as (session, row):
        days = defaultdict(list)
        for meal in queue_of(session, row).meals:
            if not meal.done and (not participants or meal.participant in participants):
                days[(meal.participant, meal.day) if meal.participant else meal.id].append(meal.id)
        for meal_ids in days.values():
            meal_store.assign(session, meal_ids, next(turns) or None)
    return sum(map(len, days.values()))


def set_double_share(study: str, per_cent: int) -> None:
    if not 0 <= per_cent <= 100:
        raise FoodsegError("The share for double review must be from 0 to 100 per cent.")
    with changing(study, INVESTIGATOR, f"Set double review to {per_cent}%") as (_, row):
        row.double_share = per_cent


def _is_selected(meal: QueuedMeal, reviewer: str, selection: str) -> bool:
    if selection == "flagged":
        return meal.flagged
    return selection == "all" or meal.waits_for(reviewer)


def _among(name: str, people: Sequence[str]) -> bool:
    return names.key(name) in map(names.key, people)


def in_a_diary(meal: Any) -> tuple[object, ...]:
    """For sorting anything with a meal's participant, day, clock and id."""
    who = names.natural_key(meal.participant or "")
    return not meal.participant, who, meal.day or date.max, meal.clock or time.max, meal.id
