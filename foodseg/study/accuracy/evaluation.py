"""The figures of some results, on photos and people that their model never saw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.metrics.bootstrap import Bootstrap
from foodseg.metrics.confidence import Acceptance, Calibration
from foodseg.metrics.scores import Scores
from foodseg.store.database import reading
from foodseg.store.foods import foods_of
from foodseg.store.schema.experiment import Food
from foodseg.study.access.rights import (
    VIEWER,
    study_for,
)
from foodseg.study.accuracy import samples
from foodseg.study.accuracy.figures import HEADLINES, FoodScore, Headline, in_per_cent, per_cent
from foodseg.study.accuracy.samples import Sample
from foodseg.study.accuracy.sources import FOLDS, Source, sources

_FEW_PARTICIPANTS = 10


@dataclass
class Evaluation:
    """Each figure is worked out when it is first asked for."""

    study: str
    source: Source
    truth: str  # a key of `samples.TRUTHS`
    sample: Sample
    known_foods: dict[int, Food]
    drawn: bool
    problems: list[Problem] = field(default_factory=list)

    @property
    def engine(self) -> str:
        return self.source.engine

    @property
    def learned_from(self) -> int:
        """Photos, on average over a validation's rounds; 0 for names alone."""
        return round(float(np.mean(self.source.learned_from)))

    @cached_property
    def photos(self) -> int:
        return len(self.sample.photo_ids)

    @property
    def reviewed(self) -> int:
        """Of the scored photos, those whose truth began as a model's suggestion."""
        return len({photo.id for photo in self.sample.scored if photo.suggested})

    @property
    def participants(self) -> int:
        return int(self.owners.max(initial=-1)) + 1

    @property
    def left_out(self) -> dict[str, int]:
        counts = Counter(why for _, why in self.sample.left_out)
        return {why: counts[why] for why in samples.REASONS}

    @cached_property
    def scores(self) -> Scores:
        return samples.scores_of(self.sample.scored)

    @cached_property
    def owners(self) -> np.ndarray:
        return samples.participants_of(self.sample.scored)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.scores, self.owners)

    @property
    def miou(self) -> float | None:
        return per_cent(float(self.scores.total.miou))

    @property
    def macc(self) -> float | None:
        return per_cent(float(self.scores.total.macc))

    @property
    def food_iou(self) -> float | None:
        return per_cent(float(self.scores.total.food_iou))

    @cached_property
    def headlines(self) -> list[Headline]:
        return [
            Headline(key, *meaning, *in_per_cent(self.bootstrap.estimate(key)))
            for key, meaning in HEADLINES.items()
        ]

    @property
    def claims(self) -> tuple[np.ndarray, np.ndarray]:
        """The confidence of each found item, and whether it is right."""
        found = self.scores.items[self.scores.items["said"] > 0]
        return found["confidence"], found["true"] == found["said"]

    @cached_property
    def foods(self) -> list[FoodScore]:
        """The background, then each food that is in the truth, was found, or is on the list."""
        total, scored = self.scores.total, {}
        precision, recall, iou, boundary = total.precision, total.recall, total.iou, total.boundary
        for k, number in enumerate(self.scores.classes.tolist()):
            true, found = (int(n[k]) * bool(number) for n in (total.item_true, total.item_said))
            scored[number] = FoodScore(
                self.name_of(number),
                precision=per_cent(precision[k]),
                recall=per_cent(recall[k]),
                iou=per_cent(iou[k]),
                true_pixels=int(total.true[k]),
                true_items=true,
                found_items=found,
                average_precision=per_cent(self.acceptance(number).average_precision(true)),
                boundary_f=per_cent(boundary[k]),
            )
        unseen = [f for f in self.known_foods.values() if f.listed and f.number not in scored]
        no_data = [FoodScore(f.name, None, None, None, 0, 0, 0, None, None) for f in unseen]
        return [*scored.values(), *no_data]

    def acceptance(self, food: int) -> Acceptance:
        """Of the items that were given a food's name."""
        items = self.scores.items
        named = items[(items["said"] == food) & (food > 0) & ~items["repeat"]]
        return Acceptance.of(named["confidence"], named["true"] == food)

    def name_of(self, number: int) -> str:
        return self.known_foods[number].name if number else names.BACKGROUND

    def basis(self) -> str:
        """A few sentences on what the figures rest on."""
        how = "from food names alone"
        if self.source.design:
            splits = "cross-validation" if self.source.design == FOLDS else "half-and-half splits"
            models = names.counted(len(self.source.runs), "model")
            how = f"in {splits}, by {models} that learned from about {self.learned_from:,} each"
        elif self.learned_from:
            how = f"by a model that learned from {names.counted(self.learned_from, 'photo')}"
        sentences = [
            f"Scored on {names.counted(self.photos, 'photo')}, analysed {how}.",
            self.truth_in_words(),
            samples.left_out_in_words(self.left_out),
        ]
        if self.participants == 1:
            sentences.append("One participant gives no intervals.")
        elif self.participants < _FEW_PARTICIPANTS:
            sentences.append(f"Intervals from only {self.participants} participants are rough.")
        return " ".join(filter(None, sentences))

    def truth_in_words(self) -> str:
        if self.drawn:
            return "The meals are drawn, so this says nothing of accuracy on real ones."
        if not self.reviewed:
            return "The truth is independent of the model."
        whose = "" if self.reviewed == self.photos else f" of {self.reviewed:,} of them"
        return f"The truth{whose} was made by reviewing suggestions, which flatters the model."

    def as_dict(self) -> dict[str, Any]:
        facts = (
            "photos",
            "participants",
            "engine",
            "learned_from",
            "left_out",
            "truth",
            "reviewed",
            "drawn",
        )
        error = Calibration.of(*self.claims).error
        return {
            **{headline.key: headline.value for headline in self.headlines},
            "calibration_error": None if np.isnan(error) else round(error, 3),
            **{fact: getattr(self, fact) for fact in facts},
            "validation": self.source.design,
            "intervals": {
                each.key: None if each.low is None else [each.low, each.high]
                for each in self.headlines
            },
            "foods": list(map(vars, self.foods)),
        }


def read_evaluation(study: str, source: Source, truth: str | None = None) -> Evaluation:
    """Score what is stored, as far as its analysis has got."""
    return side_by_side(study, [source], truth)[0]


def side_by_side(
    study: str, compared: Sequence[Source], truth: str | None = None
) -> list[Evaluation]:
    """Each on the same photos: those that are fair to all, and that all have analysed."""
    with reading() as session:
        row = study_for(session, study, VIEWER)
        if any(run.study_id != row.id for source in compared for run in source.runs):
            raise FoodsegError("Those results are another study's.")
        foods = {food.number: food for food in foods_of(session, row.id)}
        drawn = [samples.read_sample(session, source) for source in compared]
    common = set.intersection(*(sample.photo_ids for sample in drawn))
    drawn = [sample.only(common) for sample in drawn]
    truth = truth or samples.default_truth(drawn[0])
    return [
        Evaluation(row.name, source, truth, sample.on_truth(truth), foods, row.is_drawn)
        for source, sample in zip(compared, drawn, strict=True)
    ]


def latest_evaluation(study: str) -> Evaluation | None:
    """Of the run used last or, if its model saw every mask, of its engine's latest validation."""
    found = sources(study)
    return with_fallback(read_evaluation(study, found[0]), None) if found else None


def with_fallback(evaluation: Evaluation, truth: str | None) -> Evaluation:
    if evaluation.sample.kinds or evaluation.left_out["not_analysed"]:
        return evaluation
    for source in sources(evaluation.study):
        if source.design and source.engine == evaluation.engine:
            validated = read_evaluation(evaluation.study, source, truth)
            return replace(validated, problems=evaluation.problems)
    return evaluation
