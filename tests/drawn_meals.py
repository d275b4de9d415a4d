"""Drawn meals with exact masks. They need `foodseg.vision` alone."""

import numpy as np

from foodseg.progress import silent
from foodseg.vision.drawn.table import DrawnFood, Table, direction
from foodseg.vision.engines import load_engine
from foodseg.vision.prediction import Example, Food

FOODS = {
    1: DrawnFood("peas", (70, 150, 40), (7, 7)),
    2: DrawnFood("carrots", (235, 120, 25), (22, 7)),
    5: DrawnFood("kidney beans", (110, 25, 30), (11, 7)),
}
DRAWN = [Food(number, food.name) for number, food in FOODS.items()]


def draw_meal(seed):
    """A 480×360 plate with two heaps of food, and its mask."""
    rng = np.random.default_rng(seed)
    table = Table((480, 360), rng.integers(60, 110, 3), rng)
    table.plate((240, 180), 172)
    turn = rng.uniform(0, 2 * np.pi)
    for place, food in enumerate(np.roll(list(FOODS), seed)[:2].tolist()):
        table.serve(food, FOODS[food], (240, 180) + 78 * direction(turn + place * np.pi))
    return table.photo, table.mask


def learn_drawn(seeds, cache, engine="fusion"):
    examples = [
        Example(str(n), lambda n=n: draw_meal(n)[0], lambda n=n: draw_meal(n)[1]) for n in seeds
    ]
    return load_engine(engine).fit(examples, cache, silent)


def food_map(prediction):
    foods = np.array([0, *(item.food for item in prediction.items)])
    return foods[prediction.item_map]
