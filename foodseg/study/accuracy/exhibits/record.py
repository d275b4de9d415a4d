"""What was measured, how, and on what."""

import numpy as np
import pandas as pd

from foodseg import names
from foodseg.formats.charts import HIGH, LOW
from foodseg.metrics.bootstrap import RESAMPLES
from foodseg.metrics.confidence import CALIBRATION_BINS
from foodseg.metrics.items import MATCH_IOU
from foodseg.metrics.outlines import BOUNDARY_TOLERANCE
from foodseg.store.database import reading
from foodseg.store.models import count_learned_participants
from foodseg.study.accuracy import samples
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits import Exhibit, shares
from foodseg.study.accuracy.figures import HEADLINES
from foodseg.study.accuracy.sources import FOLDS

_WHY = {
    "learned": "The model learned from it",
    "same_participant": "The model learned from its participant",
    "not_analysed": "Not analysed yet",
    "other_truth": "It has the other kind of truth",
    "unusable": "Marked unusable",
}


def headline_table(evaluation: Evaluation) -> Exhibit:
    rows = [
        (h.label, h.value, h.low, h.high, evaluation.photos, h.meaning)
        for h in evaluation.headlines
    ]
    table = pd.DataFrame(rows, columns=["Figure", "Value", LOW, HIGH, "Photos", "Meaning"])
    return Exhibit(
        "Headline figures",
        "Each is in per cent, with the range that it would likely have with other participants.",
        table.astype(dict.fromkeys(["Value", LOW, HIGH], float)),
    )


def left_out(evaluation: Evaluation) -> Exhibit:
    rows = [(p.name, p.participant or "", _WHY[why]) for p, why in evaluation.sample.left_out]
    return Exhibit(
        "Photos left out",
        "These have true masks but are in no figure, for the reason given.",
        pd.DataFrame(rows, columns=["Photo", "Participant", "Reason"]),
    )


def rounds(evaluation: Evaluation) -> Exhibit:
    numbers, groups = np.unique(evaluation.sample.rounds, return_inverse=True)
    totals = evaluation.scores.totals_by(groups)
    table = pd.DataFrame(
        {
            "Round": numbers + 1,
            "Learned from": np.array(evaluation.source.learned_from)[numbers],
            "Scored on": np.bincount(groups),
            **{HEADLINES[k].label: shares(getattr(totals, k)) for k in ("miou", "macc", "item_f1")},
        }
    )
    reading = "Each row is one model on the photos kept from it; the headlines pool them all."
    return Exhibit("Each round", reading, table)


def methods_paragraph(evaluation: Evaluation) -> str:
    """From the run's record, ready to adapt for a paper."""
    run = evaluation.source.runs[0]
    settings, versions = run.settings, run.settings["versions"]
    networks = [f"{hub_id} at {commit[:7]}" for hub_id, commit in settings.items() if "/" in hub_id]
    libraries = [f"{name} {number}" for name, number in versions.items() if name != "foodseg"]
    hardware = [settings[key] for key in ("device", "precision") if key in settings]
    foods = sum(food.true_items > 0 for food in evaluation.foods)
    items = sum(food.true_items for food in evaluation.foods)
    sentences = (
        f"Photos were analysed with foodseg {versions['foodseg']}, beginning on "
        f"{names.day_in_words(names.local(run.created_at).date())}, by its {run.engine} engine "
        f"(revision {settings['revision']}; {', '.join(networks + libraries + hardware)}), which "
        f"looked for {names.counted(len(settings['foods']), 'food')}.",
        _training(evaluation),
        f"Accuracy was measured on {names.counted(evaluation.photos, 'photo')} from "
        f"{_people(evaluation)}, holding {names.counted(items, 'item')} of "
        f"{names.counted(foods, 'food')}.",
        evaluation.truth_in_words(),
        samples.left_out_in_words(evaluation.left_out),
        "Pixels were pooled over photos, and means were taken over the classes in the truth, the "
        "background included. An item, all of one food in one photo, was counted as found if its "
        f"name was right and its intersection over union was above {MATCH_IOU}. Boundaries were "
        f"matched within {BOUNDARY_TOLERANCE:.2%} of the diagonal, and calibration was measured in "
        f"{CALIBRATION_BINS} bins of equal width. Intervals are 95% percentile intervals from "
        f"{RESAMPLES:,} bootstrap resamples of participants.",
    )
    return " ".join(filter(None, sentences))


def _training(evaluation: Evaluation) -> str:
    source, learned = evaluation.source, names.counted(evaluation.learned_from, "photo")
    if source.design:
        splits = (
            f"into {len(source.runs)} folds, each scored by a model trained on the others"
            if source.design == FOLDS
            else f"in half at random {names.counted(len(source.runs), 'time')}, one half to train "
            "a model and the other to score it"
        )
        return f"Participants were split {splits} (on average {learned}); counts were pooled."
    if not (model_id := source.runs[0].model_id):
        return "It was given the foods' names, and was not trained on this study's photos."
    with reading() as session:
        people = count_learned_participants(session, model_id)
    whose = f" from {names.counted(people, 'participant')}, none of whom was scored" * bool(people)
    return f"Its model was trained on {learned}{whose}."


def _people(evaluation: Evaluation) -> str:
    named = len({photo.participant for photo in evaluation.sample.scored} - {None})
    meals = evaluation.participants - named
    unnamed = f"{names.counted(meals, 'meal')} with no participant given, each resampled as one"
    return " and ".join(
        [names.counted(named, "participant")] * bool(named) + [unnamed] * bool(meals)
    )
