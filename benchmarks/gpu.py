"""Speed on a CUDA GPU, from foodseg.vision alone: `python -m benchmarks.gpu STUDY_FOLDER`.

With `--cpu` it runs on the processor instead, to try the script itself.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from benchmarks import datasets
from foodseg.progress import silent
from foodseg.vision.engines.fusion import engine

BATCH = 32


def seconds(work: Callable[[], object], times: int) -> float:
    """Each result is back on the host when `work` returns, so there is nothing to wait for."""
    work()
    began = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - began) / times


def main(folder: Path, on_gpu: bool) -> None:
    examples = datasets.with_masks(folder)[: None if on_gpu else 4]
    photos = [each.photo() for each in examples[:BATCH]]
    learned = set().union(*(each.numbers() for each in examples))
    foods = [food for food in datasets.foods_of(folder) if food.number in learned]
    print("Device:", torch.cuda.get_device_name() if on_gpu else "the processor")
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        model = engine.fit(examples, Path(cache), silent)
    print(f"Training on {len(examples)} photos: {time.perf_counter() - began:.1f} s")
    for name, weights, times in (("Trained", model, 10), ("From names", None, 2)):
        work = partial(engine.predictor(foods, weights, silent).predict, photos)
        print(f"{name}: {len(photos) / seconds(work, times if on_gpu else 1):.1f} photos a second")


if __name__ == "__main__":
    if not torch.cuda.is_available() and "--cpu" not in sys.argv:
        print("Skipped: PyTorch sees no CUDA GPU.")
    else:
        main(Path(sys.argv[1]), torch.cuda.is_available())
