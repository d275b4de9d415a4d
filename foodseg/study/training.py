"""Train an engine on a study's masks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.masks import decode_mask
from foodseg.progress import Progress, silent
from foodseg.store import files
from foodseg.store.database import reading, writing
from foodseg.store.models import add_model, choose
from foodseg.store.photos import PhotoFile, photo_files
from foodseg.store.studies import get_study
from foodseg.store.truths import HAS_TRUTH, true_mask
from foodseg.vision.engines import DEFAULT_ENGINE, ENGINES, PHOTO_SIDE, check_engine, load_engine
from foodseg.vision.prediction import Example


@dataclass
class TrainingReport:
    photos: int
    held_out: int
    problems: list[Problem] = field(default_factory=list)

    def __str__(self) -> str:
        aside = f"; {self.held_out:,} kept aside to measure accuracy" if self.held_out else ""
        return f"Learned from {names.counted(self.photos, 'photo')}{aside}."


def train(
    study: str, engine: str = DEFAULT_ENGINE, hold_out: float = 0, progress: Progress = silent
) -> TrainingReport:
    """Learn a new model, which later analyses use.

    Args:
        hold_out: the per cent of participants to keep aside, so that accuracy can be measured.
            A photo without a participant counts as one.
    """
    check_engine(engine)
    if not 0 <= hold_out < 100:
        raise FoodsegError("The share to keep aside must be at least 0 and below 100 per cent.")
    with reading() as session:
        labelled = photo_files(session, get_study(session, study).id, HAS_TRUTH)
    if not labelled:
        raise FoodsegError(
            f"“{study}” has no masks to learn from; review some meals or import masks."
        )
    chosen = without_held_out(labelled, hold_out)
    weights, photos = learn(engine, chosen, progress)
    with writing() as session:
        study_id = get_study(session, study).id
        choose(session, study_id, engine, add_model(session, study_id, engine, weights, photos))
    problems = [Problem(photo.name, files.GONE) for photo in set(chosen) - set(photos)]
    return TrainingReport(len(photos), len(labelled) - len(chosen), sorted(problems, key=str))


def learn(
    engine: str, chosen: Sequence[PhotoFile], progress: Progress
) -> tuple[bytes, list[PhotoFile]]:
    """A model's weights, and the photos that it learned from: those whose files are there."""
    photos = [photo for photo in chosen if files.has_photo(photo.sha256)]
    photos.sort(key=lambda photo: (photo.sha256, photo.id))
    progress("Loading the models", 0, 0)
    examples = [
        Example(
            photo.sha256, partial(files.load_photo, photo.sha256, PHOTO_SIDE), partial(_mask, photo)
        )
        for photo in photos
    ]
    cache = files.feature_cache(engine, ENGINES[engine].features)
    return load_engine(engine).fit(examples, cache, progress), photos


def owner(photo: PhotoFile) -> bytes:
    """Equal for one participant's photos, and in no order that means anything."""
    return hashlib.sha256((photo.participant_key or photo.sha256).encode()).digest()


def without_held_out(photos: list[PhotoFile], per_cent: float) -> list[PhotoFile]:
    """Chosen by hash, so that mostly the same people stay aside as a study grows."""
    owners = sorted(set(map(owner, photos)))
    count = max(round(len(owners) * per_cent / 100), 1) if per_cent else 0
    aside = set(owners[: min(count, len(owners) - 1)])
    return [photo for photo in photos if owner(photo) not in aside]


def _mask(photo: PhotoFile) -> np.ndarray:
    with reading() as session:
        mask = true_mask(session, photo.id)
    if mask is None:
        raise FoodsegError(f"{photo.name} was deleted during training; train again.")
    return decode_mask(mask)
