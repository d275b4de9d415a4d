"""Each meal's amounts: worked out when they are needed, and final once the meal is accepted."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time

from sqlalchemy.orm import Session

from foodseg.progress import Progress, silent, tracked
from foodseg.store import amounts
from foodseg.store.amounts import PhotoBasis
from foodseg.store.database import reading, writing
from foodseg.store.photos import of_participant
from foodseg.store.schema.experiment import REVIEWED, Meal, Photo, Study
from foodseg.store.schema.intake import MealAmounts
from foodseg.study.access.rights import (
    INVESTIGATOR,
    VIEWER,
    changing,
    study_for,
)
from foodseg.study.blinding import blinded_meals
from foodseg.study.hints import apply_hints
from foodseg.study.intake.estimating import Estimator
from foodseg.study.intake.photos import PhotoFoods, photo_foods
from foodseg.study.intake.servings import Eaten, Serving, work_out
from foodseg.study.review_states import current_sheet

UNREVIEWED, UNANALYSED, UNUSABLE = (
    "not reviewed",
    "not analysed",
    "without a usable photo before eating",
)
BLINDED = "awaiting a blind second review"


@dataclass(frozen=True)
class MealIntake:
    id: int
    participant: str | None
    day: date | None
    name: str | None
    clock: time | None
    servings: list[Serving]
    remarks: list[str]
    reviewed: bool
    left_out: str  # why it is in no total, if it is not


def meal_intakes(
    study: str,
    unreviewed: bool = False,
    progress: Progress = silent,
    participant: str | None = None,
) -> tuple[list[MealIntake], Estimator]:
    """Every meal. Unless `unreviewed`, one that is not accepted is left out, with no servings."""
    with reading() as session:
        row = study_for(session, study, VIEWER)
        theirs = [] if participant is None else [of_participant(row.id, participant)]
        estimator, meals = Estimator.of(session, row), amounts.photo_bases(session, row.id, *theirs)
        stored = amounts.stored_amounts(session, row.id, *theirs)
        blinded = blinded_meals(session, row)
        hidden = set() if blinded is None else set(session.scalars(blinded.where(*theirs)))
    reasons = {
        n: BLINDED if n in hidden else _why_not(photos, unreviewed) for n, photos in meals.items()
    }
    stamp = _settings_stamp(estimator)
    stale = [
        n
        for n, photos in meals.items()
        if not reasons[n] and not _holds(stored.get(n), photos, stamp)
    ]
    for meal_id in tracked(stale, "Working out amounts", progress) if stale else ():
        with writing() as session:
            stored[meal_id] = _refresh(session, row.id, meal_id, estimator, stamp)
    intakes = []
    for meal_id, photos in meals.items():
        found = None if reasons[meal_id] else stored[meal_id]
        servings = [Serving(**each) for each in found.servings] if found else []
        clock = next((photo.clock for photo in photos if photo.clock), None)
        details = photos[0].participant, photos[0].day, photos[0].meal, clock
        intakes.append(
            MealIntake(
                meal_id,
                *details,
                servings,
                found.remarks if found else [],
                _is_reviewed(photos),
                reasons[meal_id],
            )
        )
    return intakes, estimator


def settle(session: Session, photo: Photo) -> None:
    """After an edit: forget a meal's amounts and, if its review is complete, fix them as seen."""
    amounts.forget_amounts(session, Meal.id == photo.meal_id)
    photos = amounts.photo_bases(session, photo.study_id, Meal.id == photo.meal_id)[photo.meal_id]
    if _is_reviewed(photos):
        estimator = Estimator.of(session, session.get_one(Study, photo.study_id))
        _refresh(session, photo.study_id, photo.meal_id, estimator, _settings_stamp(estimator))


def final_servings(
    session: Session, study_id: int, photos: Sequence[PhotoBasis]
) -> list[Serving] | None:
    meal_id = photos[0].meal_id
    stored = amounts.stored_amounts(session, study_id, Meal.id == meal_id).get(meal_id)
    return (
        [Serving(**each) for each in stored.servings]
        if stored and _holds(stored, photos, None)
        else None
    )


def _refresh(
    session: Session, study_id: int, meal_id: int, estimator: Estimator, stamp: str
) -> MealAmounts | None:
    """None if the meal is gone."""
    photos = amounts.photo_bases(session, study_id, Meal.id == meal_id).get(meal_id)
    if not photos:
        return None
    eaten = eaten_now(session, photos, estimator)
    # An unknown amount stays open, so that a later match or scale can fill it in.
    final = _is_reviewed(photos) and all(each.eaten is not None for each in eaten.servings)
    return session.merge(
        MealAmounts(
            meal_id=meal_id,
            photos=photos_stamp(photos),
            settings=None if final else stamp,
            servings=list(map(vars, eaten.servings)),
            remarks=eaten.remarks,
        )
    )


def eaten_now(
    session: Session,
    photos: Sequence[PhotoBasis],
    estimator: Estimator,
    second: bool = False,
    hinted: bool = False,
) -> Eaten:
    before: list[PhotoFoods] = []
    after: list[PhotoFoods | None] = []
    for basis in photos:
        photo = session.get_one(Photo, basis.id)
        sheet = current_sheet(session, photo, second)
        if hinted:
            apply_hints(session, photo, sheet)
        is_read = not sheet.state.unusable and (sheet.revision or basis.run_id or basis.truth_id)
        foods = photo_foods(session, photo, sheet, estimator.settings) if is_read else None
        if basis.phase != "after":
            before += [foods] if foods else []
        elif foods or not sheet.state.unusable:
            after.append(foods)
    # Where the only photo of the leftovers is unusable, they are unknown, not none.
    return work_out(before, after or [None] * any(p.phase == "after" for p in photos), estimator)


def reopen_amounts(study: str) -> None:
    """Estimate accepted meals afresh, with today's scale and model. What people typed stays."""
    with changing(study, INVESTIGATOR, "Reopened the estimates of accepted meals") as (
        session,
        row,
    ):
        amounts.forget_amounts(session, Meal.study_id == row.id)


def _why_not(photos: Sequence[PhotoBasis], unreviewed: bool) -> str:
    before = [photo for photo in photos if photo.phase != "after" and photo.review != "unusable"]
    if not before:
        return UNUSABLE
    if not unreviewed and not _is_reviewed(photos):
        return UNREVIEWED
    return (
        ""
        if all(photo.review or photo.run_id or photo.truth_id for photo in before)
        else UNANALYSED
    )


def _is_reviewed(photos: Sequence[PhotoBasis]) -> bool:
    return all(photo.review in REVIEWED for photo in photos)


def _holds(stored: MealAmounts | None, photos: Sequence[PhotoBasis], stamp: str | None) -> bool:
    return bool(
        stored and stored.photos == photos_stamp(photos) and stored.settings in (None, stamp)
    )


def photos_stamp(photos: Sequence[PhotoBasis]) -> str:
    """An edit forgets the amounts itself. A reviewed photo does not depend on later analyses."""
    return repr(
        [(p.id, p.phase, p.review, p.truth_id, None if p.review else p.run_id) for p in photos]
    )


def _settings_stamp(estimator: Estimator) -> str:
    foods = [
        (n, f.name, f.entry and (f.entry.name, f.entry.per_100_g.get("KCAL"), f.entry.portions))
        for n, f in estimator.book.items()
    ]
    scales = estimator.settings.marker_mm, estimator.settings.mm_per_pixel
    return hashlib.sha256(repr((scales, estimator.model_id, foods)).encode()).hexdigest()
