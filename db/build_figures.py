"""Copy the built-in and the demo's figures from USDA: `python db/build_figures.py USDA_FOLDER`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.sources import from_disk
from foodseg.formats.tables import csv_bytes
from foodseg.nutrition.builtin import FIGURES_RELEASE, builtin_codes
from foodseg.nutrition.food_table import FNDDS, FPED, Entry
from foodseg.nutrition.hei import COMPONENTS
from foodseg.nutrition.nutrients import FOOD_GROUPS, MACROS, heading
from foodseg.vision.drawn.meals import FOODS


def write(file: str, source: str, entries: Mapping[str, Entry], nutrients: Sequence[str]) -> None:
    rows = [
        [code, each.name, *map(each.per_100_g.get, nutrients), each.usual_grams, each.cup_grams]
        for code, each in sorted(entries.items())
    ]
    credit = f"From USDA ARS's {source} (public domain); nutrients are for 100 g\r\n"
    header = ["code", "name", *map(heading, nutrients), "portion (g)", "cup (g)"]
    Path(__file__).with_name(file).write_bytes(credit.encode() + csv_bytes(header, rows))


tables = {each.source: each for each in read_food_tables(from_disk(sys.argv[1]))}
assert tables[FNDDS].release == FIGURES_RELEASE
foods, patterns = ({entry.code: entry for entry in tables[each].entries} for each in (FNDDS, FPED))
source = f"FNDDS {FIGURES_RELEASE}"
write("figures.csv", source, {code: foods[code] for code in builtin_codes().values()}, MACROS)

drawn = {code: foods[code] for food in FOODS.values() for code in [builtin_codes()[food.name]]}
for code, entry in drawn.items():
    entry.per_100_g |= patterns[code].per_100_g
scored = [code for component in COMPONENTS.values() for code in component.inputs.split()]
nutrients = list(dict.fromkeys([*MACROS, *FOOD_GROUPS, *scored]))
write("demo-foods.csv", f"{source} and FPED {tables[FPED].release}", drawn, nutrients)
