"""A meal's amounts and nutrients, as plain values for the review desk."""

from typing import Any

from foodseg.errors import FoodsegError
from foodseg.nutrition.food_table import USUAL
from foodseg.nutrition.nutrients import EVERY, MACROS
from foodseg.store.amounts import photo_bases
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Meal, Photo
from foodseg.study.access.rights import (
    REVIEWER,
    study_for,
)
from foodseg.study.blinding import check_not_blinded
from foodseg.study.intake.estimating import Estimator
from foodseg.study.intake.meals import eaten_now, final_servings

_SHOWN = *MACROS, "FIBE", "SUGR", "SODI"


def meal_amounts(study: str, meal_id: int | None, second: bool) -> dict[str, Any]:
    with reading() as session:
        row = study_for(session, study, REVIEWER)
        photos = photo_bases(session, row.id, Meal.id == meal_id).get(meal_id or 0)
        if not photos:
            raise FoodsegError("This meal is not in the study; it may have been deleted.")
        check_not_blinded(session, session.get_one(Photo, photos[0].id), second)
        estimator = Estimator.of(session, row)
        eaten = eaten_now(session, photos, estimator, second, hinted=not second)
        servings = (not second and final_servings(session, row.id, photos)) or eaten.servings
    totals = []
    for code in _SHOWN:
        amounts = [
            (each.food, estimator.nutrient(each.food, code, each.eaten)) for each in servings
        ]
        known = [amount for _, amount in amounts if amount is not None]
        lacks = list(dict.fromkeys(food for food, amount in amounts if amount is None))
        totals.append(
            EVERY[code]._asdict() | {"known": sum(known) if known else None, "lacks": lacks}
        )
    foods = {each.food for each in servings} | set(eaten.left_of.values())
    return {
        "servings": [
            vars(each) | {"kcal": estimator.nutrient(each.food, "KCAL", each.eaten)}
            for each in servings
        ],
        "leftovers": [[*place, food] for place, food in eaten.left_of.items()],
        "measures": {
            food: {
                "usual portion" if name == USUAL else name: grams
                for name, grams in entry.portions.items()
            }
            for food in foods
            if food and (entry := estimator.book[food].entry)
        },
        "totals": totals,
        "remarks": eaten.remarks,
        "plateMm": estimator.settings.plate_mm,
    }
