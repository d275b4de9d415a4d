"""The results that can be scored: a run, or all the rounds of a validation."""

from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.store import models, runs, validations
from foodseg.store.database import reading
from foodseg.store.schema.accuracy import Validation
from foodseg.store.schema.experiment import Run
from foodseg.study.access.rights import (
    VIEWER,
    study_for,
)

FOLDS, HALVES, CURVE = "folds", "halves", "curve"


@dataclass(frozen=True)
class Source:
    key: str
    label: str = field(compare=False)
    runs: list[Run] = field(compare=False)
    learned_from: list[int] = field(compare=False)  # photos, by each run's model
    design: str | None = None  # of a validation

    @property
    def engine(self) -> str:
        return self.runs[0].engine

    def each_run(self) -> list["Source"]:
        return [
            Source(f"run-{run.id}", self.label, [run], [learned])
            for run, learned in zip(self.runs, self.learned_from, strict=True)
        ]


def sources(study: str, curves: bool = False) -> list[Source]:
    """The run used last, then validations, latest first, then other runs. Or learning curves."""
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        validated = [
            source_of_validation(session, each)
            for each in validations.finished(session, study_id)
            if (each.design == CURVE) == curves
        ]
        analysed = [source_of_run(session, run) for run in runs.runs_of(session, study_id)]
    return validated if curves else analysed[:1] + validated + analysed[1:]


def source_of_run(session: Session, run: Run) -> Source:
    ids = [model.id for model in models.models_of(session, run.study_id, run.engine)]
    model = f"model {ids.index(run.model_id) + 1}" if run.model_id in ids else "names alone"
    label = f"{run.engine}, {model}"
    alike = sorted(
        other.id
        for other in runs.runs_of(session, run.study_id)
        if (other.engine, other.model_id) == (run.engine, run.model_id)
    )
    if len(alike) > 1 and run.id in alike:
        foods = names.counted(len(run.settings["foods"]), "food")
        label += f", analysis {alike.index(run.id) + 1} ({foods})"
    return Source(f"run-{run.id}", label, [run], _learned(session, [run]))


def source_of_validation(session: Session, validation: Validation) -> Source:
    rounds = validations.runs_of(session, validation.id)
    design = {
        FOLDS: f"{len(rounds)}-fold cross-validation",
        HALVES: names.counted(len(rounds), "half-and-half split"),
        CURVE: "learning curve",
    }[validation.design]
    made = names.local(validation.created_at)
    label = f"{validation.engine}, {design} of {names.day_in_words(made.date())} {made:%H:%M}"
    key = f"validation-{validation.id}"
    return Source(key, label, rounds, _learned(session, rounds), validation.design)


def _learned(session: Session, rounds: list[Run]) -> list[int]:
    return [models.count_learned(session, run.model_id) if run.model_id else 0 for run in rounds]
