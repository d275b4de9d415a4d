"""Copy the built-in foods' figures from FNDDS: `python db/build_figures.py FNDDS_FOLDER`."""

import sys
from pathlib import Path

from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.sources import from_disk
from foodseg.formats.tables import csv_bytes
from foodseg.nutrition.builtin import FIGURES_RELEASE, builtin_codes
from foodseg.nutrition.food_table import FNDDS
from foodseg.nutrition.nutrients import MACROS, heading

tables = {(each.source, each.release): each for each in read_food_tables(from_disk(sys.argv[1]))}
entries = {entry.code: entry for entry in tables[FNDDS, FIGURES_RELEASE].entries}
rows = [
    [code, entry.name, *map(entry.per_100_g.get, MACROS), entry.usual_grams, entry.cup_grams]
    for code in sorted(set(builtin_codes().values()))
    for entry in [entries[code]]
]
credit = f"From USDA ARS's FNDDS {FIGURES_RELEASE} (public domain); nutrients are for 100 g\r\n"
header = ["code", "name", *map(heading, MACROS), "portion (g)", "cup (g)"]
Path(__file__).with_name("figures.csv").write_bytes(credit.encode() + csv_bytes(header, rows))
