"""USDA's FNDDS "At A Glance" workbooks and its FPED, as published."""

import re
from collections.abc import Sequence

from foodseg.errors import FoodsegError
from foodseg.formats.tables import Row, column_name
from foodseg.nutrition.food_table import FNDDS, FPED, Entry, Table
from foodseg.nutrition.nutrients import NUTRIENTS, PATTERNS

_NAME = "main_food_description"


def is_fndds(rows: Sequence[Row]) -> bool:
    return _NAME in rows[0].cells


def is_fped(rows: Sequence[Row]) -> bool:
    return "foodcode" in rows[0].cells and any(c.startswith("f_total") for c in rows[0].cells)


def fndds_release(title: str, file: str) -> str:
    if found := re.search(r"\b(\d{4})\s*[-–]\s*(\d{4})\b", f"{title} {file}"):
        return "-".join(found.groups())
    raise FoodsegError(
        f"{file} does not say which release of FNDDS it is; put the years in its name."
    )


def read_fndds(release: str, sheets: Sequence[Sequence[Row]]) -> Table:
    """From the workbooks of one release, in any order. Nutrient values must be among them."""
    entries: dict[str, Entry] = {}
    for rows in sheets:
        labels = {column_name(each.label): code for code, each in NUTRIENTS.items()}
        columns = {c: code for c in rows[0].cells if (code := labels.get(c.rpartition("_(")[0]))}
        for row in rows:
            entry = entries.setdefault(row["food_code"], Entry(row["food_code"], row[_NAME]))
            entry.synonyms = row["additional_food_description"] or entry.synonyms
            entry.per_100_g |= row.numbers(columns)
            if grams := row.number("portion_weight_(g)"):  # 0 stands for unknown
                entry.portions[row["portion_description"]] = grams
    table = Table(FNDDS, release, sorted(entries.values(), key=lambda entry: entry.code))
    if not any(entry.per_100_g for entry in table.entries):
        raise FoodsegError(
            f"Import the “FNDDS Nutrient Values” workbook of {release} together with the others."
        )
    if not any(entry.portions for entry in table.entries):
        table.notes.append(
            f"FNDDS {release} has no household measures without “Portions and Weights”."
        )
    return table


def read_fped(rows: Sequence[Row], file: str) -> Table:
    """Releases spell their units differently, so a heading's first word decides."""
    firsts = {column: re.split(r"_?\(", column)[0].upper() for column in rows[0].cells}
    columns = {column: code for column, code in firsts.items() if code in PATTERNS}
    years = re.search(r"FPED\D?(\d\d)(\d\d)(?!\d)", file, re.IGNORECASE)
    entries = [
        Entry(row["foodcode"], row["description"], per_100_g=row.numbers(columns)) for row in rows
    ]
    return Table(FPED, "20{}-20{}".format(*years.groups()) if years else "undated", entries)
