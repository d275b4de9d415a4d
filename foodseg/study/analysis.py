"""Analyse a study's photos. Each result is saved as it comes, so stopping loses nothing."""

from importlib.metadata import version

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

import foodseg
from foodseg.formats.masks import encode_mask
from foodseg.progress import Progress, silent
from foodseg.store import files, runs
from foodseg.store.database import reading, writing
from foodseg.store.foods import add_foods
from foodseg.store.photos import PhotoFile, photo_files
from foodseg.store.schema.experiment import Item, Prediction, PredictionMaps, Run
from foodseg.study.access.rights import (
    INVESTIGATOR,
    study_for,
)
from foodseg.study.accuracy.tallying import tally_photo
from foodseg.study.predicting import Picture, Report, Result, predict_each
from foodseg.study.setups import Setup, current_setup
from foodseg.vision.engines import DEFAULT_ENGINE, PHOTO_SIDE


def analyze(study: str, engine: str = DEFAULT_ENGINE, progress: Progress = silent) -> Report:
    """Analyse the photos that have no result from today's food list and model.

    The engine becomes the study's: pages and exports show its results from now on.
    """
    run, setup, _ = start_run(study, engine, switch=True)
    return analyze_where(run, setup, progress)


def start_run(study: str, engine: str, switch: bool = False) -> tuple[Run, Setup, bool]:
    """Create or continue the run for an engine's present setup, and say whether it is shown."""
    with writing() as session:
        row = study_for(session, study, INVESTIGATOR)
        setup = current_setup(session, row.id, engine)
        setup.check_ready()
        run = run_for(session, row.id, setup)
        if switch:
            row.engine = engine
        if row.engine == engine:
            runs.use_run(session, run)
    return run, setup, row.engine == engine


def run_for(session: Session, study_id: int, setup: Setup) -> Run:
    add_foods(session, study_id, setup.foods.values(), listed=False)
    run = runs.find_run(session, study_id, setup.fingerprint) or Run(
        study_id=study_id,
        model_id=setup.model.id if setup.model else None,
        engine=setup.engine,
        fingerprint=setup.fingerprint,
        settings={
            **setup.settings,
            "versions": {"foodseg": foodseg.__version__}
            | {library: version(library) for library in ("torch", "transformers")},
        },
    )
    session.add(run)
    session.flush()
    return run


def analyze_where(
    run: Run, setup: Setup, progress: Progress, *conditions: ColumnElement[bool], show: bool = True
) -> Report:
    report = Report()
    with reading() as session:
        waiting = photo_files(session, run.study_id, ~runs.is_analysed(run.id), *conditions)
    if not waiting:
        return report
    predictor = setup.predictor(progress)
    with writing() as session:
        run.settings = predictor.settings | run.settings
        session.add(run)
    for result in predict_each(
        predictor, waiting, _load, lambda photo: photo.name, report.problems, progress
    ):
        prediction = _as_rows(result, run.id)
        with writing() as session:
            runs.add_prediction(session, prediction, show)
            tally_photo(session, result.subject.id)
        report.photos += 1
    return report


def _load(photo: PhotoFile) -> Picture:
    return Picture(files.load_photo(photo.sha256, PHOTO_SIDE), (photo.width, photo.height))


def _as_rows(result: Result[PhotoFile], run_id: int) -> Prediction:
    items = [
        Item(
            position=position,
            food=food,
            pixels=result.pixels(position),
            confidence=round(item.confidence, 4),
            candidates=[[number, round(chance, 4)] for number, chance in item.candidates],
            look=None if item.look is None else item.look.astype("<f2").tobytes(),
        )
        for position, (food, item) in enumerate(
            zip(result.foods, result.prediction.items, strict=True), start=1
        )
    ]
    return Prediction(
        photo_id=result.subject.id,
        run_id=run_id,
        lowest_confidence=min((item.confidence for item in items), default=None),
        items=items,
        maps=PredictionMaps(
            small_item_map=encode_mask(result.prediction.item_map),
            confidence_map=encode_mask(result.prediction.confidence_map),
            item_map=encode_mask(result.item_map),
        ),
    )
