"""The multilevel engine and its parts: `python -m benchmarks.multilevel LUNCH CACHE`."""

import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import datasets
from benchmarks.reporting import report, report_machine
from foodseg.progress import silent
from foodseg.vision.engines.multilevel import engine
from foodseg.vision.engines.multilevel.classifier import CHANNELS
from foodseg.vision.engines.multilevel.cuts import MULTIPLES


def main(lunch: Path, cache: Path) -> None:
    report_machine()
    started = time.perf_counter()
    model = engine.fit(datasets.with_masks(lunch / "train"), cache, silent)
    report("training", seconds=round(time.perf_counter() - started), megabytes=len(model) // 10**6)
    predictor = engine.predictor(datasets.foods_of(lunch / "train"), model, silent)
    tallies, seconds, iterations = defaultdict(list), [], []
    for example in datasets.with_masks(lunch / "test"):
        started = time.perf_counter()
        steps = predictor.steps(example.photo())
        votes = steps.last_votes()
        results = {"all channels, voting": steps.prediction(votes)}
        seconds.append(time.perf_counter() - started)
        iterations += [len(each.hypotheses) for each in votes[:1]]
        for name in CHANNELS:
            results[f"{name} alone"] = steps.prediction(steps.last_votes([name]))
        for count in (7 * multiple for multiple in MULTIPLES):
            results[f"one hypothesis of {count}"] = steps.prediction(steps.single_votes(count))
        truth = datasets.true_mask(lunch / "test", example.key)
        for work, prediction in results.items():
            tallies[work].append(datasets.tallied(truth, prediction))
    for work, counted in tallies.items():
        report(work, **datasets.figures(counted))
    report(
        "a photo",
        seconds=round(statistics.median(seconds), 2),
        iterations=statistics.mean(iterations),
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
