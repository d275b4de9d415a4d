"""A photo's way to foods and calories, for an audience. A visitor's photo is kept nowhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import DeniedError, FoodsegError
from foodseg.formats.food_lists import ListedFood
from foodseg.nutrition.builtin import builtin_foods
from foodseg.store import files, photos
from foodseg.store.database import reading
from foodseg.store.models import was_learned
from foodseg.store.schema.experiment import Photo, Study
from foodseg.store.truths import IS_USABLE
from foodseg.study.access.rights import INVESTIGATOR, VIEWER, changing, study_for, visible_studies
from foodseg.study.explaining import Explanation, StageView
from foodseg.study.intake.estimating import USUAL
from foodseg.study.intake.unstored import estimator_for, portions_of
from foodseg.study.predicting import Picture, Result
from foodseg.study.setups import Setup, current_setup, setup_without_study
from foodseg.vision.engines import DEFAULT_ENGINE
from foodseg.vision.stages import Knobs

MOST_PHOTOS, MOST_TYPED = 24, 10


@dataclass(frozen=True)
class ShownFood:
    name: str
    colour: str
    grams: float | None  # None is unknown
    kcal: float | None


@dataclass(frozen=True)
class Showing:
    stages: list[StageView]  # the result last
    foods: list[ShownFood]  # largest first
    caption: str


def set_public(study: str, public: bool) -> None:
    with changing(study, INVESTIGATOR, f"Marked the study as {'not ' * (not public)}public") as (
        _,
        row,
    ):
        row.public = public


def public_studies() -> list[str]:
    with reading() as session:
        return [study.name for study in visible_studies(session) if study.public]


def slides(study: str) -> list[int]:
    """Photos from before eating, in no telling order; first those that the model has not seen."""
    with reading() as session:
        row = _public(session, study)
        model = current_setup(session, row.id, row.engine).model
        shown = IS_USABLE, Photo.phase.is_distinct_from("after")
        found = photos.photo_files(
            session, row.id, *shown, ~was_learned(model.id if model else None)
        )
        found = found or photos.photo_files(session, row.id, *shown)
    return [photo.id for photo in sorted(found, key=lambda photo: photo.sha256)[:MOST_PHOTOS]]


def show_stored(study: str, photo_id: int, typed: Sequence[str] = ()) -> Showing:
    """With names typed, it is read from names alone, as a visitor's photo is."""
    with reading() as session:
        row = _public(session, study)
        file = files.photo_bytes(photos.get_photo(session, row.id, photo_id).sha256)
        setup = current_setup(session, row.id, row.engine)
    origin = "A drawn meal." if row.is_drawn else f"From the study {row.name}."
    if typed:
        return _showing(_by_name(typed), None, Picture.of(file), origin)
    return _showing(setup, study, Picture.of(file), origin)


def show_own(file: bytes, typed: Sequence[str] = ()) -> Showing:
    """Among the everyday foods and any that are typed."""
    return _showing(_by_name(typed), None, Picture.of(file), "Your photo is not kept.")


def warm_up() -> None:
    """Load the networks, so that the first visitor does not wait for them."""
    from foodseg.vision.engines.fusion.phrases import text_model

    Explanation(_by_name(()), np.zeros((64, 64, 3), np.uint8))
    text_model()


def _public(session: Session, study: str) -> Study:
    row = study_for(session, study, VIEWER)
    if not row.public:
        raise DeniedError("Only a study that is marked as public can be presented.")
    return row


def _by_name(typed: Sequence[str]) -> Setup:
    if len(typed) > MOST_TYPED:
        raise FoodsegError(f"At most {MOST_TYPED} foods can be added.")
    added = [ListedFood(names.checked(name, "food's name")) for name in typed]
    return setup_without_study(DEFAULT_ENGINE, [*builtin_foods(), *added])


def _showing(setup: Setup, study: str | None, picture: Picture, origin: str) -> Showing:
    explanation, estimator = (
        Explanation(setup, picture.pixels, bool(study)),
        estimator_for(setup, study),
    )
    result = Result(None, picture, explanation.prediction)
    portions = portions_of(result, estimator)
    foods = []
    for food in dict.fromkeys(result.foods):
        parts = [
            (p.amount.grams, p.kcal)
            for p, each in zip(portions, result.foods, strict=True)
            if each == food
        ]
        grams, kcal = (
            None if np.isnan(total) else round(total)
            for total in np.array(parts, float).sum(axis=0)
        )
        mark = explanation.mark(food)
        foods.append(ShownFood(mark.name, mark.colour, grams, kcal))
    is_usual = any(portion.amount.source == USUAL for portion in portions)
    amounts = "Amounts are usual portions, not measured." if is_usual else "Amounts are estimates."
    return Showing(
        [explanation.photo, *explanation.stages(Knobs())],
        foods,
        f"{origin} {amounts if foods else ''}".strip(),
    )
