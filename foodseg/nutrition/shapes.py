"""Grams from an outline's area and breadth, before anything has been weighed."""

import math
from typing import NamedTuple

from foodseg.nutrition.builtin import likely
from foodseg.nutrition.food_table import Entry

DRINK = "drink"  # whose outline is a glass or a carton, and says little of what is in it


class Shape(NamedTuple):
    slope: float  # mean height, for each centimetre of mean distance from the outline's edge
    tallest: float  # the mean height that a broad portion levels off at, in centimetres
    density: float  # grams a millilitre
    loose: bool = False  # a cup's weight, where it is known, gives a better density


# From geometry and everyday sizes; docs/intake.md says how far they can be trusted.
SHAPES = {
    "heap": Shape(1.4, 1.6, 0.7, loose=True),
    "leaves": Shape(1.4, 2.5, 0.25, loose=True),
    "slab": Shape(2.5, 1.2, 0.95),
    "flat": Shape(2.5, 0.9, 0.7),
    "thin": Shape(2.5, 0.45, 0.8),
    "slice": Shape(2.5, 1.4, 0.28),
    "bun": Shape(3, 4, 0.35),
    "round": Shape(3.5, 3.5, 0.8),
    "bowl": Shape(1.8, 3.5, 1),
    DRINK: Shape(4, 9, 1),
}


def shape_of(name: str, entry: Entry | None) -> str:
    return likely("shape", name) or (likely("shape", entry.name) if entry else "") or "heap"


def grams_by_shape(shape: str, entry: Entry | None, area_cm2: float, inset_cm: float) -> float:
    slope, tallest, density, loose = SHAPES[shape]
    if loose and entry and entry.density:
        density = entry.density
    return area_cm2 * tallest * math.tanh(slope * inset_cm / tallest) * density
