from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import MAX_FOODS, ListedFood, is_background
from foodseg.store.schema.experiment import Food

UNIDENTIFIED_NUMBER = 1


def foods_of(session: Session, study_id: int) -> list[Food]:
    """Every food that the study has ever named, oldest first."""
    return list(session.scalars(select(Food).filter_by(study_id=study_id).order_by(Food.number)))


def food_names(session: Session, study_id: int) -> dict[int, str]:
    rows = session.execute(select(Food.number, Food.name).filter_by(study_id=study_id))
    return {0: names.BACKGROUND} | {row.number: row.name for row in rows}


def add_foods(
    session: Session, study_id: int, given: Iterable[ListedFood], listed: bool
) -> dict[str, Food]:
    """Make sure that each food has a row, and return those rows by key. No name is changed."""
    by_key = {food.key: food for food in foods_of(session, study_id)}
    added = {}
    for entry in given:
        if is_background(entry):
            continue
        key = names.key(entry.name)
        if key not in by_key:
            by_key[key] = Food(
                study_id=study_id,
                number=len(by_key) + 1,
                name=entry.name,
                key=key,
                listed=False,
                description="",
            )
            session.add(by_key[key])
        food = added[key] = by_key[key]
        if listed and food.number != UNIDENTIFIED_NUMBER:
            food.listed = True
            food.class_id = food.class_id or entry.number
            food.description = food.description or entry.description
            food.group = food.group or entry.group or None
    if sum(food.listed for food in by_key.values()) > MAX_FOODS:
        raise FoodsegError(f"A study can list at most {MAX_FOODS:,} foods.")
    return added
