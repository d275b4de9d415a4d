"""Feed photos to an engine a batch at a time, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.photos import decode_photo
from foodseg.progress import Progress
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.vision.engines import BATCH, PHOTO_SIDE, Predictor
from foodseg.vision.prediction import UNIDENTIFIED, Prediction
from foodseg.vision.regions import enlarge

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray  # (H, W, 3) uint8 RGB, perhaps reduced
    size: tuple[int, int]  # the photo's own upright width and height

    @classmethod
    def of(cls, file: bytes) -> "Picture":
        decoded = decode_photo(file, PHOTO_SIDE)
        return cls(np.asarray(decoded.image), decoded.size)


@dataclass(frozen=True)
class Result(Generic[T]):
    subject: T
    picture: Picture
    prediction: Prediction

    @cached_property
    def item_map(self) -> np.ndarray:
        """At the photo's own size."""
        return enlarge(self.prediction.item_map, self.picture.size)

    @property
    def foods(self) -> list[int]:
        """Each item's food, by its number in the study."""
        said = (item.food for item in self.prediction.items)
        return [UNIDENTIFIED_NUMBER if food == UNIDENTIFIED else food for food in said]

    def pixels(self, position: int) -> int:
        return int(np.count_nonzero(self.item_map == position))


def predict_batches(
    predictor: Predictor,
    subjects: Sequence[T],
    load: Callable[[T], Picture],
    finish: Callable[[Result[T]], R],
    name: Callable[[T], str],
    progress: Progress,
) -> Iterator[tuple[list[R], list[Problem]]]:
    """For each batch, what `finish` makes of its results, and the subjects that gave none.

    `load` and `finish` run on other threads, and the next batch loads while this one is analysed.
    """
    size = BATCH[predictor.settings["device"]]
    with ThreadPoolExecutor() as threads:

        def loading(start: int) -> list[tuple[T, Future[Picture]]]:
            return [(each, threads.submit(load, each)) for each in subjects[start : start + size]]

        ahead = loading(0)
        for start in range(0, len(subjects), size):
            progress("Analysing photos", start, len(subjects))
            loaded, problems = [], []
            for subject, picture in ahead:
                try:
                    loaded.append((subject, picture.result()))
                except FoodsegError as error:
                    problems.append(Problem(name(subject), str(error)))
            ahead = loading(start + size)
            yield list(threads.map(finish, _results(predictor, loaded, name, problems))), problems
    progress("Analysing photos", len(subjects), len(subjects))


def _results(
    predictor: Predictor,
    loaded: list[tuple[T, Picture]],
    name: Callable[[T], str],
    problems: list[Problem],
) -> list[Result[T]]:
    """A batch that fails, as for lack of memory, is halved until the photo at fault is alone."""
    try:
        predictions = predictor.predict([picture.pixels for _, picture in loaded])
    except (FoodsegError, OSError):  # a missing model or a full disk would fail every photo
        raise
    except Exception as error:
        if len(loaded) <= 1:
            reason = f"The engine failed on it ({type(error).__name__})."
            problems.extend(Problem(name(subject), reason) for subject, _ in loaded)
            return []
    else:
        return [
            Result(subject, picture, prediction)
            for (subject, picture), prediction in zip(loaded, predictions, strict=True)
        ]
    halves = loaded[: len(loaded) // 2], loaded[len(loaded) // 2 :]
    return [result for half in halves for result in _results(predictor, half, name, problems)]


@dataclass
class Report:
    """How analysing or segmenting went."""

    photos: int = 0
    problems: list[Problem] = field(default_factory=list)  # photos that were left out
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        skipped = f"; {len(self.problems):,} skipped" if self.problems else ""
        return f"Analysed {names.counted(self.photos, 'photo')}{skipped}."
