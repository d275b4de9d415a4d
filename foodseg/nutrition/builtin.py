from functools import cache

from foodseg.formats.food_lists import ListedFood, read_food_list
from foodseg.locations import BUNDLE


@cache
def builtin_foods() -> tuple[ListedFood, ...]:
    """The everyday foods and drinks that are looked for when a study lists none."""
    file = BUNDLE / "db" / "foods.csv"
    return tuple(read_food_list(file.read_bytes(), file.name))
