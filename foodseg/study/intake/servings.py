"""What was served and eaten in one meal, from its photos before and after eating."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from foodseg.nutrition.leftovers import Seen, served_as
from foodseg.study.intake.estimating import USUAL, Amount, Estimator
from foodseg.study.intake.photos import PhotoFoods
from foodseg.study.review_states import ReviewedItem

NO_AFTER = "no photo after eating"


@dataclass(frozen=True)
class Serving:
    """In grams. None is unknown. These are stored, by their fields' names."""

    photo_id: int
    item: int
    food: int
    served: float | None
    low: float | None
    high: float | None
    source: str
    share_eaten: float | None
    share_source: str

    @property
    def eaten(self) -> float | None:
        if self.served is None or self.share_eaten is None:
            return 0.0 if self.share_eaten == 0 else None
        return self.served * self.share_eaten


@dataclass
class Eaten:
    servings: list[Serving] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # By photo and item, what a leftover is left of; None if it was not served.
    left_of: dict[tuple[int, int], int | None] = field(default_factory=dict)


class _Part(NamedTuple):
    photo_id: int
    item: ReviewedItem
    amount: Amount
    seen: Seen

    @property
    def is_measured(self) -> bool:
        return self.amount.grams is not None and self.amount.source != USUAL


def work_out(
    before: Sequence[PhotoFoods], after: Sequence[PhotoFoods | None], estimator: Estimator
) -> Eaten:
    """Photos are in the order in which they were taken. None is one that cannot be read yet."""
    eaten = Eaten()
    served, last = _served(before, estimator, eaten), after[-1] if after else None
    if len(after) > 1:
        eaten.remarks.append("Of several photos after eating, only the last counts.")
    left: dict[int | None, list[_Part]] = {}
    visible = [part for part in served if not part.item.unseen]
    for part in _parts(last, estimator) if last else ():
        food = eaten.left_of[part.photo_id, part.item.id] = served_as(
            part.seen, [each.seen for each in served]
        )
        left.setdefault(food, []).append(part)
    for name in dict.fromkeys(estimator.book[part.item.food].name for part in left.get(None, ())):
        eaten.remarks.append(f"Seen only after eating, and so not counted: {name}.")

    for part in served:
        food = part.item.food
        share, how = (None, "unknown") if after else (1.0, NO_AFTER)
        if part.item.eaten is not None:
            share, how = part.item.eaten / 100, "typed"
        elif last and part.item.unseen and food not in left:
            share, how = 1.0, "not in the picture"
        elif last:
            same = [
                each for each in (served if part.item.unseen else visible) if each.item.food == food
            ]
            share, how = _share_eaten(same, left.get(food, [])), "photo after eating"
        grams = (part.amount.grams, part.amount.low, part.amount.high)
        rounded = [each and round(float(each), 1) for each in grams]
        eaten.servings.append(
            Serving(
                part.photo_id,
                part.item.id,
                food,
                rounded[0],
                rounded[1],
                rounded[2],
                part.amount.source,
                share,
                how,
            )
        )
    return eaten


def _served(photos: Sequence[PhotoFoods], estimator: Estimator, eaten: Eaten) -> list[_Part]:
    """Further photos may be courses or other angles, so each food counts in only one of them."""
    parts = [part for photo in photos for part in _parts(photo, estimator)]
    ranks: dict[tuple[int, int], float] = defaultdict(float)
    for part in parts:
        ranks[part.item.food, part.photo_id] += 1e9 * (part.item.grams is not None) + (
            part.amount.grams or 0
        )
    best = dict(sorted(ranks, key=ranks.__getitem__))
    if len(best) < len(ranks):
        eaten.remarks.append("A food that is in several photos counts once, where there is most.")
    return [part for part in parts if best[part.item.food] == part.photo_id]


def _parts(photo: PhotoFoods, estimator: Estimator) -> list[_Part]:
    estimates = estimator.amounts(photo.outlines, photo.scale)
    parts = []
    for item, outline, amount in zip(photo.items, photo.outlines, estimates, strict=True):
        if item.grams is not None:
            amount = Amount(item.grams, source=item.measure or "typed")
        elif item.unseen:
            amount = estimator.usual(item.food)
        seen = Seen(
            item.food, outline.mask.mean(), item.confirmed, dict(item.candidates), outline.look
        )
        parts.append(_Part(photo.photo.id, item, amount, seen))
    return parts


def _share_eaten(served: Sequence[_Part], left: Sequence[_Part]) -> float | None:
    """By grams where both sides were measured alike, or the leftover was typed; else by area."""
    if not left:
        return 1.0
    typed = all(part.item.grams is not None for part in left)
    alike = all(part.is_measured and part.item.grams is None for part in (*served, *left))
    if typed or (alike and all(part.item.food == served[0].item.food for part in left)):
        whole, rest = (
            math.fsum(part.amount.grams or 0 for part in side) for side in (served, left)
        )
    else:
        whole, rest = (math.fsum(part.seen.size for part in side) for side in (served, left))
    return round(max(1 - float(rest / whole), 0), 3) if whole else None
