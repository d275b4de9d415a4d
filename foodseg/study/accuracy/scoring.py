"""Analyse whatever an evaluation still needs."""

from collections.abc import Sequence

from foodseg.errors import FoodsegError
from foodseg.progress import Progress, silent
from foodseg.store.database import reading
from foodseg.store.models import is_familiar
from foodseg.store.schema.experiment import Run
from foodseg.store.truths import HAS_TRUTH
from foodseg.study.access.rights import (
    INVESTIGATOR,
    study_for,
)
from foodseg.study.accuracy import samples
from foodseg.study.accuracy.evaluation import Evaluation, read_evaluation, with_fallback
from foodseg.study.accuracy.sources import FOLDS, HALVES, Source, source_of_run
from foodseg.study.accuracy.tallying import tally_study
from foodseg.study.accuracy.validation import validate
from foodseg.study.analysis import analyze_where, start_run
from foodseg.study.predicting import Report
from foodseg.study.setups import setup_of
from foodseg.vision.engines import DEFAULT_ENGINE


def evaluate(
    study: str,
    engine: str = DEFAULT_ENGINE,
    progress: Progress = silent,
    *,
    truth: str | None = None,
    folds: int | None = None,
    halves: int | None = None,
) -> Evaluation:
    """Score today's food list and model, first analysing the photos that this needs.

    Args:
        truth: independent, reviewed or all. By default independent, if there is any.
        folds, halves: instead, score models that are trained on parts of the participants.
    """
    samples.check_truth(truth)
    if folds is not None and halves is not None:
        raise FoodsegError("Choose either folds or halves, not both.")
    if (rounds := halves if folds is None else folds) is not None:
        validated = validate(study, engine, HALVES if folds is None else FOLDS, rounds, progress)
        source, problems = validated.source, validated.problems
    else:
        run, setup, shown = start_run(study, engine)
        tally_study(run.study_id, progress)
        fair = HAS_TRUTH, ~is_familiar(run.model_id)
        problems = analyze_where(run, setup, progress, *fair, show=shown).problems
        with reading() as session:
            source = source_of_run(session, run)
    evaluation = with_fallback(read_evaluation(study, source, truth), truth)
    evaluation.problems = problems
    if not evaluation.photos and not problems:
        raise FoodsegError(_why_nothing(evaluation))
    return evaluation


def score_runs(study: str, run_ids: Sequence[int] = (), progress: Progress = silent) -> Report:
    """Give these runs a result for each photo that is fair to them. No page changes its results."""
    report = _ScoringReport()
    with reading() as session:
        study_id = study_for(session, study, INVESTIGATOR).id
        found = [run for n in run_ids if (run := session.get(Run, n)) and run.study_id == study_id]
        setups = [setup_of(session, run) for run in found]
    tally_study(study_id, progress)
    for run, setup in zip(found, setups, strict=True):
        if setup:
            fair = HAS_TRUTH, ~is_familiar(run.model_id)
            report.problems += analyze_where(run, setup, progress, *fair, show=False).problems
    return report


def runs_to_complete(evaluations: Sequence[Evaluation]) -> list[int]:
    """Those for which `score_runs` would find work."""
    return [
        evaluation.source.runs[0].id
        for evaluation in evaluations
        if (waiting := [p for p, why in evaluation.sample.left_out if why == "not_analysed"])
        and (any(photo.prediction_id for photo in waiting) or _can_go_on(evaluation.source))
    ]


class _ScoringReport(Report):
    def __str__(self) -> str:
        return "The accuracy figures are up to date."


def _can_go_on(source: Source) -> bool:
    with reading() as session:
        return not source.design and setup_of(session, source.runs[0]) is not None


def _why_nothing(evaluation: Evaluation) -> str:
    left_out = evaluation.left_out
    if left_out["other_truth"]:
        return f"No photo that is fair to score has {evaluation.truth} truth; leave out --truth."
    if left_out["learned"]:
        return (
            "The model learned from every participant or photo that has masks; cross-validate "
            "with --folds 5, import other people's masks, or train again with --hold-out 20."
        )
    return f"“{evaluation.study}” has no masks to score against; import some."
