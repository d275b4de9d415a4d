"""The demo's foods and menus."""

from collections.abc import Sequence

import cv2
import numpy as np

from foodseg.vision.drawn.table import DrawnFood, Table, direction

MM_PER_PIXEL, MARKER_MM = 0.62, 10
_FOODS = (
    DrawnFood("peas", (92, 160, 52), (7, 7), 200, 54, gloss=0.5, grams_a_cm2=1.6),
    DrawnFood(
        "carrots",
        (240, 125, 30),
        (15, 13),
        34,
        50,
        core=(247, 158, 62),
        core_size=0.45,
        grams_a_cm2=1.5,
    ),
    DrawnFood("beans", (135, 44, 38), (12, 7), 150, 52, gloss=0.7, grams_a_cm2=2.4),
    DrawnFood("white rice", (252, 246, 226), (7, 3), 900, 66, gloss=0.1, grams_a_cm2=2.7),
    DrawnFood("spaghetti", (240, 204, 118), (62, 3), 70, 32, bend=3.2, grams_a_cm2=3.4),
    DrawnFood("cherry tomatoes", (218, 48, 30), (21, 20), 8, 48, gloss=1, grams_a_cm2=2.2),
    DrawnFood(
        "french fries",
        (238, 184, 82),
        (44, 7),
        30,
        42,
        7,
        (246, 208, 116),
        gloss=0.1,
        grams_a_cm2=2.2,
    ),
    DrawnFood("sweetcorn", (250, 200, 45), (7, 6), 210, 50, 3.5, gloss=0.5, grams_a_cm2=1.7),
    DrawnFood(
        "salmon", (240, 128, 88), (78, 42), 1, 0, 4, stripes=(250, 196, 168), grams_a_cm2=3.2
    ),
    DrawnFood(
        "fried egg",
        (255, 252, 240),
        (68, 60),
        1,
        0,
        2.1,
        (250, 176, 28),
        0.38,
        gloss=0.6,
        grams_a_cm2=1.1,
    ),
    DrawnFood(
        "toast", (150, 92, 44), (66, 62), 1, 0, 6, (222, 172, 102), 0.9, gloss=0, grams_a_cm2=0.7
    ),
    DrawnFood("sausage", (156, 78, 44), (64, 15), 2, 40, 3.2, gloss=0.7, grams_a_cm2=3.4),
    DrawnFood(
        "cucumber",
        (58, 112, 48),
        (26, 25),
        10,
        46,
        core=(206, 226, 160),
        core_size=0.88,
        grams_a_cm2=1,
    ),
    DrawnFood("blueberries", (66, 72, 128), (10, 10), 48, 46, gloss=0.35, grams_a_cm2=1.4),
)
FOODS = dict(enumerate(_FOODS, start=1))
MENUS = {
    "breakfast": (
        ("fried egg", "toast", "cherry tomatoes"),
        ("toast", "blueberries", "fried egg"),
        ("sausage", "beans", "toast"),
    ),
    "lunch": (
        ("white rice", "beans", "cucumber"),
        ("spaghetti", "cherry tomatoes", "peas"),
        ("salmon", "sweetcorn", "white rice"),
    ),
    "dinner": (
        ("salmon", "french fries", "peas"),
        ("sausage", "carrots", "french fries"),
        ("spaghetti", "carrots", "cucumber"),
    ),
}
_CLOTHS = (
    (92, 128, 160),
    (170, 96, 84),
    (112, 146, 112),
    (196, 170, 120),
    (118, 108, 146),
    (92, 140, 146),
)


def draw_meal(seed: int, home: int, foods: Sequence[str], left: Sequence[float]) -> Table:
    """One seed gives one meal, of which `left` says each food's share. `home` picks the cloth."""
    rng = np.random.default_rng(seed)
    table = Table((640, 480), _CLOTHS[home % len(_CLOTHS)], rng)
    centre = 340 + int(rng.integers(-8, 9)), 240 + int(rng.integers(-10, 11))
    table.cloth()
    table.plate(centre, 208, (232, 232, 229))
    table.marker((62, int(rng.integers(90, 330))), MARKER_MM / MM_PER_PIXEL)
    table.fork(594, int(rng.integers(190, 250)))
    turn, number_of = rng.uniform(0, 2 * np.pi), {food.name: n for n, food in FOODS.items()}
    for place, (name, share) in enumerate(zip(foods, left, strict=True)):
        at = centre + 92 * direction(turn + 2 * np.pi * place / len(foods))
        table.serve(number_of[name], FOODS[number_of[name]], at, share)
    table.light()
    cv2.putText(table.photo, "Drawn", (10, 470), (255, 255, 255), cv2.FontFace("sans"), 15, 600)
    return table


def grams_on(table: Table) -> dict[str, float]:
    areas = np.bincount(table.mask.ravel(), minlength=len(FOODS) + 1) * MM_PER_PIXEL**2 / 100
    return {
        food.name: round(areas[n] * food.grams_a_cm2, 1) for n, food in FOODS.items() if areas[n]
    }
