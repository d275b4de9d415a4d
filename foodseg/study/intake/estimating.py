"""Grams of the outlines in one photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from foodseg.nutrition.portion_model import PortionModel, Sighting
from foodseg.nutrition.shapes import DRINK, grams_by_shape
from foodseg.store.amounts import portion_model
from foodseg.store.schema.experiment import Study
from foodseg.study.intake.food_book import Facts, food_book
from foodseg.study.intake.settings import IntakeSettings
from foodseg.vision.marker import find_marker
from foodseg.vision.measuring import even_scale, extent_of, framed_scale

USUAL = "usual portion"
_FRAME_MM = 600  # along the diagonal; a model that learned without a scale corrects it
_UNTRAINED_RANGE = 2  # as a factor either way
_USUAL_KCAL_A_GRAM = 1.5  # where the learning of an unmatched food's energy starts


class Scale(NamedTuple):
    to_mm: np.ndarray  # as `vision.measuring` describes
    source: str


def marker_scale(pixels: np.ndarray, square_mm: float) -> Scale | None:
    marker = find_marker(pixels)
    return (
        Scale(np.diag([square_mm, square_mm, 1]) @ marker.to_table, "the marker")
        if marker
        else None
    )


def camera_scale(size: tuple[int, int], settings: IntakeSettings) -> Scale | None:
    mm = settings.mm_per_pixel
    return Scale(even_scale(size, mm), "the fixed camera") if mm else None


@dataclass(frozen=True)
class Outline:
    food: int
    mask: np.ndarray  # boolean, of any size of the photo's shape
    look: np.ndarray | None = None


@dataclass(frozen=True)
class Amount:
    """None is unknown."""

    grams: float | None = None
    low: float | None = None
    high: float | None = None
    source: str = "unknown"
    learned_kcal: float | None = None


@dataclass(frozen=True)
class Estimator:
    book: Mapping[int, Facts]
    settings: IntakeSettings
    model: PortionModel | None = None
    framed: bool = False
    model_id: int | None = None

    @classmethod
    def of(cls, session: Session, study: Study, others: Mapping[int, str] = {}) -> "Estimator":
        basics = food_book(session, study.id, others), IntakeSettings(**study.settings)
        if stored := portion_model(session, study.id):
            return cls(*basics, PortionModel.from_bytes(stored.weights), stored.framed, stored.id)
        return cls(*basics)

    def sightings(self, outlines: Sequence[Outline], scale: Scale | None) -> dict[int, Sighting]:
        """By position, of the outlines that can be measured. A drink cannot."""
        found = {}
        for position, outline in enumerate(outlines):
            facts, (height, width) = self.book[outline.food], outline.mask.shape
            to_mm = (
                framed_scale((width, height), _FRAME_MM) if self.framed else scale and scale.to_mm
            )
            if to_mm is None or facts.shape == DRINK:
                continue
            if extent := extent_of(outline.mask, to_mm):
                grams = grams_by_shape(facts.shape, facts.entry, *extent)
                kcal = facts.entry.per_100_g.get("KCAL") if facts.entry else None
                energy = _USUAL_KCAL_A_GRAM if kcal is None else kcal / 100
                found[position] = Sighting(outline.food, grams, energy, *extent, outline.look)
        return found

    def amounts(self, outlines: Sequence[Outline], scale: Scale | None) -> list[Amount]:
        """Of a drink, or without a scale, a food's outlines share its usual portion."""
        seen = self.sightings(outlines, scale)
        grams, kcal = np.array([each.grams for each in seen.values()]), None
        low, high = 1 / _UNTRAINED_RANGE, float(_UNTRAINED_RANGE)
        source = f"area, by {scale.source}" if scale else ""
        if self.model and seen:
            (grams, kcal), (low, high) = self.model.estimate(list(seen.values())), self.model.limits
            source = (
                "learned, if framed like the weighed photos"
                if self.framed
                else f"learned from {source}"
            )
        amounts = {
            position: Amount(
                each, each * low, each * high, source, None if kcal is None else kcal[n]
            )
            for n, (position, each) in enumerate(zip(seen, grams.tolist(), strict=True))
        }
        areas = np.array([outline.mask.sum() + 1e-9 for outline in outlines])
        for position, outline in enumerate(outlines):
            if position not in amounts:
                whole = areas[[each.food == outline.food for each in outlines]].sum()
                amounts[position] = self.usual(outline.food, areas[position] / whole)
        return [amounts[position] for position in range(len(outlines))]

    def usual(self, food: int, share: float = 1) -> Amount:
        entry = self.book[food].entry
        if not (entry and entry.usual_grams):
            return Amount()
        grams = float(entry.usual_grams * share)
        return Amount(grams, grams / _UNTRAINED_RANGE, grams * _UNTRAINED_RANGE, USUAL)

    def nutrient(self, food: int, code: str, grams: float | None) -> float | None:
        """None is unknown. Nothing eaten holds nothing, whatever it was."""
        entry = self.book[food].entry
        per_100_g = entry.per_100_g.get(code) if entry else None
        return (
            None
            if grams is None or (grams and per_100_g is None)
            else grams * (per_100_g or 0) / 100
        )
