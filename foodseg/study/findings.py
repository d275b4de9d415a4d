"""An engine's results on stored photos, as plain values: no database is needed to make them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from foodseg.errors import Problem
from foodseg.formats.masks import encode_mask
from foodseg.progress import Progress
from foodseg.store.photos import PhotoFile
from foodseg.study.predicting import Picture, Result, predict_batches
from foodseg.vision.engines import Predictor


@dataclass(frozen=True)
class Finding:
    """By the columns of `Item` and `PredictionMaps`."""

    photo_id: int
    items: list[dict[str, Any]]
    maps: dict[str, bytes]


@dataclass(frozen=True)
class Batch:
    findings: list[Finding]
    problems: list[Problem]
    settings: dict[str, str]  # the predictor's


def find_in(
    predictor: Predictor,
    photos: Sequence[PhotoFile],
    read: Callable[[str], bytes],
    progress: Progress,
) -> Iterator[Batch]:
    """`read` gives a photo's file from its hash."""

    def load(photo: PhotoFile) -> Picture:
        return Picture.of(read(photo.sha256))

    settings = predictor.settings
    for findings, problems in predict_batches(
        predictor, photos, load, _finding, lambda p: p.name, progress
    ):
        yield Batch(findings, problems, settings)


def _finding(result: Result[PhotoFile]) -> Finding:
    items = [
        {
            "position": position,
            "food": food,
            "pixels": result.pixels(position),
            "confidence": round(item.confidence, 4),
            "candidates": [[number, round(chance, 4)] for number, chance in item.candidates],
            "look": None if item.look is None else item.look.astype("<f2").tobytes(),
        }
        for position, (food, item) in enumerate(
            zip(result.foods, result.prediction.items, strict=True), start=1
        )
    ]
    maps = {
        "small_item_map": result.prediction.item_map,
        "confidence_map": result.prediction.confidence_map,
        "item_map": result.item_map,
    }
    return Finding(
        result.subject.id, items, {name: encode_mask(each) for name, each in maps.items()}
    )
