"""Grams and energy of a result that is not stored in any study."""

from typing import NamedTuple

from foodseg import names
from foodseg.store.database import reading
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.study.access.rights import VIEWER, study_for
from foodseg.study.intake.estimating import (
    Amount,
    Estimator,
    Outline,
    Scale,
    camera_scale,
    marker_scale,
)
from foodseg.study.intake.food_book import builtin_facts
from foodseg.study.intake.settings import IntakeSettings
from foodseg.study.predicting import Picture, Result, T
from foodseg.study.setups import Setup
from foodseg.vision.measuring import even_scale


class Portion(NamedTuple):
    amount: Amount
    kcal: float | None


def estimator_for(setup: Setup, study: str | None) -> Estimator:
    name_of = {n: food.name for n, food in setup.foods.items()} | {
        UNIDENTIFIED_NUMBER: names.UNIDENTIFIED
    }
    if study is None:
        return Estimator({n: builtin_facts(name) for n, name in name_of.items()}, IntakeSettings())
    with reading() as session:
        return Estimator.of(session, study_for(session, study, VIEWER), name_of)


def portions_of(
    result: Result[T], estimator: Estimator, mm_per_pixel: float | None = None
) -> list[Portion]:
    """One an item."""
    prediction, foods = result.prediction, result.foods
    outlines = [
        Outline(foods[n], prediction.item_map == n + 1, item.look)
        for n, item in enumerate(prediction.items)
    ]
    amounts = estimator.amounts(outlines, _scale(result.picture, estimator.settings, mm_per_pixel))
    return [
        Portion(amount, amount.learned_kcal or estimator.nutrient(food, "KCAL", amount.grams))
        for food, amount in zip(foods, amounts, strict=True)
    ]


def _scale(picture: Picture, settings: IntakeSettings, mm_per_pixel: float | None) -> Scale | None:
    if mm_per_pixel:
        return Scale(even_scale(picture.size, mm_per_pixel), "the given scale")
    by_marker = marker_scale(picture.pixels, settings.marker_mm) if settings.marker_mm else None
    return by_marker or camera_scale(picture.size, settings)
