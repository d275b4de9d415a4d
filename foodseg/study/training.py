"""Train an engine on a study's masks, and on its photos' lists of foods."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.food_lists import ListedFood
from foodseg.formats.masks import decode_mask
from foodseg.nutrition.portion_model import FEWEST_PLATES
from foodseg.progress import Progress, silent
from foodseg.store import files
from foodseg.store.amounts import IS_WEIGHED
from foodseg.store.database import reading, writing
from foodseg.store.foods import UNIDENTIFIED_NUMBER, add_foods, foods_of
from foodseg.store.labels import labelled_foods
from foodseg.store.models import add_model, choose
from foodseg.store.photos import PhotoFile, count_photos, owner, photo_files, photo_foods
from foodseg.store.schema.experiment import Study
from foodseg.store.truths import HAS_LIST, HAS_TRUTH, true_mask, truth_ids
from foodseg.study.access.rights import (
    EDIT,
    INVESTIGATOR,
    log,
    study_for,
)
from foodseg.study.intake.portion_training import PortionsReport, train_portions
from foodseg.vision.engines import DEFAULT_ENGINE, ENGINES, PHOTO_SIDE, check_engine, load_engine
from foodseg.vision.marker import white_balanced
from foodseg.vision.prediction import Example, Food


@dataclass
class TrainingReport:
    photos: int
    held_out: int
    problems: list[Problem] = field(default_factory=list)
    from_lists: int = 0  # of the photos, those without a mask
    listed: int = 0  # foods that were put on the study's list

    portions: PortionsReport | None = None

    def with_portions(self, portions: PortionsReport) -> "TrainingReport":
        return replace(self, portions=portions, problems=self.problems + portions.problems)

    def __str__(self) -> str:
        lists = f" ({self.from_lists:,} with only a list of foods)" if self.from_lists else ""
        aside = f"; {self.held_out:,} kept aside to measure accuracy" if self.held_out else ""
        listed = f" Their {names.counted(self.listed, 'food')} are now the food list." * bool(
            self.listed
        )
        foods = f"Learned from {names.counted(self.photos, 'photo')}{lists}{aside}.{listed}"
        return f"{foods * bool(self.photos)} {self.portions or ''}".strip()


def train(
    study: str, engine: str = DEFAULT_ENGINE, hold_out: float = 0, progress: Progress = silent
) -> TrainingReport:
    """Learn a new model, which that engine's later analyses use; and portions, from any weights.

    Args:
        hold_out: the per cent of participants to keep aside, so that accuracy can be measured.
            A photo without a participant counts as one.
    """
    check_engine(engine)
    if not 0 <= hold_out < 100:
        raise FoodsegError("The share to keep aside must be at least 0 and below 100 per cent.")
    with reading() as session:
        study_id = study_for(session, study, INVESTIGATOR).id
        masked, listed = labelled_photos(session, study_id, engine)
        is_ours = engine == study_for(session, study, INVESTIGATOR).engine
        weighed = count_photos(session, study_id, IS_WEIGHED) if is_ours else 0
    if weighed and not masked + listed:
        return TrainingReport(0, 0).with_portions(train_portions(study, progress))
    if not masked + listed:
        what, how = ("masks or lists of foods", ", or a manifest with a `foods` column")
        if not ENGINES[engine].from_lists:
            what, how = "masks", ""
        raise FoodsegError(
            f"“{study}” has no {what} to learn from; review some meals or import masks{how}."
        )
    aside = held_out(masked or listed, hold_out)
    chosen = [photo for photo in masked + listed if owner(photo) not in aside]
    weights, photos = learn(study_id, engine, chosen, progress)
    report = TrainingReport(len(photos), len(masked + listed) - len(chosen))
    with writing() as session:
        log(session, EDIT, f"Trained a {engine} model", study_for(session, study, INVESTIGATOR))
        choose(session, study_id, engine, add_model(session, study_id, engine, weights, photos))
        if from_lists := set(photos) - set(masked):
            report.from_lists, report.listed = len(from_lists), _list_foods(session, study_id)
    report.problems = [
        Problem(p.name, str(files.fault_of(p.sha256))) for p in sorted(set(chosen) - set(photos))
    ]
    return (
        report.with_portions(train_portions(study, progress))
        if weighed >= FEWEST_PLATES
        else report
    )


def labelled_photos(
    session: Session, study_id: int, engine: str
) -> tuple[list[PhotoFile], list[PhotoFile]]:
    """Those with a mask and, if the engine can learn from them, those with only a list of foods."""
    listed = (
        photo_files(session, study_id, HAS_LIST, ~HAS_TRUTH) if ENGINES[engine].from_lists else []
    )
    return photo_files(session, study_id, HAS_TRUTH), listed


def learn(
    study_id: int, engine: str, chosen: Sequence[PhotoFile], progress: Progress
) -> tuple[bytes, list[PhotoFile]]:
    """A model's weights, and the photos that it learned from: those whose files are sound."""
    photos = [photo for photo in chosen if not files.fault_of(photo.sha256)]
    photos.sort(key=lambda photo: (photo.sha256, photo.id))
    with reading() as session:
        balanced = session.get_one(Study, study_id).has_marker
        masked, lists = truth_ids(session, study_id), photo_foods(session, study_id)
        known = {
            f.number: Food(f.number, f.description or f.name) for f in foods_of(session, study_id)
        }
    progress("Loading the models", 0, 0)
    examples = [
        Example(photo.sha256, pixels, partial(_mask, photo))
        if photo.id in masked
        else Example(photo.sha256, pixels, foods=tuple(known[n] for n in lists.get(photo.id, ())))
        for photo in photos
        for pixels in [partial(_pixels, photo, balanced)]
    ]
    cache = files.feature_cache(engine + "-balanced" * balanced, ENGINES[engine].features)
    try:
        return load_engine(engine).fit(examples, cache, progress), photos
    except FileNotFoundError as error:
        if all(files.has_photo(photo.sha256) for photo in photos):
            raise
        raise FoodsegError("A photo was deleted during training; train again.") from error
    finally:  # a photo may have been deleted while it was being studied
        files.delete_features([p.sha256 for p in photos if not files.has_photo(p.sha256)])


def held_out(photos: Sequence[PhotoFile], per_cent: float) -> set[bytes]:
    """Owners, chosen by hash, so that mostly the same people stay aside as a study grows."""
    owners = sorted(set(map(owner, photos)))
    count = max(round(len(owners) * per_cent / 100), 1) if per_cent else 0
    return set(owners[: min(count, len(owners) - 1)])


def _list_foods(session: Session, study_id: int) -> int:
    """A study with no list would go on looking for the built-in foods, not the learned ones."""
    foods = foods_of(session, study_id)
    if any(food.listed for food in foods):
        return 0
    said = set().union(*photo_foods(session, study_id).values(), labelled_foods(session, study_id))
    learned = [
        ListedFood(food.name) for food in foods if food.number in said - {UNIDENTIFIED_NUMBER}
    ]
    return len(add_foods(session, study_id, learned, listed=True))


def _pixels(photo: PhotoFile, balanced: bool) -> np.ndarray:
    pixels = files.load_photo(photo.sha256, PHOTO_SIDE)
    return white_balanced(pixels) if balanced else pixels


def _mask(photo: PhotoFile) -> np.ndarray:
    with reading() as session:
        mask = true_mask(session, photo.id)
    if mask is None:
        raise FoodsegError(f"{photo.name} was deleted during training; train again.")
    return decode_mask(mask)
