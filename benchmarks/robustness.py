"""fusion on changed photos and in other languages: `python -m benchmarks.robustness DATA CACHE`."""

import sys
from pathlib import Path

from benchmarks import datasets
from benchmarks.reporting import report, report_machine
from benchmarks.variations import VARIATIONS
from foodseg.progress import silent
from foodseg.vision.engines import PHOTO_SIDE, Predictor
from foodseg.vision.engines.fusion import engine
from foodseg.vision.prediction import Food
from foodseg.vision.regions import resized, working_size

# The folders of `dishes`, in order. The translations are model-labelled.
DISHES = {
    "English": "apple pie, bibimbap, cannoli, edamame, falafel, french toast, ice cream, ramen, "
    "sushi, tiramisu",
    "Italian": "torta di mele, bibimbap, cannoli, fagioli di soia, falafel, toast alla francese, "
    "gelato, ramen, sushi, tiramisù",
    "Spanish": "tarta de manzana, bibimbap, cannoli, vainas de soja, faláfel, torrijas, helado, "
    "ramen, sushi, tiramisú",
    "Chinese": "苹果派, 石锅拌饭, 奶油甜馅煎饼卷, 毛豆, 炸豆丸子, "
    "法式吐司, 冰淇淋, 拉面, 寿司, 提拉米苏",
}


def varied(work: str, predictor: Predictor, folder: Path, step: int) -> None:
    pairs = [
        (e.photo(), datasets.true_mask(folder, e.key)) for e in datasets.with_masks(folder)[::step]
    ]
    for name, vary in VARIATIONS.items():
        tallies = []
        for photo, mask in pairs:
            photo, mask = vary(resized(photo, *mask.shape), mask)
            tallies.append(
                datasets.tallied(mask, predictor.predict([working_size(photo, PHOTO_SIDE)])[0])
            )
        report(f"{work}, {name}", **datasets.figures(tallies), photos=len(pairs))


def main(data: Path, cache: Path) -> None:
    report_machine()
    model = engine.fit(datasets.with_masks(data / "lunch" / "train"), cache, silent)
    foods = datasets.foods_of(data / "lunch" / "train")
    varied("lunch, trained", engine.predictor(foods, model, silent), data / "lunch" / "test", 2)
    foods = datasets.foods_of(data / "canteen")
    varied("canteen, names only", engine.predictor(foods, None, silent), data / "canteen", 3)
    dishes = datasets.by_folder(data / "dishes" / "test")[2::12]
    for language, listed in DISHES.items():
        predictor = engine.predictor(
            [Food(*each) for each in enumerate(listed.split(", "), start=1)], None, silent
        )
        found = [predictor.predict([each.photo()])[0].items for each in dishes]
        right = [
            bool(items) and items[0].food == e.foods[0].number
            for items, e in zip(found, dishes, strict=True)
        ]
        report(f"dishes, named in {language}", largest_item_right=sum(right), photos=len(right))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
