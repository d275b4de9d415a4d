"""Public photos as an engine's examples, for measuring the parts of an engine."""

import csv
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from foodseg.formats.masks import decode_mask, ids_in, renumber
from foodseg.formats.photos import decode_photo
from foodseg.metrics.items import Claim
from foodseg.metrics.scores import Scores
from foodseg.metrics.tally import Tally, tally
from foodseg.vision.engines import PHOTO_SIDE, Predictor
from foodseg.vision.prediction import Example, Food, Prediction
from foodseg.vision.regions import enlarge

_UNLISTED = 1000  # above every true class, where UNIDENTIFIED wraps round to


def read_photo(file: Path) -> np.ndarray:
    return np.asarray(decode_photo(file.read_bytes(), PHOTO_SIDE).image)


def foods_of(folder: Path) -> list[Food]:
    return [Food(int(row["id"]), row["name"]) for row in _rows(folder / "classes.csv")[1:]]


def true_mask(folder: Path, stem: str) -> np.ndarray:
    return decode_mask((folder / "masks" / f"{stem}.png").read_bytes())


def with_masks(folder: Path) -> list[Example]:
    return [
        Example(file.stem, partial(read_photo, file), partial(true_mask, folder, file.stem))
        for file in sorted((folder / "photos").iterdir())
    ]


def with_lists(folder: Path) -> list[Example]:
    """The manifest's foods, and no masks."""
    food_of = {food.phrase: food for food in foods_of(folder)}
    return [
        Example(
            Path(row["photo"]).stem,
            partial(read_photo, folder / "photos" / row["photo"]),
            foods=tuple(food_of[name] for name in row["foods"].split(";") if name),
        )
        for row in _rows(folder / "manifest.csv")
    ]


def by_folder(folder: Path) -> list[Example]:
    return [
        Example(file.stem, partial(read_photo, file), foods=(Food(number, dish.name),))
        for number, dish in enumerate(sorted(folder.iterdir()), start=1)
        for file in sorted(dish.iterdir())
    ]


def tallied(truth: np.ndarray, prediction: Prediction) -> Tally:
    claims = [
        Claim(i.food % _UNLISTED, i.confidence, [n for n, _ in i.candidates])
        for i in prediction.items
    ]
    item_map = enlarge(prediction.item_map, (truth.shape[1], truth.shape[0]))
    return tally(truth, item_map, claims, prediction.confidence_map)


def labelled(predictor: Predictor, photos: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each photo's class ids, at its own size."""
    return [
        renumber(
            enlarge(prediction.item_map, (photo.shape[1], photo.shape[0])),
            {n: item.food % _UNLISTED for n, item in enumerate(prediction.items, start=1)},
        )
        for photo, prediction in zip(photos, predictor.predict(photos), strict=True)
    ]


def tallied_mask(truth: np.ndarray, labels: np.ndarray) -> Tally:
    foods = ids_in(labels).tolist()
    item_map = renumber(labels, {food: n for n, food in enumerate(foods, start=1)})
    claims = [Claim(food, 1, [food]) for food in foods]
    return tally(truth, enlarge(item_map, (truth.shape[1], truth.shape[0])), claims)


def figures(tallies: Iterable[Tally]) -> dict[str, float]:
    total = Scores(list(tallies)).total
    return {key: round(100 * float(getattr(total, key)), 1) for key in ("miou", "macc", "food_iou")}


def _rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
