"""The figures as users see them: named, explained, and in per cent."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from foodseg.metrics.bootstrap import Estimate


class Meaning(NamedTuple):
    label: str
    sentence: str


# Each key names a property of `metrics.totals.Totals`.
HEADLINES = {
    "miou": Meaning(
        "Mean overlap (mIoU)",
        "Overlap of true and found area, averaged over the true foods and the background.",
    ),
    "macc": Meaning(
        "Mean accuracy",
        "The share of a food's area that gets its name, averaged over the true foods and the "
        "background.",
    ),
    "pixel_accuracy": Meaning(
        "Pixel accuracy", "The share of all pixels, background included, that get the right label."
    ),
    "food_iou": Meaning("Food overlap", "Overlap of true and found food, whatever the names."),
    "boundary_f": Meaning(
        "Boundary F-score",
        "How much of the true and the found outlines lie close together, averaged over true foods.",
    ),
    "item_precision": Meaning(
        "Item precision",
        "The share of found items that have the right name and overlap their food by over half.",
    ),
    "item_recall": Meaning("Item recall", "The share of true items that were found in that way."),
    "item_f1": Meaning("Item F1", "The harmonic mean of item precision and item recall."),
    "top1": Meaning(
        "Top-1",
        "The share of true items whose name is the first one offered, however rough the outline.",
    ),
    "top4": Meaning("Top-4", "The share of true items whose name is among the four offered."),
}


@dataclass(frozen=True)
class Headline:
    """In per cent. None is no data."""

    key: str
    label: str
    meaning: str
    value: float | None
    low: float | None
    high: float | None

    @property
    def interval(self) -> str:
        return "no interval" if self.low is None else f"{self.low:.1f} to {self.high:.1f}"


@dataclass(frozen=True)
class FoodScore:
    """In per cent. None is no data: a food with no true examples can only have a precision."""

    food: str
    precision: float | None
    recall: float | None
    iou: float | None
    true_pixels: int
    true_items: int
    found_items: int
    average_precision: float | None
    boundary_f: float | None


def per_cent(fraction: float) -> float | None:
    return None if math.isnan(fraction) else round(100 * float(fraction), 1) + 0.0


def in_per_cent(estimate: Estimate) -> list[float | None]:
    return list(map(per_cent, estimate))
