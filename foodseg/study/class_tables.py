from collections.abc import Collection

from foodseg import names
from foodseg.formats.food_lists import ListedFood, assign_ids, classes_csv
from foodseg.store.foods import UNIDENTIFIED_NUMBER


class ClassTable:
    """The ids that written masks use: the user's own where their files gave any."""

    def __init__(self, listed: dict[int, ListedFood], others: dict[int, ListedFood]) -> None:
        """Both are by food number. `others` come last, so they never move a listed food's id."""
        foods = listed | {UNIDENTIFIED_NUMBER: ListedFood(names.UNIDENTIFIED)}
        foods |= {number: food for number, food in others.items() if number not in foods}
        self._always = {*listed, UNIDENTIFIED_NUMBER}
        self.names = {number: food.name for number, food in foods.items()}
        self.ids = dict(zip(foods, assign_ids([f.number for f in foods.values()]), strict=True))

    def by_id(self, used: Collection[int] = ()) -> dict[int, str]:
        """The names of the listed foods, and of the others that are `used`."""
        return {self.ids[number]: self.names[number] for number in {*self._always, *used}}

    def to_csv(self, used: Collection[int] = ()) -> bytes:
        return classes_csv(self.by_id(used).items())
