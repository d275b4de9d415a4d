"""What a study's tables say of each of its foods."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.nutrition.builtin import builtin_codes, builtin_entries
from foodseg.nutrition.food_table import FNDDS, FPED, Entry
from foodseg.nutrition.shapes import shape_of
from foodseg.store import food_tables
from foodseg.store.database import reading
from foodseg.store.foods import foods_of


@dataclass(frozen=True)
class Facts:
    name: str
    entry: Entry | None = None  # None until it is matched, or if its release lacks the match
    source: str = ""
    confirmed: bool = False  # a person chose the match; else it is a built-in food's own

    @property
    def shape(self) -> str:
        return shape_of(self.name, self.entry)


def builtin_facts(name: str) -> Facts:
    code = builtin_codes().get(names.key(name))
    return Facts(name, builtin_entries()[code], FNDDS) if code else Facts(name)


def food_book(session: Session, study_id: int, others: Mapping[int, str] = {}) -> dict[int, Facts]:
    """By food number. `others` names foods that may have no row in the study yet."""
    stored, tables = foods_of(session, study_id), food_tables.tables_of(session, study_id)
    name_of = {**others, **{food.number: food.name for food in stored}}
    chosen = {food.number: (food.source, food.code) for food in stored if food.source and food.code}
    matches = {
        number: (FNDDS, code)
        for number, name in name_of.items()
        if (code := builtin_codes().get(names.key(name)))
    } | chosen
    codes = frozenset(code for _, code in matches.values())
    entries = {FNDDS: builtin_entries()} | {
        source: _entries(table.id, table.digest, codes) for source, table in tables.items()
    }
    book = {number: Facts(name) for number, name in name_of.items()}
    for number, (source, code) in matches.items():
        entry = entries.get(source, {}).get(code)
        if entry and source == FNDDS and (patterns := entries.get(FPED, {}).get(code)):
            entry = replace(entry, per_100_g=entry.per_100_g | patterns.per_100_g)
        book[number] = Facts(name_of[number], entry, source, number in chosen)
    return book


@lru_cache(maxsize=16)  # a table never changes, and the desk asks after each edit
def _entries(table_id: int, digest: str, codes: frozenset[str]) -> dict[str, Entry]:
    with reading() as session:
        return food_tables.entries_in(session, table_id, codes)
