"""The CAM paper's Table 1: `python -m benchmarks.pooling DISHES CACHE`."""

import statistics
import sys
import time
from pathlib import Path

import torch

from benchmarks import datasets
from benchmarks.reporting import report, report_machine
from foodseg.progress import silent
from foodseg.vision.backbones.vgg import Vgg
from foodseg.vision.engines.cam_ncut.classifier import learn
from foodseg.vision.engines.cam_ncut.network import POOLINGS
from foodseg.vision.hardware import Hardware
from foodseg.vision.weights import VGG, weights_folder


def main(dishes: Path, cache: Path) -> None:
    report_machine()
    vgg = Vgg(weights_folder(VGG), Hardware.detect())
    train, test = (datasets.by_folder(dishes / part) for part in ("train", "test"))
    with torch.no_grad():
        features = [vgg([example.photo()])[0] for example in test]
    for name, pooling in reversed(POOLINGS.items()):
        top1, started = [], time.perf_counter()
        for seed in range(3):
            learned = learn(train, vgg, cache, silent, pooling=pooling, seed=seed)
            said = (learned.numbers[int(learned.chances(each).argmax())] for each in features)
            right = [{food} == each.numbers() for food, each in zip(said, test, strict=True)]
            top1.append(round(100 * statistics.mean(right), 1))
        seconds = round((time.perf_counter() - started) / 3)
        report(name, top1=top1, mean=round(statistics.mean(top1), 1), seconds_a_training=seconds)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
