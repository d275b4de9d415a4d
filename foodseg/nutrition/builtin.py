"""The everyday foods that ship with foodseg, and what they suggest about other foods."""

import re
from collections import Counter, defaultdict
from functools import cache

from foodseg import names
from foodseg.formats.food_lists import ListedFood, read_food_list
from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.sources import from_disk
from foodseg.formats.tables import read_table
from foodseg.locations import BUNDLE
from foodseg.nutrition.food_table import Entry

FIGURES_RELEASE = "2021-2023"  # of FNDDS
_FOODS = BUNDLE / "db" / "foods.csv"


@cache
def builtin_foods() -> tuple[ListedFood, ...]:
    """The everyday foods and drinks that are looked for when a study lists none."""
    return tuple(read_food_list(_FOODS.read_bytes(), _FOODS.name))


def builtin_codes() -> dict[str, str]:
    """FNDDS's, by the key of each food's name."""
    return _column("code")[0]


@cache
def builtin_entries() -> dict[str, Entry]:
    """By code, with energy and macronutrients alone."""
    (table,) = read_food_tables(from_disk(_FOODS.with_name("figures.csv")))
    return {entry.code: entry for entry in table.entries}


def likely(column: str, name: str) -> str:
    """The `group` or `shape` of the built-in food of this name, or of most with its main word."""
    by_name, by_word = _column(column)
    votes = by_word.get(_main_word(name), Counter())
    clear = [value for value, count in votes.items() if 2 * count > votes.total()]
    return by_name.get(names.key(name)) or "".join(clear)


@cache
def _column(column: str) -> tuple[dict[str, str], dict[str, Counter[str]]]:
    rows = read_table(_FOODS.read_bytes(), _FOODS.name, column)
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        by_word[_main_word(row["name"])][row[column]] += 1
    return {names.key(row["name"]): row[column] for row in rows}, by_word


def _main_word(name: str) -> str:
    """“Beans” in “green beans with garlic”, without the plural."""
    head = re.split(r",|\(| with | in | and | on ", names.key(name))[0]
    return head.strip().rpartition(" ")[2].removesuffix("s")
