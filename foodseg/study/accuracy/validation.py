"""Train on some participants and score on the others, several times. The model in use stays."""

import hashlib
import json
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.progress import Progress, silent
from foodseg.store import models, validations
from foodseg.store.database import reading, writing
from foodseg.store.photos import PhotoFile, owner, photo_foods
from foodseg.store.schema.accuracy import Round, Validation
from foodseg.store.schema.experiment import Model, Run
from foodseg.store.truths import HAS_TRUTH, truth_ids
from foodseg.study.access.rights import (
    INVESTIGATOR,
    study_for,
)
from foodseg.study.accuracy.sources import CURVE, FOLDS, Source, source_of_validation
from foodseg.study.analysis import analyze_where, run_for
from foodseg.study.setups import Setup, current_setup
from foodseg.study.training import held_out, labelled_photos, learn
from foodseg.vision.engines import ENGINES

MAX_ROUNDS = 20
_CURVE_HOLD_OUT = 25  # per cent
_FEWEST_PHOTOS = 4  # on a learning curve


@dataclass(frozen=True)
class Validated:
    source: Source
    problems: list[Problem]

    def __str__(self) -> str:
        return f"Finished {self.source.label}."


def validate(
    study: str, engine: str, design: str, rounds: int, progress: Progress = silent
) -> Validated:
    """Asking again for the same one continues it, or returns it at once."""
    with writing() as session:
        study_id = study_for(session, study, INVESTIGATOR).id
        setup = replace(current_setup(session, study_id, engine), model=None)
        truths = truth_ids(session, study_id)
        masked, listed = labelled_photos(session, study_id, engine)
        masked.sort(key=lambda photo: truths[photo.id])
        plan = _training_sets(masked, listed, design, rounds)
        if not ENGINES[engine].by_name:
            plan = list(filter(None, plan))
        labels = truths, photo_foods(session, study_id)
        photos = sorted(
            (p.id, p.participant_key, [each.get(p.id) for each in labels]) for p in masked + listed
        )
        facts = setup.fingerprint, rounds, photos
        fingerprint = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
        validation = validations.begin(session, study_id, engine, design, fingerprint)
        runs = validations.runs_of(session, validation.id)
    problems = []
    for number, taught in enumerate([] if validation.finished else plan):
        in_round = _within(progress, f"Round {number + 1} of {len(plan)}")
        if number == len(runs):
            runs.append(_start_round(validation, number, setup, taught, in_round))
        run = runs[number]
        with reading() as session:
            trained = replace(setup, model=session.get(Model, run.model_id or 0))
        # A curve's models are all scored on what the first and largest has not seen.
        unseen = ~models.is_familiar(runs[0 if design == CURVE else number].model_id)
        problems += analyze_where(run, trained, in_round, HAS_TRUTH, unseen, show=False).problems
    with writing() as session:
        return Validated(_finish(session, validation.id), problems)


def _training_sets(
    photos: list[PhotoFile], listed: list[PhotoFile], design: str, rounds: int
) -> list[list[PhotoFile]]:
    """`photos` have masks, and are in the order in which they got them; `listed` have none."""
    fewest = 2 if design == FOLDS else 1
    if not fewest <= rounds <= MAX_ROUNDS:
        raise FoodsegError(f"The number of {design} must be from {fewest} to {MAX_ROUNDS}.")
    owners = sorted(set(map(owner, photos)))
    if len(owners) < (needed := rounds if design == FOLDS else 2):
        raise FoodsegError(
            f"This needs true masks from at least {needed} participants; there are masks from "
            f"{names.counted(len(owners), 'participant')}."
        )
    if design == CURVE:
        aside = held_out(photos, _CURVE_HOLD_OUT)
        pool = [photo for photo in photos if owner(photo) not in aside]
        sizes = [len(pool) >> halving for halving in range(1, rounds)]
        return [pool, *(pool[:size] for size in sizes if size >= _FEWEST_PHOTOS), []]
    if design == FOLDS:
        tested = [set(owners[fold::rounds]) for fold in range(rounds)]
    else:
        orders = (np.random.default_rng(seed).permutation(len(owners)) for seed in range(rounds))
        tested = [{owners[n] for n in order[: len(owners) // 2]} for order in orders]
    return [[photo for photo in photos + listed if owner(photo) not in aside] for aside in tested]


def _start_round(
    validation: Validation, number: int, setup: Setup, photos: list[PhotoFile], progress: Progress
) -> Run:
    learned = learn(validation.study_id, setup.engine, photos, progress) if photos else None
    with writing() as session:
        model = learned and models.add_model(session, validation.study_id, setup.engine, *learned)
        run = run_for(session, validation.study_id, replace(setup, model=model))
        session.add(Round(validation_id=validation.id, number=number, run_id=run.id))
    return run


def _finish(session: Session, validation_id: int) -> Source:
    validation = session.get_one(Validation, validation_id)
    validation.finished = True
    source = source_of_validation(session, validation)
    for run in source.runs:
        if run.model_id:  # never used again, and megabytes each
            session.get_one(Model, run.model_id).weights = b""
    return source


def _within(progress: Progress, heading: str) -> Progress:
    return lambda stage, done, total: progress(f"{heading} · {stage}", done, total)
