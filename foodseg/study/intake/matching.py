"""Suggest a table's food for each of a study's, and save what a dietitian confirms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.nutrition.builtin import builtin_codes, builtin_entries
from foodseg.nutrition.food_table import FNDDS, FPED
from foodseg.nutrition.search import FoodIndex
from foodseg.store import food_tables
from foodseg.store.database import reading
from foodseg.store.foods import UNIDENTIFIED_NUMBER, foods_of
from foodseg.store.labels import recent_counts
from foodseg.study.access.rights import (
    REVIEWER,
    VIEWER,
    changing,
    study_for,
)
from foodseg.study.intake.food_book import Facts, food_book

_LEAST_TO_SUGGEST = 0.3  # of a name's words


@dataclass(frozen=True)
class Option:
    source: str
    code: str
    name: str


@dataclass(frozen=True)
class FoodMatch:
    number: int
    facts: Facts
    items: int  # in the study's latest photos
    suggestion: Option | None  # for a food that has no match


def food_matches(study: str) -> list[FoodMatch]:
    """Of the foods that are listed or were found; the unmatched first, and the commonest."""
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        book, counts = food_book(session, study_id), recent_counts(session, study_id)
        foods = [f for f in foods_of(session, study_id) if f.listed or f.number in counts]
    catalogue = _catalogue_of(study)
    matches = [
        FoodMatch(
            f.number,
            facts,
            counts[f.number],
            None if facts.entry else catalogue.best(f.name, f.description),
        )
        for f in foods
        if f.number != UNIDENTIFIED_NUMBER
        for facts in [book[f.number]]
    ]
    return sorted(matches, key=lambda match: (bool(match.facts.entry), -match.items))


def search_tables(study: str, typed: str, most: int = 12) -> list[Option]:
    """By words, or by a code."""
    return _catalogue_of(study).find(typed, most, 0.45)


def confirm(study: str, choices: Mapping[int, Option | None]) -> None:
    """By food number. None takes a match back."""
    options = set(_catalogue_of(study).options)
    if any(option and option not in options for option in choices.values()):
        raise FoodsegError("That food is not in the study's tables.")
    with changing(study, REVIEWER, "Changed matches to food tables") as (session, row):
        for food in foods_of(session, row.id):
            if food.number in choices:
                option = choices[food.number]
                food.source, food.code = (option.source, option.code) if option else (None, None)


class _Catalogue:
    def __init__(self, tables: tuple[tuple[str, int, str | None], ...]) -> None:
        with reading() as session:
            entries = {FNDDS: list(builtin_entries().values())} | {
                source: food_tables.names_in(session, table_id) for source, table_id, _ in tables
            }
        everyday: dict[str, list[str]] = {}
        for name, code in builtin_codes().items():
            everyday.setdefault(code, []).append(name)
        rows = [(source, entry) for source, each in entries.items() for entry in each]
        self.options = [Option(source, entry.code, entry.name) for source, entry in rows]
        synonyms = ["; ".join([entry.synonyms, *everyday.get(entry.code, ())]) for _, entry in rows]
        favoured = [
            n for n, o in enumerate(self.options) if o.source != FNDDS or o.code in everyday
        ]
        self._index = FoodIndex([option.name for option in self.options], synonyms, favoured)
        self._exact = {option.code: option for option in self.options if option.source == FNDDS}
        self._exact |= {
            name: self._exact[c] for name, c in builtin_codes().items() if c in self._exact
        }
        own = [option for option in self.options if option.source != FNDDS]
        self._exact |= {
            names.key(text): option for option in own for text in (option.code, option.name)
        }

    def find(self, typed: str, most: int, least: float) -> list[Option]:
        found = [self.options[n] for n in self._index.find(typed, most, least)]
        exact = self._exact.get(names.key(typed))
        return list(dict.fromkeys([exact, *found] if exact else found))[:most]

    def best(self, name: str, description: str) -> Option | None:
        exact = self._exact.get(names.key(name))
        return exact or next(iter(self.find(description or name, 1, _LEAST_TO_SUGGEST)), None)


_catalogue = lru_cache(maxsize=4)(_Catalogue)


def _catalogue_of(study: str) -> _Catalogue:
    with reading() as session:
        tables = food_tables.tables_of(session, study_for(session, study, VIEWER).id).values()
    return _catalogue(tuple((t.source, t.id, t.digest) for t in tables if t.source != FPED))
