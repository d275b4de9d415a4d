"""fusion beside its peers, in one process: `python -m benchmarks.peers DATA KEPT [CASE...]`.

KEPT is a folder for the peer's checkpoints, from which a stopped training carries on. A case is
lunch, few, plates or canteen; `lunch:0` skips the peer's training and only times its steps.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks import datasets
from benchmarks.peers import deeplab, sam
from benchmarks.reporting import report, report_machine
from foodseg.progress import silent
from foodseg.vision.engines.fusion import engine
from foodseg.vision.hardware import Hardware

# The set, the training photos that are used, and the peer's epochs.
TRAINED = {"lunch": ("lunch", None, 44), "few": ("lunch", 20, 75), "plates": ("plates", None, 44)}
_THRESHOLDS = range(8)  # of SAM's masks, in log-odds of food
Labeller = Callable[[Sequence[np.ndarray]], Sequence[np.ndarray]]


def side_by_side(
    case: str, folder: Path, sides: dict[str, Labeller], chosen: slice = slice(None)
) -> None:
    """From file to mask. The sides take turns, so that a busy moment slows both."""
    examples, seconds = datasets.with_masks(folder)[chosen], dict.fromkeys(sides, 0.0)
    masks: dict[str, list[np.ndarray]] = {name: [] for name in sides}
    for start in range(0, len(examples), 2):
        for name, label in sides.items():
            began = time.perf_counter()
            masks[name] += label([each.photo() for each in examples[start : start + 2]])
            seconds[name] += time.perf_counter() - began
    truths = [datasets.true_mask(folder, each.key) for each in examples]
    for name in sides:
        figures = datasets.figures(map(datasets.tallied_mask, truths, masks[name]))
        report(
            f"{case}, {name}",
            **figures,
            photos=len(examples),
            seconds_a_photo=round(seconds[name] / len(examples), 3),
        )


def trained(case: str, data: Path, kept: Path, hardware: Hardware) -> None:
    name, _, asked = case.partition(":")
    folder, count, epochs = TRAINED[name]
    examples, foods = (
        datasets.with_masks(data / folder / "train"),
        datasets.foods_of(data / folder / "train"),
    )
    if count:
        examples = [
            examples[n] for n in np.random.default_rng(0).permutation(len(examples))[:count]
        ]
    classes = max(food.number for food in foods) + 1
    with tempfile.TemporaryDirectory() as cache:
        began, processor = time.perf_counter(), time.process_time()
        model = engine.fit(examples, Path(cache), silent)
        spent = time.perf_counter() - began, time.process_time() - processor
        report(
            f"{name}, fusion's training", seconds=round(spent[0]), processor_seconds=round(spent[1])
        )
        if asked == "0":
            some = examples[: 8 * deeplab.BATCH]
            network, seconds = deeplab.trained(some, classes, 1, hardware, Path(cache, "steps.pt"))
            seconds *= epochs * len(examples) / len(some)
        else:
            epochs = int(asked or epochs)
            network, seconds = deeplab.trained(
                examples, classes, epochs, hardware, kept / f"deeplab-{name}-{epochs}.pt"
            )
    report(
        f"{name}, the peer's training{', projected' * (asked == '0')}",
        processor_seconds=round(seconds),
    )
    learned = set().union(*(each.numbers() for each in examples))
    sides: dict[str, Labeller] = {
        "fusion": partial(
            datasets.labelled,
            engine.predictor([f for f in foods if f.number in learned], model, silent),
        ),
        "DeepLabV3+" + ", untrained" * (asked == "0"): partial(network.label, hardware=hardware),
    }
    for label in sides.values():
        label([examples[0].photo()] * 2)
    side_by_side(name, data / folder / "test", sides)


def by_names(data: Path, hardware: Hardware) -> None:
    """On every fifth photo, since the peer takes so long."""
    tuning = datasets.with_masks(data / "plates" / "train")[::40]
    peer = sam.SamWithText(datasets.foods_of(data / "plates" / "train"), hardware)
    cases = [
        (datasets.true_mask(data / "plates" / "train", e.key), peer.proposals(e.photo()))
        for e in tuning
    ]

    def overlap(least: float) -> float:
        tallies = (
            datasets.tallied_mask(true, sam.painted(found, true.shape, least))
            for true, found in cases
        )
        return datasets.figures(tallies)["food_iou"]

    least, foods = max(_THRESHOLDS, key=overlap), datasets.foods_of(data / "canteen")
    report("the peer's threshold, chosen on plates/train", log_odds=least)
    peer = sam.SamWithText(foods, hardware)
    sides: dict[str, Labeller] = {
        "fusion": partial(datasets.labelled, engine.predictor(foods, None, silent)),
        "SAM 2 with text": lambda photos: [
            sam.painted(peer.proposals(p), p.shape[:2], least) for p in photos
        ],
    }
    sides["fusion"]([tuning[0].photo()])
    side_by_side("canteen", data / "canteen", sides, slice(None, None, 5))


def main(data: Path, kept: Path, cases: Sequence[str]) -> None:
    report_machine()
    kept.mkdir(exist_ok=True)
    for case in cases:
        if case == "canteen":
            with torch.no_grad():
                by_names(data, Hardware.detect())
        else:
            trained(case, data, kept, Hardware.detect())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or [*TRAINED, "canteen"])
