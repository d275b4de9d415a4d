"""Score a run against the true masks, on photos and people that its model never saw."""

import math
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.metrics.confusion import Confusion
from foodseg.progress import Progress, silent
from foodseg.store import models, runs
from foodseg.store.database import reading
from foodseg.store.foods import food_names
from foodseg.store.photos import count_photos
from foodseg.store.schema.experiment import Run
from foodseg.store.studies import get_study
from foodseg.store.truths import HAS_TRUTH, TRUTH_IS_REVIEWED
from foodseg.study.analysis import analyze_where, start_run
from foodseg.vision.engines import DEFAULT_ENGINE


@dataclass(frozen=True)
class FoodScore:
    """In per cent. None where there is nothing to divide by."""

    food: str
    precision: float | None
    recall: float | None
    iou: float | None
    true_pixels: int


@dataclass
class Evaluation:
    engine: str
    learned_from: int  # photos; 0 for names alone
    photos: int  # scored
    left_out: dict[str, int]  # photos with masks: learned, same_participant, not_analysed
    reviewed: int  # of the scored photos, those whose truth was made in review
    confusion: Confusion
    class_names: list[str]  # of `confusion.classes`
    problems: list[Problem] = field(default_factory=list)

    @property
    def miou(self) -> float | None:
        return _per_cent(self.confusion.mean_iou)

    @property
    def macc(self) -> float | None:
        return _per_cent(self.confusion.mean_accuracy)

    @property
    def food_iou(self) -> float | None:
        return _per_cent(self.confusion.food_iou)

    @property
    def foods(self) -> list[FoodScore]:
        """The background first, then each food that is in the truth or was predicted."""
        table = self.confusion
        columns = self.class_names, table.precision, table.recall, table.iou, table.true_pixels
        return [
            FoodScore(name, _per_cent(precision), _per_cent(recall), _per_cent(iou), int(pixels))
            for name, precision, recall, iou, pixels in zip(*columns, strict=True)
        ]

    def basis(self) -> str:
        """A sentence on what the figures rest on."""
        how = "from food names alone"
        if self.learned_from:
            how = f"by a model that learned from {names.counted(self.learned_from, 'photo')}"
        reasons = {
            "learned": "that the model learned from",
            "same_participant": "by participants whom it learned from",
            "not_analysed": "not analysed yet",
        }
        left_out = [f"{n:,} {reasons[why]}" for why, n in self.left_out.items() if n]
        scored = f"Scored on {names.counted(self.photos, 'photo')}, analysed {how}."
        if self.reviewed:
            scored += (
                f" The truth of {self.reviewed:,} of them was made by reviewing suggestions,"
                " which flatters the model."
            )
        return scored + (f" Left out: {'; '.join(left_out)}." if left_out else "")

    def as_dict(self) -> dict[str, Any]:
        keys = (
            "miou",
            "macc",
            "food_iou",
            "photos",
            "engine",
            "learned_from",
            "left_out",
            "reviewed",
        )
        return {key: getattr(self, key) for key in keys} | {"foods": list(map(vars, self.foods))}


def evaluate(study: str, engine: str = DEFAULT_ENGINE, progress: Progress = silent) -> Evaluation:
    """Score today's food list and model, first analysing the photos that this needs."""
    run, setup = start_run(study, engine)
    report = analyze_where(run, setup, progress, HAS_TRUTH, ~models.is_familiar(run.model_id))
    with reading() as session:
        evaluation = _score(session, run)
    evaluation.problems = report.problems
    if not evaluation.photos:
        if not any(evaluation.left_out.values()):
            raise FoodsegError(f"“{study}” has no masks to score against; import some.")
        if not report.problems:
            raise FoodsegError(
                "The model learned from every participant or photo that has masks; import "
                "other people's masks, or train again with --hold-out 20."
            )
    return evaluation


def latest_evaluation(study: str) -> Evaluation | None:
    """Score the latest analysis as far as it has got. None if there has been none."""
    with reading() as session:
        run = runs.latest_run(session, get_study(session, study).id)
        return _score(session, run) if run else None


def _score(session: Session, run: Run) -> Evaluation:
    is_fair = ~models.is_familiar(run.model_id)
    labelled, learned, fair, scored, reviewed = (
        count_photos(session, run.study_id, HAS_TRUTH, *conditions)
        for conditions in (
            (),
            (models.was_learned(run.model_id),),
            (is_fair,),
            (is_fair, runs.is_analysed(run.id)),
            (is_fair, runs.is_analysed(run.id), TRUTH_IS_REVIEWED),
        )
    )
    confusion = Confusion.from_pairs(runs.pixel_counts(session, run.id, HAS_TRUTH, is_fair))
    name_of = food_names(session, run.study_id)
    return Evaluation(
        engine=run.engine,
        learned_from=models.count_learned(session, run.model_id) if run.model_id else 0,
        photos=scored,
        left_out={
            "learned": learned,
            "same_participant": labelled - learned - fair,
            "not_analysed": fair - scored,
        },
        reviewed=reviewed,
        confusion=confusion,
        class_names=[name_of[number] for number in confusion.classes],
    )


def _per_cent(fraction: float) -> float | None:
    return None if math.isnan(fraction) else round(100 * float(fraction), 1)
