"""Section IV: hypotheses vote on each pixel until more of them change little."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

_FEW_CHANGES = 0.05
_FEWEST_ITERATIONS = 3  # two coarse cuts of a tray can agree that it is all tray


@dataclass(frozen=True)
class Hypothesis:
    segments: np.ndarray  # (h, w), numbered from 1; 0 was rejected
    confidences: np.ndarray  # (S, K), 0 for a class that is not among a segment's candidates


@dataclass(frozen=True)
class Votes:
    """Pixels that have shared a segment in every hypothesis are one piece."""

    hypotheses: tuple[Hypothesis, ...]
    pieces: np.ndarray  # (h, w)
    sums: np.ndarray  # (pieces, K)

    @classmethod
    def of(cls, hypothesis: Hypothesis, before: "Votes | None" = None) -> "Votes":
        confidences = np.pad(hypothesis.confidences, ((1, 0), (0, 0)))
        if before is None:
            return cls((hypothesis,), hypothesis.segments.astype(np.intp), confidences)
        pairs = before.pieces * len(confidences) + hypothesis.segments
        occurs = np.bincount(pairs.ravel()) > 0
        piece, segment = np.divmod(np.flatnonzero(occurs), len(confidences))
        return cls(
            (*before.hypotheses, hypothesis),
            (occurs.cumsum() - 1)[pairs],
            before.sums[piece] + confidences[segment],
        )

    @property
    def scores(self) -> np.ndarray:
        """(pieces, K), by equation 8. All zero, and so background, if always rejected."""
        return self.sums / len(self.hypotheses)

    @property
    def labels(self) -> np.ndarray:
        return self.scores.argmax(axis=1)[self.pieces]


def iterate(hypotheses: Iterable[Hypothesis], region: np.ndarray) -> list[Votes]:
    """The votes after each iteration. No hypothesis is asked for after the last."""
    history: list[Votes] = []
    for hypothesis in hypotheses:
        history.append(Votes.of(hypothesis, history[-1] if history else None))
        if len(history) >= _FEWEST_ITERATIONS and _is_settled(history[-2], history[-1], region):
            break
    return history


def _is_settled(before: Votes, after: Votes, region: np.ndarray) -> bool:
    changed = (before.labels != after.labels)[region].mean()
    earlier, later = (
        each.scores.max(axis=1)[each.pieces][region].mean() for each in (before, after)
    )
    return bool(changed < _FEW_CHANGES or later <= earlier)
