"""Which served food each leftover is. Places do not count, since plates move."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_LOOKS_WEIGHT = 8.0  # log-odds for each unit of cosine
_LEAST_LIKENESS = 0.45  # below it, a thing with another name is a napkin or a new dish


@dataclass(frozen=True)
class Seen:
    food: int
    size: float  # in any unit that both photos share
    settled: bool  # a person chose its name
    chances: dict[int, float]  # of the foods that it might be
    look: np.ndarray | None


def served_as(leftover: Seen, served: Sequence[Seen]) -> int | None:
    """The food that it is left of, or None if it is nothing that was served."""
    if leftover.settled:
        return leftover.food if any(each.food == leftover.food for each in served) else None
    scores: dict[int, float] = {}
    for each in served:
        likeness = _cosine(leftover.look, each.look)
        chance = leftover.chances.get(each.food, 0)
        if each.food == leftover.food or chance > 0.1 or likeness > _LEAST_LIKENESS:
            score = _LOOKS_WEIGHT * likeness + np.log(chance + 0.05) + (each.food == leftover.food)
            scores[each.food] = max(score, scores.get(each.food, -np.inf))
    return max(scores, key=scores.__getitem__, default=None)


def _cosine(one: np.ndarray | None, other: np.ndarray | None) -> float:
    if one is None or other is None:
        return 0.0
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))
