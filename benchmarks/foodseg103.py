"""Train and score on FoodSeg103: `python -m benchmarks.foodseg103 FOLDER CACHE`.

FOLDER has category_id.txt, Images/img_dir/{train,test} and Images/ann_dir/{train,test}. As in its
paper (Wu et al., 2021), pixels are pooled over the test set, and the background is a class.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import datasets
from benchmarks.reporting import report, report_machine
from foodseg.formats.annotations.legends import read_legend
from foodseg.formats.masks import decode_mask
from foodseg.formats.photos import decode_photo
from foodseg.formats.sources import from_disk
from foodseg.metrics.scores import Scores
from foodseg.progress import tracked
from foodseg.ui.terminal import progress_bar
from foodseg.vision.engines.fusion import engine
from foodseg.vision.prediction import Example, Food


def examples_of(folder: Path, split: str) -> list[Example]:
    """The few photos whose masks have another shape are left out."""
    examples = []
    for file in sorted((folder / "Images" / "img_dir" / split).glob("*.jpg")):
        mask = folder / "Images" / "ann_dir" / split / f"{file.stem}.png"
        if decode_photo(file.read_bytes(), 16).size == Image.open(mask).size:
            examples.append(
                Example(
                    f"{split}-{file.stem}", partial(datasets.read_photo, file), partial(_mask, mask)
                )
            )
    return examples


def _mask(file: Path) -> np.ndarray:
    return decode_mask(file.read_bytes())


def main(folder: Path, cache: Path) -> None:
    report_machine()
    listed = read_legend(from_disk(folder / "category_id.txt")[0]).foods
    foods = [Food(food.number, food.name) for food in listed if food.number]
    with progress_bar() as progress:
        began, train = time.perf_counter(), examples_of(folder, "train")
        model = engine.fit(train, cache, progress)
        report("training", photos=len(train), seconds=round(time.perf_counter() - began))
        predictor = engine.predictor(foods, model, progress)
        tallies = [
            datasets.tallied(each.mask(), predictor.predict([each.photo()])[0])
            for each in tracked(examples_of(folder, "test"), "Scoring", progress)
            if each.mask
        ]
    pixels = round(100 * float(Scores(tallies).total.pixel_accuracy), 1)
    report("test", **datasets.figures(tallies), aacc=pixels, photos=len(tallies))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
