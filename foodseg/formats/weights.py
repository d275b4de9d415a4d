"""weights.csv: what each food in a photo weighed."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from foodseg import names
from foodseg.formats.manifests import find_by_path, path_key
from foodseg.formats.tables import read_table

_MOST_GRAMS = 20_000


class Weighed(NamedTuple):
    food: str
    grams: float | None  # None: it is there, but was not weighed
    kcal: float | None


class Weights:
    def __init__(self, data: bytes, file: str) -> None:
        self.by_photo: dict[str, list[Weighed]] = defaultdict(list)
        for row in read_table(data, file, "photo"):
            if absent := [column for column in ("food", "grams") if column not in row.cells]:
                raise row.error(f"There is no column called “{absent[0]}”.")
            if not row["photo"] or not row["food"]:
                raise row.error("The photo or the food is empty.")
            if names.key(row["food"]) == "total":
                continue
            weighed = Weighed(row.name("food"), row.number("grams"), row.number("kcal"))
            if (weighed.grams or 0) > _MOST_GRAMS:
                raise row.error(f"{row['grams']} g is more than a meal can weigh.")
            self.by_photo[path_key(row["photo"])].append(weighed)

    def find(self, path: PurePosixPath) -> list[Weighed] | None:
        return find_by_path(self.by_photo, path)
