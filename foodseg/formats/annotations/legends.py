"""The files that say which food each id or colour of a mask stands for."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import yaml

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.annotations.drawing import Classes
from foodseg.formats.food_lists import ListedFood, is_background, mask_classes, read_food_list
from foodseg.formats.masks import decode_colours, decode_mask
from foodseg.formats.sources import Source
from foodseg.formats.tables import Row, csv_bytes, decoded, read_table


@dataclass(frozen=True)
class Legend:
    file: str
    foods: list[ListedFood]
    colours: list[int] | None = None  # 0xRRGGBB, for each food

    @cached_property
    def mask_classes(self) -> Classes:
        if self._has_ids or not self.colours:
            return mask_classes(self.foods, self.file)
        return {0: None} | {n: None if is_background(f) else f for n, f in enumerate(self.foods, 1)}

    @cached_property
    def yolo_classes(self) -> Classes:
        numbered = (
            (i if food.number is None else food.number, food) for i, food in enumerate(self.foods)
        )
        return {0: None} | {n + 1: None if is_background(food) else food for n, food in numbered}

    def read_mask(self, data: bytes) -> np.ndarray:
        """Ids as in `mask_classes`."""
        colours = decode_colours(data) if self.colours else None
        if colours is None or not self.colours:
            if not self._has_ids:
                raise FoodsegError(f"It is grey, but {self.file} gives colours and no ids.")
            return decode_mask(data)
        numbers = [f.number if self._has_ids else n for n, f in enumerate(self.foods, start=1)]
        ids = {0: 0} | dict(zip(self.colours, numbers, strict=True))
        found, inverse = np.unique(colours, return_inverse=True)
        if unknown := [f"#{colour:06X}" for colour in found.tolist() if colour not in ids]:
            if self._has_ids:
                with suppress(FoodsegError):  # a palette may be only for show
                    return decode_mask(data)
            raise FoodsegError(
                f"It has colours that are not in {self.file}: {names.some_of(unknown)}."
            )
        return np.array([ids[colour] for colour in found.tolist()], np.uint16)[inverse]

    @property
    def _has_ids(self) -> bool:
        return all(food.number is not None for food in self.foods)


def read_legend(source: Source) -> Legend:
    file, name, data = str(source.path), source.path.name.lower(), source.read()
    if name.endswith((".yaml", ".yml")):
        return Legend(file, _yolo_names(data, file))
    if name == "category_id.txt":  # FoodSeg103
        rows = [re.split(r"[\s,;]+", line, maxsplit=1) for line in _lines(data, file)]
        return _table(csv_bytes(["id", "name"], rows), file)
    if name == "labelmap.txt":  # CVAT: name:r,g,b:parts:actions
        rows = [line.rsplit(":", 3)[:2] for line in _lines(data, file) if not line.startswith("#")]
        return _table(csv_bytes(["name", "colour"], rows), file)
    if name == "classes.txt" and not re.search(rb"(?im)(^|[,;\t|])\W*name\W*($|[,;\t|])", data):
        return Legend(
            file, [ListedFood(names.checked(n, "food's name")) for n in _lines(data, file)]
        )
    return _table(data, file)


def _table(data: bytes, file: str) -> Legend:
    foods, rows = read_food_list(data, file), read_table(data, file, "name")
    colours = [_colour(row) for row in rows]
    if not any(colour is not None for colour in colours):
        return Legend(file, foods)
    owners: dict[int, str] = {}
    for row, colour in zip(rows, colours, strict=True):
        if colour is None:
            raise row.error("The colour is empty.")
        if owners.setdefault(colour, row["name"]) != row["name"]:
            raise row.error(f"Its colour already stands for “{owners[colour]}”.")
    return Legend(file, foods, [colour or 0 for colour in colours])


def _colour(row: Row) -> int | None:
    channels = [
        row[short] or row[long] for short, long in zip("rgb", ("red", "green", "blue"), strict=True)
    ]
    text = row["colour"] or row["color"] or row["rgb"] or " ".join(channels).strip()
    if not text:
        return None
    if hexadecimal := re.fullmatch(r"#?([0-9a-fA-F]{6})", text):
        return int(hexadecimal[1], 16)
    levels = [int(level) for level in re.findall(r"([0-9]+)(?:\.0+)?", text)]
    if len(levels) != 3 or max(levels) > 255:
        raise row.error(f"“{text}” is not a colour; write it as #FF8800 or as 255 136 0.")
    return int.from_bytes(levels)


def _yolo_names(data: bytes, file: str) -> list[ListedFood]:
    try:
        listed = yaml.load(data, yaml.BaseLoader)["names"]  # every value stays text
        pairs = listed.items() if isinstance(listed, dict) else enumerate(listed)
        foods = [(int(n), ListedFood(names.checked(name, "food's name"))) for n, name in pairs]
    except (yaml.YAMLError, KeyError, TypeError, ValueError):
        raise FoodsegError(f"{file} has no readable list called “names”.") from None
    return [replace(food, number=n) for n, food in foods]


def _lines(data: bytes, file: str) -> list[str]:
    return [line.strip() for line in decoded(data, file).splitlines() if line.strip()]
