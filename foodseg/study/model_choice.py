"""Compare a study's models on people whom neither has seen, and choose the one to use."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.progress import Progress, silent
from foodseg.store import models, runs
from foodseg.store.database import reading, writing
from foodseg.store.photos import count_photos
from foodseg.store.schema.experiment import Model
from foodseg.store.truths import HAS_TRUTH
from foodseg.study.access.rights import (
    INVESTIGATOR,
    VIEWER,
    changing,
    study_for,
)
from foodseg.study.accuracy.evaluation import Evaluation, side_by_side
from foodseg.study.accuracy.sources import source_of_run
from foodseg.study.analysis import analyze_where, run_for
from foodseg.study.predicting import Report
from foodseg.study.setups import Setup, current_setup
from foodseg.vision.engines import DEFAULT_ENGINE, ENGINES


@dataclass(frozen=True)
class Choice:
    """A model or, with the id None, food names alone."""

    id: int | None
    label: str
    trained_at: datetime | None = None
    learned_from: int = 0

    def __str__(self) -> str:
        if not self.trained_at:
            return self.label
        day = names.day_in_words(self.trained_at.date())
        return (
            f"{self.label}, which learned from {names.counted(self.learned_from, 'photo')} on {day}"
        )


@dataclass(frozen=True)
class Comparison:
    photos: int  # with masks, by people whom neither has seen
    sides: list[Evaluation] | None  # None until both have analysed them all


def choices(study: str) -> tuple[list[Choice], Choice]:
    """All of them, latest first, and the one in use."""
    with reading() as session:
        row = study_for(session, study, VIEWER)
        found = [Choice(None, f"{DEFAULT_ENGINE}, names alone")] + [
            Choice(
                model.id,
                f"{engine}, model {number}",
                names.local(model.created_at),
                models.count_learned(session, model.id),
            )
            for engine in ENGINES
            for number, model in enumerate(models.models_of(session, row.id, engine), start=1)
            if not model.retired
        ]
        in_use = models.chosen_model(session, row.id, row.engine)
    found.sort(key=lambda choice: -(choice.id or 0))
    return found, next(each for each in found if each.id == (in_use and in_use.id))


def use(study: str, model_id: int | None) -> None:
    """Later analyses use it, with its engine. Reviewed work stays as it is."""
    with changing(study, INVESTIGATOR, "Chose the model to use") as (session, row):
        setup = _setup(session, row.id, model_id)
        row.engine = setup.engine
        models.choose(session, row.id, setup.engine, setup.model)


def comparison(study: str, model_ids: tuple[int | None, int | None]) -> Comparison:
    fair = _fair(model_ids)
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        photos, both = count_photos(session, study_id, *fair), []
        for model_id in model_ids:
            fingerprint = _setup(session, study_id, model_id).fingerprint
            run = runs.find_run(session, study_id, fingerprint)
            if (
                not photos
                or not run
                or count_photos(session, study_id, *fair, ~runs.is_analysed(run.id))
            ):
                return Comparison(photos, None)
            both.append(source_of_run(session, run))
    return Comparison(photos, side_by_side(study, both))


def compare(
    study: str,
    model_ids: tuple[int | None, int | None],
    progress: Progress = silent,
) -> "ComparingReport":
    """Analyse what `comparison` needs. Pages go on showing the results of the model in use."""
    report = ComparingReport()
    for model_id in model_ids:
        with writing() as session:
            row = study_for(session, study, INVESTIGATOR)
            setup = _setup(session, row.id, model_id)
            run, in_use = (
                run_for(session, row.id, setup),
                current_setup(session, row.id, row.engine),
            )
        shown = setup.fingerprint == in_use.fingerprint
        report.problems += analyze_where(
            run, setup, progress, *_fair(model_ids), show=shown
        ).problems
    report.photos = comparison(study, model_ids).photos
    return report


class ComparingReport(Report):
    def __str__(self) -> str:
        if not self.photos:
            return "Done. There are no masks by other people to compare the models on."
        return f"Compared the models on {names.counted(self.photos, 'photo')}."


def _fair(model_ids: tuple[int | None, int | None]) -> list[ColumnElement[bool]]:
    return [HAS_TRUTH, *(~models.is_familiar(model_id) for model_id in model_ids)]


def _setup(session: Session, study_id: int, model_id: int | None) -> Setup:
    model = session.get(Model, model_id) if model_id else None
    if model_id and (model is None or model.study_id != study_id):
        raise FoodsegError("That model is not one of this study's.")
    if model and model.retired:
        raise FoodsegError("That model was retired when a participant withdrew.")
    engine = model.engine if model else DEFAULT_ENGINE
    return replace(current_setup(session, study_id, engine), model=model)
