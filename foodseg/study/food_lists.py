"""Read and change the list of foods that a study looks for."""

from collections.abc import Iterable
from dataclasses import dataclass

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import ListedFood, is_background, read_food_list
from foodseg.nutrition.builtin import builtin_foods, likely
from foodseg.store import foods as food_store
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Food
from foodseg.study.access.rights import (
    INVESTIGATOR,
    VIEWER,
    changing,
    study_for,
)


@dataclass(frozen=True)
class StudyFood:
    number: int
    name: str
    description: str
    group: str = ""


def listed_foods(study: str) -> list[StudyFood]:
    with reading() as session:
        stored = food_store.foods_of(session, study_for(session, study, VIEWER).id)
    return [StudyFood(f.number, f.name, f.description, group_of(f)) for f in stored if f.listed]


def group_of(food: Food) -> str:
    """Empty if it has none."""
    return food.group or likely("group", food.name)


def add_names(study: str, typed: Iterable[str]) -> int:
    """Returns how many were not on the list before, as the two below do."""
    return _add(study, [ListedFood(names.checked(n, "food's name")) for n in typed if n.strip()])


def add_from_table(study: str, data: bytes, file: str) -> int:
    return _add(study, read_food_list(data, file))


def add_builtin(study: str) -> int:
    return _add(study, builtin_foods())


def edit_foods(study: str, edits: Iterable[StudyFood]) -> bool:
    """Say whether anything changed. A new name also applies to masks and past results."""
    before = listed_foods(study)
    with changing(study, INVESTIGATOR, "Edited the food list") as (session, row):
        stored = {f.number: f for f in food_store.foods_of(session, row.id)}
        for edit in edits:
            food, name = stored[edit.number], names.checked(edit.name, "food's name")
            if is_background(ListedFood(name)):
                raise FoodsegError(f"“{name}” stands for everything that is not food.")
            if any(other.key == names.key(name) for other in stored.values() if other is not food):
                raise FoodsegError(
                    f"This study already knows a food called “{name}”; add that one to the list."
                )
            if edit.group != group_of(food):
                food.group = names.checked(edit.group, "group") if edit.group.strip() else None
            food.name, food.key = name, names.key(name)
            food.description = edit.description.strip() and names.checked(
                edit.description, "description"
            )
            session.flush()
    return listed_foods(study) != before


def remove_foods(study: str, numbers: Iterable[int]) -> None:
    """Stop looking for these foods. Their masks and past results stay."""
    unwanted = set(numbers)
    with changing(study, INVESTIGATOR, "Took foods off the list") as (session, row):
        for food in food_store.foods_of(session, row.id):
            food.listed = food.listed and food.number not in unwanted


def _add(study: str, foods: Iterable[ListedFood]) -> int:
    before = len(listed_foods(study))
    with changing(study, INVESTIGATOR, "Added to the food list") as (session, row):
        food_store.add_foods(session, row.id, foods, listed=True)
    return len(listed_foods(study)) - before
