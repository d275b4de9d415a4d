"""Analyse a study's photos. Each result is saved as it comes, so stopping loses nothing."""

from collections.abc import Iterator
from importlib.metadata import version

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

import foodseg
from foodseg.errors import FoodsegError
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
from foodseg.study.findings import Batch, Finding, find_in
from foodseg.study.predicting import Report
from foodseg.study.setups import Recipe, Setup, current_setup
from foodseg.vision.engines import DEFAULT_ENGINE


def analyze(
    study: str,
    engine: str = DEFAULT_ENGINE,
    progress: Progress = silent,
    *,
    cluster: str | None = None,
) -> Report:
    """Analyse the photos that have no result from today's food list and model.

    The engine becomes the study's: pages and exports show its results from now on.
    `cluster` is the address of a Dask scheduler, whose workers then do the analysing.
    """
    run, setup, _ = start_run(study, engine, switch=True)
    return analyze_where(run, setup, progress, cluster=cluster)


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
    run: Run,
    setup: Setup,
    progress: Progress,
    *conditions: ColumnElement[bool],
    show: bool = True,
    cluster: str | None = None,
) -> Report:
    report = Report()
    with reading() as session:
        waiting = photo_files(session, run.study_id, ~runs.is_analysed(run.id), *conditions)
    if not waiting:
        return report
    if cluster:
        batches = _on_cluster(cluster, setup.recipe(), waiting, progress)
    else:
        batches = find_in(setup.recipe().predictor(progress), waiting, files.photo_bytes, progress)
    for batch in batches:
        with writing() as session:
            if batch.settings.keys() - run.settings.keys():
                run.settings = batch.settings | run.settings
                session.add(run)
            for finding in batch.findings:
                runs.add_prediction(session, _as_rows(finding, run.id), show)
                tally_photo(session, finding.photo_id)
        report.photos += len(batch.findings)
        report.problems += batch.problems
    return report


def _on_cluster(
    address: str, recipe: Recipe, photos: list[PhotoFile], progress: Progress
) -> Iterator[Batch]:
    try:
        from foodseg.study.cluster import find_on_cluster
    except ImportError:
        raise FoodsegError("A cluster needs Dask: pip install 'dask[distributed]'.") from None
    return find_on_cluster(address, recipe, photos, progress)


def _as_rows(finding: Finding, run_id: int) -> Prediction:
    return Prediction(
        photo_id=finding.photo_id,
        run_id=run_id,
        lowest_confidence=min((item["confidence"] for item in finding.items), default=None),
        items=[Item(**item) for item in finding.items],
        maps=PredictionMaps(**finding.maps),
    )
