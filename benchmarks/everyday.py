"""canteen with the built-in food list: `python -m benchmarks.everyday CANTEEN`."""

import sys
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.reporting import report
from foodseg.nutrition.builtin import builtin_foods
from foodseg.progress import silent
from foodseg.vision.engines.fusion import engine
from foodseg.vision.prediction import Food
from foodseg.vision.regions import enlarge

# A built-in name is fair if it holds one of these words. They are model-labelled.
_PASTA = "pasta", "spaghetti"
FAIR = {
    "pasta with pesto": _PASTA,
    "pasta with tomato sauce": _PASTA,
    "pasta with meat sauce": _PASTA,
    "pasta with clams and mussels": _PASTA,
    "pilaw rice with peppers and peas": ("rice", "risotto", "paella", "pilaf"),
    "grilled pork cutlet": ("pork",),
    "fish cutlet": ("fish",),
    "rabbit": ("rabbit", "chicken", "turkey"),
    "seafood salad": ("seafood", "squid", "shrimp", "octopus", "mussels"),
    "beans": ("beans",),
    "basil potatoes": ("potato",),
    "salad": ("salad", "lettuce"),
    "bread": ("bread", "baguette"),
}


def main(folder: Path) -> None:
    everyday = builtin_foods()
    predictor = engine.predictor(
        [Food(n, f.phrase) for n, f in enumerate(everyday, start=1)], None, silent
    )
    name_of = {food.number: food.phrase for food in datasets.foods_of(folder)}
    tallies, ranks = [], []
    for example in datasets.with_masks(folder):
        truth, (prediction,) = (
            datasets.true_mask(folder, example.key),
            predictor.predict([example.photo()]),
        )
        tallies.append(datasets.tallied(truth, prediction))
        item_map = enlarge(prediction.item_map, (truth.shape[1], truth.shape[0]))
        for number in example.numbers():
            overlaps = np.bincount(item_map[truth == number])[1:]
            offered = prediction.items[overlaps.argmax()].candidates if overlaps.any() else ()
            fair = [
                any(w in everyday[n - 1].name for w in FAIR[name_of[number]]) for n, _ in offered
            ]
            ranks.append(fair.index(True) + 1 if any(fair) else 0)
    shares = {
        f"fair_in_top_{k}": round(100 * np.mean([0 < r <= k for r in ranks]), 1) for k in (1, 4)
    }
    report(
        "canteen, built-in list",
        food_iou=datasets.figures(tallies)["food_iou"],
        items=len(ranks),
        **shares,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
