"""`fusion` on a CUDA GPU, from foodseg.vision alone: `python -m benchmarks.gpu TRAIN TEST`.

With `--cpu` it runs on the processor instead, for comparison.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import torch

from benchmarks import datasets
from benchmarks.reporting import report, report_machine
from foodseg.progress import silent
from foodseg.vision.engines import BATCH, Predictor
from foodseg.vision.engines.fusion import engine


def measure(work: str, predictor: Predictor, folder: Path, rounds: int) -> None:
    """Each result is back on the host when `predict` returns, so there is nothing to wait for."""
    examples, size = datasets.with_masks(folder), BATCH[predictor.settings["device"]]
    photos, speeds = [each.photo() for each in examples], []
    for _ in range(1 + rounds):
        began = time.perf_counter()
        batches = (photos[n : n + size] for n in range(0, len(photos), size))
        predictions = [each for batch in batches for each in predictor.predict(batch)]
        speeds.append(round(len(photos) / (time.perf_counter() - began), 1))
    truths = (datasets.true_mask(folder, each.key) for each in examples)
    report(
        work,
        photos_a_second=statistics.median(speeds[1:]),
        each_round=speeds,  # the first warms up
        **datasets.figures(map(datasets.tallied, truths, predictions)),
    )


def main(train: Path, test: Path) -> None:
    report_machine()
    examples, foods = datasets.with_masks(train), datasets.foods_of(train)
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        model = engine.fit(examples, Path(cache), silent)
    report("training", photos=len(examples), seconds=round(time.perf_counter() - began, 1))
    learned = set().union(*(each.numbers() for each in examples))
    trained = engine.predictor([food for food in foods if food.number in learned], model, silent)
    measure("trained", trained, test, rounds=9)
    measure("from names", engine.predictor(foods, None, silent), test, rounds=1)


if __name__ == "__main__":
    if not torch.cuda.is_available() and "--cpu" not in sys.argv:
        print("Skipped: PyTorch sees no CUDA GPU.")
    else:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
