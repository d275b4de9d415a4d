"""Learn a study's portions from its weighed photos, and check them on people kept aside."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.weights import Weighed
from foodseg.nutrition.portion_model import FEWEST_PLATES, Plate, Sighting, learn_portions
from foodseg.nutrition.shapes import DRINK, shape_of
from foodseg.progress import Progress, silent, tracked
from foodseg.store import amounts
from foodseg.store.database import reading, writing
from foodseg.store.photos import PhotoFile, check_still_there, owner, photo_files
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.intake import StoredPortionModel
from foodseg.store.truths import HAS_TRUTH
from foodseg.study.access.rights import (
    INVESTIGATOR,
    study_for,
)
from foodseg.study.analysis import analyze_where, start_run
from foodseg.study.intake.estimating import Estimator
from foodseg.study.intake.photos import photo_foods
from foodseg.study.review_states import current_sheet


@dataclass
class PortionsReport:
    photos: int
    unusable: int  # with no food found, no scale, or a weight missing
    problems: list[Problem] = field(default_factory=list)

    def __str__(self) -> str:
        rest = f"; {self.unusable:,} lack a weight, a scale or any found food" * bool(self.unusable)
        return f"Learned portions from {names.counted(self.photos, 'weighed photo')}{rest}."


def train_portions(study: str, progress: Progress = silent) -> PortionsReport:
    with reading() as session:
        engine = study_for(session, study, INVESTIGATOR).engine
    run, setup, _ = start_run(study, engine)
    problems = analyze_where(run, setup, progress, amounts.IS_WEIGHED, ~HAS_TRUTH).problems
    with reading() as session:
        learned = photo_files(session, run.study_id, amounts.IS_WEIGHED)
    plates, checks, framed, weighed = weighed_plates(study, progress)
    if len(plates) < FEWEST_PLATES:
        raise FoodsegError(
            f"Learning portions needs {FEWEST_PLATES} weighed photos in which food is found; "
            f"“{study}” has {len(plates)}."
        )
    progress("Learning portions", 0, 0)
    model, unseen = learn_portions(plates)
    for check, estimates in zip(checks, unseen.tolist(), strict=True):
        check["learned"] = [None if math.isnan(each) else each for each in estimates]
    with writing() as session:
        study_id = study_for(session, study, INVESTIGATOR).id
        check_still_there(session, study_id, learned)
        session.add(
            StoredPortionModel(
                study_id=study_id, framed=framed, weights=model.to_bytes(), checks=checks
            )
        )
    return PortionsReport(len(plates), weighed - len(plates), problems)


class WeighedPlates(NamedTuple):
    plates: list[Plate]
    checks: list[dict[str, Any]]  # of each plate, as they are stored
    framed: bool  # they have no scale
    weighed: int  # photos, usable or not


class _Measured(NamedTuple):
    file: PhotoFile
    by_scale: list[Sighting]
    by_frame: list[Sighting]
    untrained: list[float | None]  # grams and kcal
    weights: list[Weighed]


def weighed_plates(study: str, progress: Progress) -> WeighedPlates:
    with reading() as session:
        row = study_for(session, study, INVESTIGATOR)
        plain = replace(Estimator.of(session, row), model=None, framed=False)
        files = sorted(photo_files(session, row.id, amounts.IS_WEIGHED))
        measured = [
            _measured(session, file, plain)
            for file in tracked(files, "Measuring weighed photos", progress)
        ]
    framed = 2 * sum(bool(m.by_scale) for m in measured) < sum(bool(m.by_frame) for m in measured)
    number_of = {names.key(facts.name): number for number, facts in plain.book.items()}
    plates, checks = [], []
    for file, by_scale, by_frame, untrained, weights in measured:
        if plate := _plate(by_frame if framed else by_scale, weights, number_of, owner(file)):
            main, weighed = max(weights, key=lambda w: w.grams or 0).food, [plate.grams, plate.kcal]
            plates.append(plate)
            checks.append(
                {"photo": file.name, "food": main, "weighed": weighed, "untrained": untrained}
            )
    return WeighedPlates(plates, checks, framed, len(files))


def _measured(session: Session, file: PhotoFile, plain: Estimator) -> _Measured:
    """Drinks are left out on both sides, since they are never estimated from their outlines."""
    photo = session.get_one(Photo, file.id)
    found = photo_foods(session, photo, current_sheet(session, photo), plain.settings)
    outlines = [each for each in found.outlines if plain.book[each.food].shape != DRINK]
    by_scale, by_frame = (
        list(replace(plain, framed=framed).sightings(outlines, found.scale).values())
        for framed in (False, True)
    )
    grams = [amount.grams for amount in plain.amounts(outlines, found.scale)]
    kcal = [plain.nutrient(o.food, "KCAL", g) for o, g in zip(outlines, grams, strict=True)]
    shapes = {names.key(facts.name): facts.shape for facts in plain.book.values()}
    weights = [
        each
        for each in amounts.weights_of(session, file.id)
        if (shapes.get(names.key(each.food)) or shape_of(each.food, None)) != DRINK
    ]
    return _Measured(file, by_scale, by_frame, [_sum(grams), _sum(kcal)], weights)


def _plate(
    sightings: list[Sighting], weights: list[Weighed], number_of: dict[str, int], who: bytes
) -> Plate | None:
    grams = _sum([each.grams for each in weights])
    if not grams or not sightings:
        return None
    by_food: dict[int, float] = {}
    for each in weights:
        if each.grams and (number := number_of.get(names.key(each.food))):
            by_food[number] = by_food.get(number, 0) + each.grams
    # Where only some names agree, the others' food may lie under those that do.
    if (
        set(by_food) != {each.food for each in sightings}
        or len(by_food) < 2
        or sum(by_food.values()) < 0.9 * grams
    ):
        by_food = {}
    return Plate(sightings, grams, _sum([each.kcal for each in weights]), by_food, who)


def _sum(parts: list[float | None]) -> float | None:
    """Unknown if any part is."""
    total = float(np.array(parts, float).sum())
    return None if math.isnan(total) else total
