"""Read food tables: USDA's, and anyone's own with a `name` column and nutrients for 100 g."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats import usda
from foodseg.formats.sources import Source
from foodseg.formats.tables import Row, column_name, read_titled_table
from foodseg.nutrition.food_table import FNDDS, FPED, USUAL, Entry, Table
from foodseg.nutrition.nutrients import EVERY, heading

_CODES = (
    {column_name(each.label): code for code, each in EVERY.items()}
    | {code.lower(): code for code in EVERY}
    | {"calories": "KCAL", "kj": "KCAL", "fat": "TFAT", "carbohydrates": "CARB", "carbs": "CARB"}
    | {"sugar": "SUGR", "sugars": "SUGR", "fibre": "FIBE", "fiber": "FIBE", "salt": "SODI"}
    | {"saturated_fat": "SFAT", "monounsaturated_fat": "MFAT", "polyunsaturated_fat": "PFAT"}
    | {"vitamin_d": "VITD", "vitamin_b12": "VB12", "vitamin_b6": "VB6"}
)
_SIZES = {"g": 1, "mg": 1e-3, "mcg": 1e-6, "ug": 1e-6, "μg": 1e-6}, {"kcal": 1, "kj": 1 / 4.184}
_SODIUM_IN_SALT = 0.4
_HEADING = re.compile(
    r"(.+?)(?:[_,]*[(\[_](g|mg|mcg|ug|μg|kcal|kj|cup_eq|oz_eq|tsp_eq)\.?)?(?:[_(]*(?:/|per)_?100_?g)?[)\]]?"
)
_MEASURES = {"portion": USUAL, "cup": "1 cup", "piece": "1 piece"}
_MOST = {"kcal": 950, "g": 100.5}  # in 100 g


def read_food_tables(files: Iterable[Source]) -> list[Table]:
    tables, fndds = [], defaultdict(list)
    for source in files:
        file = source.path.name
        title, rows = read_titled_table(source.read(), file, ("name", "food_code", "foodcode"))
        if not rows:
            raise FoodsegError(f"{file} lists no foods.")
        if usda.is_fndds(rows):
            fndds[usda.fndds_release(title, file)].append(rows)
        elif usda.is_fped(rows):
            tables.append(usda.read_fped(rows, file))
        else:
            tables.append(_read_own(rows, names.checked(source.path.stem, "table's name")))
    return [usda.read_fndds(*each) for each in fndds.items()] + tables


def _read_own(rows: Sequence[Row], source: str) -> Table:
    file, headings = rows[0].file, list(dict.fromkeys(c for row in rows for c in row.cells if c))
    parts = {c: found.groups() for c in headings if (found := _HEADING.fullmatch(c))}
    columns: dict[str, tuple[str, float]] = {}
    # Where there is both, kcal comes before kJ and sodium before salt.
    for column in sorted(parts, key=lambda c: "kj" in c or "salt" in c):
        if (code := _CODES.get(parts[column][0])) and code not in columns:
            columns[code] = column, _factor(file, code, *parts[column])
    if not columns or "name" not in headings:
        raise FoodsegError(f"{file} needs a `name` column, and some like “Energy (kcal)”.")
    measures = {
        c: _MEASURES[name]
        for c, (name, unit) in parts.items()
        if name in _MEASURES and unit in (None, "g")
    }
    entries: dict[str, Entry] = {}
    for row in rows:
        if not (name := row.name("name")):
            raise row.error("The name is empty.")
        values = {
            code: n * factor
            for code, (c, factor) in columns.items()
            if (n := row.number(c)) is not None
        }
        for code, value in values.items():
            if value > _MOST.get(EVERY[code].unit, value):
                raise row.error(f"{heading(code)} cannot be {value:g} in 100 g.")
        code = row.name("code") or row.name("food_code") or names.key(name)
        portions = {measure: grams for measure, grams in row.numbers(measures).items() if grams}
        entry = Entry(code, name, row["synonyms"], values, portions)
        if entries.setdefault(code, entry) != entry:
            raise row.error(f"“{row['code'] or name}” is listed twice, with different figures.")
    read = {"name", "code", "food_code", "synonyms", *measures, *(c for c, _ in columns.values())}
    unread = [column for column in headings if column not in read]
    notes = [f"Columns of {file} that are not read: {names.some_of(unread)}."] * bool(unread)
    source += " (own)" * (source in (FNDDS, FPED))
    return Table(source, date.today().isoformat(), list(entries.values()), notes)


def _factor(file: str, code: str, name: str, unit: str | None) -> float:
    """From a column's unit to the nutrient's own. Without one, it is the nutrient's."""
    ours = EVERY[code].unit.replace(" ", "_")
    theirs = unit or {"salt": "g", "kj": "kj"}.get(name, ours)
    sizes = next((each for each in _SIZES if ours in each), {ours: 1})
    if theirs not in sizes:
        raise FoodsegError(f"{file} gives {name} in {theirs}, but it is measured in {ours}.")
    return sizes[theirs] / sizes[ours] * (_SODIUM_IN_SALT if name == "salt" else 1)
