"""The review queue, worked out by the database so that no page reads every meal."""

from collections.abc import Sequence
from datetime import date, time
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    case,
    exists,
    func,
    or_,
    select,
    tuple_,
    update,
)
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.store.photos import late_in_study
from foodseg.store.runs import IS_SHOWN
from foodseg.store.schema.experiment import REVIEWED, Meal, Participant, Photo, Prediction, Study
from foodseg.store.schema.review import Revision
from foodseg.store.truths import HAS_TRUTH

_TIMED_EDITS = 5000  # the latest


def _some_photo(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists(Photo.meal_id).where(Photo.meal_id == Meal.id, *conditions).correlate(Meal)


def _is_open(stage: Any) -> ColumnElement[bool]:
    return or_(stage.is_(None), stage.not_in(REVIEWED))


DONE = ~_some_photo(_is_open(Photo.review))
SECOND_DONE = ~_some_photo(_is_open(Photo.second_review))
STARTED = _some_photo(Photo.review.is_not(None))
UNUSABLE = ~_some_photo(Photo.review.is_distinct_from("unusable"))
READY = ~_some_photo(Photo.run_id.is_(None), ~HAS_TRUTH.correlate(Photo))  # to start a review from
CLOCK = select(func.min(Photo.clock)).where(Photo.meal_id == Meal.id).scalar_subquery()
CONFIDENCE = (
    select(func.min(Prediction.lowest_confidence))
    .join(Photo, IS_SHOWN)
    .where(Photo.meal_id == Meal.id)
    .scalar_subquery()
)
_IN_A_DIARY = (
    case((Meal.participant_id.is_(None), 1), else_=0),
    func.coalesce(Participant.rank, ""),
    func.coalesce(Meal.day, date.max),
    func.coalesce(CLOCK, time.max),
    Meal.id,
)
# A photo in which nothing was found is as doubtful as any.
_ORDERS = {"day": _IN_A_DIARY, "doubt": (func.coalesce(CONFIDENCE, 0), *_IN_A_DIARY)}


class Queue:
    """A study's meals, as one reviewer sees them."""

    def __init__(self, session: Session, study: Study, reviewer: str = "") -> None:
        self._session, self._study = session, study
        self._me = [
            name for name in _every_name(session, study) if names.key(name) == names.key(reviewer)
        ]
        self.double = Meal.id % 100 * 61 % 100 < study.double_share  # 61 spreads any share evenly
        # Whether this person gives the second review, without seeing the first.
        self.blind = case(
            (_some_photo(Photo.second_review.is_not(None)), self._by_me(second=True)),
            else_=and_(self.double, DONE, ~UNUSABLE, ~self._by_me(second=False)),
        )

    def selection(self, name: str) -> ColumnElement[bool]:
        """Waiting for this person, flagged, or else all."""
        if name == "flagged":
            return Meal.id.in_(self._meals_of(Photo.flagged))
        if name != "waiting":
            return Meal.study_id == self._study.id
        mine, free = Meal.assignee.in_(self._me), Meal.assignee.is_(None)
        # SQLite stops at the first WHEN that holds, but works out every part of a value.
        return case(
            (self._mine_to_second, ~SECOND_DONE),
            (~self.unfinished, False),
            (STARTED, or_(mine, and_(free, self._by_me(second=False)))),
            else_=and_(or_(mine, free), READY),
        )

    @property
    def awaiting_my_second(self) -> Select[Any]:
        return self._meals(Meal.id).where(self._mine_to_second, ~SECOND_DONE).correlate(None)

    @property
    def _mine_to_second(self) -> ColumnElement[bool]:
        """`blind`, after a quicker test that rules out most meals."""
        seconded = Meal.id.in_(self._meals_of(Photo.second_review.is_not(None)))
        return and_(or_(self.double, seconded), self.blind)

    @property
    def unfinished(self) -> ColumnElement[bool]:
        return Meal.id.in_(self._meals_of(_is_open(Photo.review)))

    def count(self, *conditions: ColumnElement[bool]) -> int:
        return self._session.execute(self._meals(func.count()).where(*conditions)).scalar_one()

    def ids(
        self,
        where: ColumnElement[bool],
        order: str = "day",
        most: int | None = None,
        after: int | None = None,
    ) -> list[int]:
        """Those that follow the meal `after` go round to the start."""
        keys: Sequence[Any] = _ORDERS.get(order, _IN_A_DIARY)
        query = self._meals(Meal.id).outerjoin(Meal.participant).where(where)
        if after:
            place = self._meals(*keys).outerjoin(Meal.participant).where(Meal.id == after)
            query = query.where(Meal.id != after)
            keys = tuple_(*keys) < tuple(self._session.execute(place).one()), *keys
        return list(self._session.scalars(query.order_by(*keys).limit(most)))

    def rows(self, meal_ids: Sequence[int]) -> Sequence[Any]:
        facts: dict[str, Any] = {
            "participant": Participant.code,
            "clock": CLOCK,
            "confidence": CONFIDENCE,
            "flagged": _some_photo(Photo.flagged.is_(True)),
            "blind": self.blind,
            "second_done": SECOND_DONE,
            "status": case(
                (UNUSABLE, "Unusable"),
                (and_(DONE, self.double, ~SECOND_DONE), "Needs a second review"),
                (DONE, "Accepted"),
                (STARTED, "In progress"),
                (READY, "Waiting"),
                else_="Not analysed",
            ),
        }
        labelled = (fact.label(name) for name, fact in facts.items())
        query = self._meals(Meal.id, Meal.day, Meal.name, Meal.assignee, *labelled)
        return self._session.execute(
            query.outerjoin(Meal.participant).where(Meal.id.in_(meal_ids))
        ).all()

    def people(self) -> list[str]:
        """Who has reviewed in the study, or been given meals."""
        return [
            name
            for name in _every_name(self._session, self._study)
            if self._session.scalar(self._meals(Meal.id).where(Meal.assignee == name).limit(1))
            or self._session.scalar(
                self._edits(Revision.id).where(Revision.author == name).limit(1)
            )
        ]

    def seconds_a_meal(self) -> Sequence[float]:
        """Of the first reviews of the meals that were finished last."""
        latest = self._edits(Photo.meal_id).order_by(Revision.id.desc()).limit(_TIMED_EDITS)
        done = self._meals(Meal.id).where(Meal.id.in_(latest), DONE)
        query = select(func.sum(Revision.seconds)).select_from(Revision).join(Photo)
        query = query.where(Photo.meal_id.in_(done), ~Revision.second)
        return self._session.scalars(query.group_by(Photo.meal_id)).all()

    def _meals(self, *columns: Any) -> Select[Any]:
        return select(*columns).select_from(Meal).where(Meal.study_id == self._study.id)

    def _meals_of(self, condition: Any) -> Select[Any]:
        return select(Photo.meal_id).where(Photo.study_id == self._study.id, condition)

    def _edits(self, column: Any) -> Select[Any]:
        return select(column).select_from(Revision).join(Photo).where(late_in_study(self._study.id))

    def _by_me(self, second: bool) -> ColumnElement[bool]:
        mine = Revision.second == second, (Revision.author + "").in_(self._me)
        return _some_photo(exists().where(Revision.photo_id == Photo.id, *mine).correlate(Photo))


def photos_of(session: Session, meal_ids: Sequence[int]) -> Sequence[Any]:
    """Meal, id and name. Those from before eating come first."""
    order = Photo.phase.desc().nulls_last(), Photo.clock.nulls_first(), Photo.id
    query = select(Photo.meal_id, Photo.id, Photo.name).where(Photo.meal_id.in_(meal_ids))
    return session.execute(query.order_by(*order)).all()


def reviewers_of(session: Session, meal_ids: Sequence[int]) -> Sequence[Any]:
    """Meal and author; first reviews first."""
    query = select(Photo.meal_id, Revision.author, Revision.second).join(Revision).distinct()
    return session.execute(query.where(Photo.meal_id.in_(meal_ids)).order_by(Revision.second)).all()


def unfinished_days(session: Session, study_id: int) -> Sequence[Any]:
    """Meal, participant and day, in a diary's order."""
    query = select(Meal.id, Participant.code, Meal.day).outerjoin(Meal.participant)
    return session.execute(
        query.where(Meal.study_id == study_id, ~DONE).order_by(*_IN_A_DIARY)
    ).all()


def assign(session: Session, reviewers: dict[int, str | None]) -> None:
    """By meal."""
    if reviewers:
        session.execute(
            update(Meal), [{"id": n, "assignee": name} for n, name in reviewers.items()]
        )


def _every_name(session: Session, study: Study) -> list[str]:
    """Each spelling of each person; the authors are those of any study."""
    assignees = select(Meal.assignee).where(Meal.study_id == study.id, Meal.assignee.is_not(None))
    return [
        *session.scalars(select(Revision.author).distinct()),
        *session.scalars(assignees.distinct()),
    ]
