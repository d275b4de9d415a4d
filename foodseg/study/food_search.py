"""Find a food by what a reviewer types, and add one on the spot."""

from typing import Any

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import ListedFood
from foodseg.nutrition.builtin import builtin_foods
from foodseg.nutrition.search import FoodIndex
from foodseg.store import foods as food_store
from foodseg.store.database import reading
from foodseg.store.labels import recent_counts
from foodseg.study.access.rights import (
    REVIEWER,
    VIEWER,
    changing,
    study_for,
)
from foodseg.study.setups import mark_for

_MOST = 7


def known_foods(study: str) -> list[dict[str, Any]]:
    """Every food that the study has named, the commonest first."""
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        counts, foods = recent_counts(session, study_id), food_store.foods_of(session, study_id)
    marks = {food.number: mark_for(food.number, food.name) for food in foods}
    return [
        {"number": n, "name": marks[n].name, "colour": marks[n].colour, "ink": marks[n].ink}
        for n in sorted(marks, key=lambda number: -counts[number])
    ]


def search(study: str, typed: str) -> list[int]:
    """Numbers of the listed foods that fit best, despite typos, accents and word order."""
    with reading() as session:
        foods = food_store.foods_of(session, study_for(session, study, VIEWER).id)
    listed = [food for food in foods if food.listed] or foods
    return [listed[n].number for n in FoodIndex([f.name for f in listed]).find(typed, _MOST)]


def add_food(study: str, name: str) -> int:
    """List a food and give its number. A study without a list keeps the everyday foods too."""
    name = names.checked(name, "food's name")
    with changing(study, REVIEWER, f"Listed the food {name}") as (session, row):
        study_id = row.id
        has_list = any(food.listed for food in food_store.foods_of(session, study_id))
        foods = [*([] if has_list else builtin_foods()), ListedFood(name)]
        if added := food_store.add_foods(session, study_id, foods, listed=True).get(
            names.key(name)
        ):
            return added.number
        raise FoodsegError(f"“{name}” stands for everything that is not food.")
