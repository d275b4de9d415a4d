"""Food lists: any table with a `name` column, such as classes.csv."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.tables import Row, csv_bytes, read_table

MAX_FOODS = 2_000
MAX_ID = 60_000


@dataclass(frozen=True)
class ListedFood:
    name: str
    description: str = ""  # what it looks like, where the name does not say
    number: int | None = None  # its class id in masks
    group: str = ""  # such as grains or fruit

    @property
    def phrase(self) -> str:
        return self.description or self.name


def read_food_list(data: bytes, file: str) -> list[ListedFood]:
    """Read the rows in order, the background too. A name may stand under several ids."""
    foods = []
    names_by_id: dict[int, str] = {}
    for row in read_table(data, file, "name"):
        name, number = row.name("name"), _class_id(row)
        if not name:
            raise row.error("The name is empty.")
        if number is not None and names_by_id.setdefault(number, name) != name:
            raise row.error(f"Id {number} already stands for “{names_by_id[number]}”.")
        group = row.name("group") or row.name("food_group")
        foods.append(ListedFood(name, row.name("description"), number, group))
    if len(foods) > MAX_FOODS + 1:
        raise FoodsegError(f"{file} lists more than {MAX_FOODS:,} foods.")
    return foods


def is_background(food: ListedFood) -> bool:
    """Whatever the tool that wrote the list calls it: `_background_`, `Background`."""
    return names.key(food.name).strip("_") == names.BACKGROUND


def mask_classes(foods: list[ListedFood], file: str) -> dict[int, ListedFood | None]:
    """Say which food each mask id stands for; None is the background."""
    classes: dict[int, ListedFood | None] = {0: None}
    for food in foods:
        if food.number is None:
            raise FoodsegError(f"{file} gives “{food.name}” no id, so masks cannot be read.")
        if food.number == 0 and not is_background(food):
            raise FoodsegError(
                f"{file} gives id 0 to “{food.name}”, but in masks 0 must be “background”."
            )
        classes[food.number] = None if is_background(food) else food
    return classes


def assign_ids(wished: Sequence[int | None]) -> list[int]:
    """Give each food the id that it wishes for if none before it has, else the lowest free."""
    free = (each for each in count(1) if each not in wished)
    given: dict[int, None] = {}
    for wish in wished:
        given[wish if wish and wish not in given else next(free)] = None
    return list(given)


def classes_csv(foods: Iterable[tuple[int, str]]) -> bytes:
    return csv_bytes(["id", "name"], [(0, names.BACKGROUND), *sorted(foods)])


def _class_id(row: Row) -> int | None:
    """Other kinds of id, such as a menu's own codes, are not class ids."""
    whole = re.fullmatch(r"([0-9]{1,5})(?:[.,]0+)?", row["id"])
    return int(whole[1]) if whole and int(whole[1]) <= MAX_ID else None
