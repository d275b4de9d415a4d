"""Which photos a figure may rest on, and why the others are left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy.orm import Session

from foodseg.errors import FoodsegError
from foodseg.metrics.scores import Scores
from foodseg.store.tallies import TruePhoto, true_photos
from foodseg.study.accuracy.sources import FOLDS, Source

INDEPENDENT, REVIEWED, ALL = "independent", "reviewed", "all"
TRUTHS = {INDEPENDENT: "Independent", REVIEWED: "Reviewed suggestions", ALL: "Both"}
REASONS = {
    "learned": "that the model learned from",
    "same_participant": "by participants whom it learned from",
    "not_analysed": "not analysed yet",
    "other_truth": "with the other kind of truth",
    "unusable": "marked unusable",
}


@dataclass(frozen=True)
class Sample:
    scored: list[TruePhoto]  # a photo comes once for each half-and-half split that tested it
    rounds: list[int]  # of each of those
    left_out: list[tuple[TruePhoto, str]]  # with the key of the reason

    @property
    def photo_ids(self) -> set[int]:
        return {photo.id for photo in self.scored}

    @property
    def kinds(self) -> Counter[str]:
        """Photos that could be scored, by their kind of truth."""
        apart = [photo for photo, why in self.left_out if why == "other_truth"]
        return Counter({photo.id: _kind(photo) for photo in self.scored + apart}.values())

    def once_each(self, rows: np.ndarray) -> np.ndarray:
        """Of these rows of `scored`, each photo's first."""
        _, first = np.unique([self.scored[row].id for row in rows], return_index=True)
        return rows[np.sort(first)]

    def on_truth(self, truth: str) -> "Sample":
        kept = {photo.id for photo in self.scored if truth in (ALL, _kind(photo))}
        apart = {photo.id: (photo, "other_truth") for photo in self.scored if photo.id not in kept}
        only = self.only(kept)
        return Sample(only.scored, only.rounds, [*self.left_out, *apart.values()])

    def only(self, photo_ids: set[int]) -> "Sample":
        rows = [row for row, photo in enumerate(self.scored) if photo.id in photo_ids]
        return Sample([self.scored[n] for n in rows], [self.rounds[n] for n in rows], self.left_out)


def read_sample(session: Session, source: Source) -> Sample:
    """Every photo that is fair to score, whatever its kind of truth."""
    scored, rounds, seen = [], [], set()
    reasons: dict[int, tuple[TruePhoto, str]] = {}
    for number, run in enumerate(source.runs):
        for photo in true_photos(session, run):
            why = _why_not(photo)
            if not why and not (source.design == FOLDS and photo.id in seen):
                scored.append(photo)
                rounds.append(number)
                seen.add(photo.id)
            elif why == "not_analysed" or photo.id not in reasons:
                reasons[photo.id] = photo, why
    return Sample(scored, rounds, [each for n, each in reasons.items() if n not in seen])


def check_truth(truth: str | None) -> None:
    if truth is not None and truth not in TRUTHS:
        raise FoodsegError(f"There is no truth “{truth}”; choose from {', '.join(TRUTHS)}.")


def default_truth(sample: Sample) -> str:
    kinds = sample.kinds
    return REVIEWED if kinds[REVIEWED] and not kinds[INDEPENDENT] else INDEPENDENT


def scores_of(photos: Sequence[TruePhoto]) -> Scores:
    return Scores([photo.tally for photo in photos if photo.tally])


def participants_of(photos: Sequence[TruePhoto]) -> np.ndarray:
    """Numbered from 0, alike for any order of the photos. A meal with no participant is one."""
    owners = [
        (photo.participant or "", 0 if photo.participant else photo.meal_id) for photo in photos
    ]
    number_of = {owner: number for number, owner in enumerate(sorted(set(owners)))}
    return np.array([number_of[owner] for owner in owners], np.intp)


def left_out_in_words(counts: dict[str, int]) -> str:
    parts = [f"{count:,} {REASONS[why]}" for why, count in counts.items() if count]
    return f"Left out: {'; '.join(parts)}." if parts else ""


def _why_not(photo: TruePhoto) -> str:
    if not photo.usable:
        return "unusable"
    if photo.familiar:
        return "learned" if photo.learned else "same_participant"
    return "" if photo.tally else "not_analysed"


def _kind(photo: TruePhoto) -> str:
    return REVIEWED if photo.suggested else INDEPENDENT
