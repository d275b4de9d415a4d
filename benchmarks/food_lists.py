"""Learning from lists of foods alone: `python -m benchmarks.food_lists LUNCH CACHE`."""

import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.reporting import report, report_machine
from foodseg.formats.diagrams import stretched
from foodseg.metrics.outlines import THRESHOLDS, region_curve, region_sums
from foodseg.progress import silent
from foodseg.vision.engines import Predictor, load_engine
from foodseg.vision.engines.cam_ncut.engine import CamNcut
from foodseg.vision.engines.cam_ncut.steps import Steps
from foodseg.vision.spectral import discretise
from foodseg.vision.stages import Knobs


def score_maps(steps: Steps) -> dict[str, list[np.ndarray]]:
    """For each stage, a map for each food that was found."""
    segments = discretise(steps.modes(Knobs.vectors)[1]).cpu().numpy()

    def by_segment(belief: np.ndarray) -> np.ndarray:
        means = np.bincount(segments, belief.ravel()) / np.bincount(segments)
        return stretched(means)[segments].reshape(belief.shape)

    return {
        "CAM alone": [prior.cam for prior in steps.priors],
        "with belief propagation": [prior.belief for prior in steps.priors],
        "with the biased cut": [steps.cut(prior.seeds, Knobs()) for prior in steps.priors],
        "an unbiased cut": [by_segment(prior.belief) for prior in steps.priors],
    }


def report_curves(predictor: CamNcut, test: Path) -> None:
    """Named regions must also have the right food; unnamed ones take all food as one region."""
    sums = defaultdict(list)
    for example in datasets.with_masks(test):
        truth, (steps,) = datasets.true_mask(test, example.key), predictor.steps([example.photo()])
        for stage, maps in score_maps(steps).items():
            columns, best = steps.winners(steps.priors, maps, truth.shape[::-1])
            said, scores = np.array(steps.numbers)[columns], (100 * best).astype(np.intp)
            sums[f"{stage}, named"].append(region_sums(truth, said, scores))
            sums[f"{stage}, unnamed"].append(region_sums(truth.clip(0, 1), 0 * said + 1, scores))
    for work, each in sums.items():
        precision, recall = (np.round(100 * side, 1) for side in region_curve(np.array(each)))
        points = dict(zip(THRESHOLDS.tolist(), np.c_[precision, recall].tolist(), strict=True))
        best_f = float(np.nanmax(2 * precision * recall / (precision + recall)))
        report(work, best_f=round(best_f, 1), precision_and_recall=points)


def train_and_score(name: str, lunch: Path, cache: Path) -> Predictor:
    engine, started = load_engine(name), time.perf_counter()
    model = engine.fit(datasets.with_lists(lunch / "train"), cache / name, silent)
    training = round(time.perf_counter() - started)
    predictor = engine.predictor(datasets.foods_of(lunch / "train"), model, silent)
    tallies, seconds = [], []
    for example in datasets.with_masks(lunch / "test"):
        started = time.perf_counter()
        (prediction,) = predictor.predict([example.photo()])
        seconds.append(time.perf_counter() - started)
        tallies.append(
            datasets.tallied(datasets.true_mask(lunch / "test", example.key), prediction)
        )
    a_photo = round(statistics.median(seconds), 2)
    report(name, **datasets.figures(tallies), training_seconds=training, seconds_a_photo=a_photo)
    return predictor


def main(lunch: Path, cache: Path) -> None:
    report_machine()
    train_and_score("fusion", lunch, cache)
    predictor = train_and_score("cam-ncut", lunch, cache)
    assert isinstance(predictor, CamNcut)
    report_curves(predictor, lunch / "test")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
