"""Learn from masks: their own segments, and the cuts' segments that lie mostly on one class."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from foodseg.errors import FoodsegError
from foodseg.metrics.confusion import count_pairs
from foodseg.progress import Progress, tracked
from foodseg.vision.engines.multilevel.classifier import CHANNELS, Channel, Classifier
from foodseg.vision.engines.multilevel.cuts import MULTIPLES, Cuts
from foodseg.vision.engines.multilevel.global_features import GLOBAL, GlobalFeatures
from foodseg.vision.engines.multilevel.local_features import LOCAL, find_points
from foodseg.vision.engines.multilevel.saliency import find_salient
from foodseg.vision.engines.multilevel.vocabulary import Vocabulary
from foodseg.vision.feature_cache import studied
from foodseg.vision.prediction import Example
from foodseg.vision.regions import working_size

_PURITY = 0.6  # of a food's segment
_BACKGROUND_PURITY = 0.85
_MOST_SEGMENTS, _BACKGROUND_SEGMENTS = 4000, 800  # which bounds memory and the SVMs' time
_MOST_POINTS, _POINTS_FOR_WORDS = 200, 10  # of a segment


@dataclass(frozen=True)
class Segment:
    number: int
    vectors: dict[str, np.ndarray]  # (D,) for a global channel, (points, D) for a local one


def describe_segments(
    examples: Sequence[Example], device: torch.device, cache: Path, progress: Progress
) -> list[Segment]:
    files = studied(examples, lambda photo: _every_cut(photo, device), cache, progress)
    by_number = defaultdict(list)
    for photo, example in enumerate(tracked(examples, "Choosing segments", progress)):
        for number, layer, label in _candidates(_layers(example, files[photo])):
            by_number[number].append((photo, layer, label))
    if not by_number.keys() - {0}:
        raise FoodsegError("The masks show no food, so there is nothing to learn.")
    chosen, rng = defaultdict(list), np.random.default_rng(0)
    for number, found in sorted(by_number.items()):
        most = max(_MOST_SEGMENTS // len(by_number), 5) if number else _BACKGROUND_SEGMENTS
        for photo, layer, label in rng.permutation(found)[:most].tolist():
            chosen[photo].append((number, layer, label))

    segments = []
    for photo in tracked(sorted(chosen), "Describing segments", progress):
        pixels, layers = (
            working_size(examples[photo].photo()),
            _layers(examples[photo], files[photo]),
        )
        whole, points = GlobalFeatures(pixels), find_points(pixels)
        for number, layer, label in chosen[photo]:
            mask = layers[layer] == label
            inside = rng.permutation(np.flatnonzero(mask[points.rows, points.columns]))[
                :_MOST_POINTS
            ]
            local = {name: points.descriptors[name][inside].astype(np.float16) for name in LOCAL}
            segments.append(Segment(number, whole.of(mask) | local))
    return segments


def learn(segments: Sequence[Segment], progress: Progress) -> Classifier:
    numbers = np.union1d([0], [segment.number for segment in segments])
    classes = np.searchsorted(numbers, [segment.number for segment in segments])
    channels, vocabularies = {}, {}
    for name in tracked(CHANNELS, "Learning foods", progress):
        vectors = [segment.vectors[name].astype(np.float32) for segment in segments]
        if name in LOCAL:
            words = Vocabulary.learn(np.concatenate([each[:_POINTS_FOR_WORDS] for each in vectors]))
            vocabularies[name], vectors = words, [words.signature(words.words(v)) for v in vectors]
        channels[name] = Channel.learn(np.array(vectors, np.float32), classes, name in GLOBAL)
    return Classifier(numbers, classes, channels, vocabularies)


def _every_cut(photo: np.ndarray, device: torch.device) -> np.ndarray:
    """(iterations, H, W): the segments of all salient regions."""
    photo = working_size(photo)
    saliency = find_salient(photo)
    layers = np.zeros((len(MULTIPLES), *photo.shape[:2]), np.uint16)
    for region in saliency.regions:
        cuts = Cuts(photo, saliency, region, device)
        for layer, count in zip(layers, cuts.counts, strict=False):
            segments = cuts.segments(count)
            np.copyto(layer[cuts.window], segments + layer.max(), where=segments > 0)
    return layers


def _layers(example: Example, file: Path) -> np.ndarray:
    """The mask, and then each cut."""
    assert example.mask
    cuts = np.load(file)
    mask = cv2.resize(example.mask(), cuts.shape[:0:-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return np.concatenate([mask[None], cuts])


def _candidates(layers: np.ndarray) -> list[tuple[int, int, int]]:
    """(food number, layer, label) of each segment that is pure enough to learn from."""
    found = []
    for layer, segments in enumerate(layers):
        overlaps = count_pairs(segments, layers[0])
        for label in (np.flatnonzero(overlaps[1:].any(axis=1)) + 1).tolist():
            number = int(overlaps[label].argmax())
            if (
                overlaps[label, number]
                >= (_PURITY if number else _BACKGROUND_PURITY) * overlaps[label].sum()
            ):
                found.append((number, layer, label))
    return found
