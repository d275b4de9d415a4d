import re
from collections import Counter, defaultdict
from functools import cache

from foodseg import names
from foodseg.formats.food_lists import ListedFood, read_food_list
from foodseg.locations import BUNDLE


@cache
def builtin_foods() -> tuple[ListedFood, ...]:
    """The everyday foods and drinks that are looked for when a study lists none."""
    file = BUNDLE / "db" / "foods.csv"
    return tuple(read_food_list(file.read_bytes(), file.name))


def likely_group(name: str) -> str:
    """The group of the built-in food of this name, or of most that end in its main word."""
    by_name, by_word = _groups()
    votes = by_word.get(_main_word(name), Counter())
    clear = [group for group, count in votes.items() if 2 * count > votes.total()]
    return by_name.get(names.key(name)) or "".join(clear)


@cache
def _groups() -> tuple[dict[str, str], dict[str, Counter[str]]]:
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for food in builtin_foods():
        by_word[_main_word(food.name)][food.group] += 1
    return {names.key(food.name): food.group for food in builtin_foods()}, by_word


def _main_word(name: str) -> str:
    """“Beans” in “green beans with garlic”, without the plural."""
    head = re.split(r",|\(| with | in | and | on ", names.key(name))[0]
    return head.strip().rpartition(" ")[2].removesuffix("s")
