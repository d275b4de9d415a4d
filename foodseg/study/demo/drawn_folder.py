"""Write the demo's meals as two study folders: `train`, and `test` by other participants."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from foodseg.formats.food_lists import classes_csv
from foodseg.formats.masks import encode_mask
from foodseg.formats.output_folders import OutputFolder
from foodseg.formats.photos import encode_jpeg
from foodseg.formats.study_folders import mask_path
from foodseg.formats.tables import csv_bytes
from foodseg.progress import Progress, silent, tracked
from foodseg.vision.drawn.meals import FOODS, MENUS, draw_meal, grams_on

PARTICIPANTS = {"train": (1, 2), "test": (3, 4, 5, 6)}
WAITING = "D6"  # whose masks are left out, so that the review desk has work
_FIRST_DAY, _DAYS = date(2026, 3, 2), 3
_HOURS = {"breakfast": 7, "lunch": 12, "dinner": 19}


class _Shot(NamedTuple):
    photo: str
    participant: str
    taken_at: datetime
    meal: str
    phase: str
    drawing: tuple[int, int, tuple[str, ...], list[float]]


def write_drawn(out: str | Path, progress: Progress = silent) -> None:
    shots = {
        part: [shot for n in people for shot in _shots_of(n)]
        for part, people in PARTICIPANTS.items()
    }
    every = [(part, shot) for part, its_shots in shots.items() for shot in its_shots]
    paths = [
        f"{part}/{path}" for part, s in every for path in (f"photos/{s.photo}", mask_path(s.photo))
    ]
    tables = [
        f"{part}/{table}.csv" for part in shots for table in ("classes", "manifest", "weights")
    ]
    folder, weights = (
        OutputFolder(out, paths + tables),
        {part: list[list[object]]() for part in shots},
    )
    with ThreadPoolExecutor(2) as threads:
        drawn = threads.map(lambda each: draw_meal(*each[1].drawing), every)
        for (part, shot), table in zip(
            tracked(every, "Drawing meals", progress), drawn, strict=True
        ):
            folder.write(
                f"{part}/photos/{shot.photo}", encode_jpeg(Image.fromarray(table.photo), 92)
            )
            if shot.participant != WAITING:
                folder.write(f"{part}/{mask_path(shot.photo)}", encode_mask(table.mask))
                weights[part] += [[shot.photo, *each] for each in grams_on(table).items()]
    for part, its_shots in shots.items():
        folder.write(
            f"{part}/classes.csv", classes_csv((n, food.name) for n, food in FOODS.items())
        )
        folder.write(
            f"{part}/manifest.csv", csv_bytes(_Shot._fields[:-1], [s[:-1] for s in its_shots])
        )
        folder.write(f"{part}/weights.csv", csv_bytes(["photo", "food", "grams"], weights[part]))


def _shots_of(person: int) -> Iterator[_Shot]:
    """Three meals a day, of which dinner is drawn again after eating."""
    rng = np.random.default_rng(person)
    for day in range(_DAYS):
        for meal, menus in MENUS.items():
            foods, seed = menus[(person + day) % len(menus)], int(rng.integers(2**31))
            at = datetime.combine(
                _FIRST_DAY + timedelta(day), time(_HOURS[meal], int(rng.integers(30)))
            )
            phases = {"before": [1.0] * len(foods)}
            if meal == "dinner":
                phases["after"] = rng.permutation([0, 0.4, 0.6]).tolist()
            for later, (phase, left) in enumerate(phases.items()):
                name = f"D{person}-day{day + 1}-{meal}-{phase}.jpg"
                drawing = seed, person, foods, left
                yield _Shot(
                    name, f"D{person}", at + timedelta(minutes=25 * later), meal, phase, drawing
                )
