"""Which meals wait for whom, and how far the review has got."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import cycle

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.store import meals as meal_store
from foodseg.store.database import reading
from foodseg.store.meals import SECOND_DONE, Queue
from foodseg.store.photos import of_participant
from foodseg.study.access.rights import INVESTIGATOR, VIEWER, changing, study_for

ORDERS = {"day": "By participant and day", "doubt": "Least confident first"}
SELECTIONS = {"waiting": "Waiting for me", "flagged": "Flagged", "all": "All meals"}
MOST_LISTED = 300


@dataclass
class QueuedMeal:
    id: int
    participant: str | None
    day: date | None
    clock: time | None
    name: str | None
    assignee: str | None
    status: str
    flagged: bool
    confidence: float | None  # of its least sure item
    blind: bool  # the reviewer who asked would give its second review
    second_done: bool
    photos: dict[int, str] = field(default_factory=dict)  # names by id; before, then after
    reviewers: list[str] = field(default_factory=list)

    @property
    def first_photo(self) -> str:
        return next(iter(self.photos.values()))

    @property
    def title(self) -> str:
        parts = self.participant, self.name, names.day_in_words(self.day)
        return " · ".join(filter(None, parts)) or self.first_photo


@dataclass(frozen=True)
class Standing:
    """In meals."""

    counts: dict[str, int]  # of each selection
    done: int
    median_seconds: float | None  # of recent ones


@dataclass(frozen=True)
class Sharing:
    people: list[str]
    double_share: int  # per cent
    doubled: int  # meals
    reviewed_twice: int


def queued_meals(
    study: str,
    reviewer: str = "",
    selection: str = "all",
    order: str = "day",
    participant: str | None = None,
) -> list[QueuedMeal]:
    """The first MOST_LISTED, or all of one participant's."""
    with reading() as session:
        row = study_for(session, study, VIEWER)
        queue = Queue(session, row, reviewer)
        if participant is None:
            return described(
                session, queue, queue.ids(queue.selection(selection), order, MOST_LISTED)
            )
        theirs = queue.selection(selection) & of_participant(row.id, participant)
        return described(session, queue, queue.ids(theirs, order))


def described(session: Session, queue: Queue, meal_ids: Sequence[int]) -> list[QueuedMeal]:
    """Those that are in the study."""
    meals = {row.id: QueuedMeal(**row._asdict()) for row in queue.rows(meal_ids)}
    for meal_id, photo_id, name in meal_store.photos_of(session, list(meals)):
        meals[meal_id].photos[photo_id] = name
    for meal_id, author, _ in meal_store.reviewers_of(session, list(meals)):
        meals[meal_id].reviewers.append(author)
    return [meals[meal_id] for meal_id in meal_ids if meal_id in meals]


def standing(study: str, reviewer: str) -> Standing:
    with reading() as session:
        queue = Queue(session, study_for(session, study, VIEWER), reviewer)
        counts = {name: queue.count(queue.selection(name)) for name in SELECTIONS}
        times = list(filter(None, queue.seconds_a_meal()))
        median = statistics.median(times) if times else None
        return Standing(counts, counts["all"] - queue.count(queue.unfinished), median)


def sharing(study: str) -> Sharing:
    with reading() as session:
        row = study_for(session, study, VIEWER)
        queue = Queue(session, row)
        people = sorted({names.key(name): name for name in queue.people()}.values(), key=names.key)
        twice = queue.count(queue.double, SECOND_DONE)
        return Sharing(people, row.double_share, queue.count(queue.double), twice)


def assign(study: str, participants: Sequence[str], reviewers: Sequence[str]) -> int:
    """Deal unfinished meals to reviewers, a participant's day at a time, and say how many.

    No participants means all; no reviewers means that anyone may take them.
    """
    turns = cycle([names.checked(name, "reviewer's name") for name in reviewers] or [""])
    with changing(study, INVESTIGATOR, "Assigned meals") as (session, row):
        days = {
            meal_id: (participant, day) if participant else meal_id
            for meal_id, participant, day in meal_store.unfinished_days(session, row.id)
            if not participants or participant in participants
        }
        dealt = dict(zip(dict.fromkeys(days.values()), turns, strict=False))
        meal_store.assign(session, {meal_id: dealt[day] or None for meal_id, day in days.items()})
    return len(days)


def set_double_share(study: str, per_cent: int) -> None:
    if not 0 <= per_cent <= 100:
        raise FoodsegError("The share for double review must be from 0 to 100 per cent.")
    with changing(study, INVESTIGATOR, f"Set double review to {per_cent}%") as (_, row):
        row.double_share = per_cent
