"""Learn from weighed plates how far each first guess of grams and energy is out.

Weights need not say which outline is which: a plate's items must sum to its total.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load, save

RANGE_COVERS = 0.8
FEWEST_PLATES = 5
_FOLDS = 5
_LOOK_WIDTH = 384
_TOLERANCE = 0.3  # larger errors, as logarithms, count for less
# How far each kind of factor is expected to stray from 1, as a logarithm.
_LEEWAY = {"all": 1.0, "size": 0.4, "food": 0.1, "look": 0.015}


@dataclass(frozen=True)
class Sighting:
    food: int
    grams: float  # the first guess
    kcal_a_gram: float
    area_cm2: float
    inset_cm: float
    look: np.ndarray | None


@dataclass(frozen=True)
class Plate:
    sightings: Sequence[Sighting]
    grams: float
    kcal: float | None
    by_food: dict[int, float]  # grams of the weighed foods that a sighting names
    owner: bytes  # who is never on both sides of a split


@dataclass(frozen=True)
class PortionModel:
    foods: np.ndarray
    centre: np.ndarray  # of the dense features
    of_grams: np.ndarray  # weights
    of_energy: np.ndarray  # empty if no energy was given
    limits: np.ndarray  # of the range, as factors

    def estimate(self, sightings: Sequence[Sighting]) -> tuple[np.ndarray, np.ndarray | None]:
        """Grams of each, and kcal if those were learned."""
        features = _features(sightings, self.foods, self.centre)
        grams = np.array([each.grams for each in sightings]) * np.exp(features @ self.of_grams)
        if not len(self.of_energy):
            return grams, None
        densities = np.array([each.kcal_a_gram for each in sightings])
        return grams, grams * densities * np.exp(features @ self.of_energy)

    def to_bytes(self) -> bytes:
        return save(vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "PortionModel":
        return cls(**load(data))


def learn_portions(plates: Sequence[Plate]) -> tuple[PortionModel, np.ndarray]:
    """The model, and each plate's (grams, kcal) by a model that never saw its owner."""
    owners = np.unique([plate.owner for plate in plates], return_inverse=True)[1]
    unseen, errors = np.full((len(plates), 2), np.nan), []
    for fold in np.unique(owners % _FOLDS):
        held = owners % _FOLDS == fold
        if held.all():
            break
        model = _fit([plate for plate, out in zip(plates, held, strict=True) if not out])
        for index in np.flatnonzero(held).tolist():
            grams, kcal = model.estimate(plates[index].sightings)
            unseen[index] = grams.sum(), np.nan if kcal is None else kcal.sum()
            errors.append(plates[index].grams / grams.sum())
    # With few plates, the extremes that were seen understate those to come.
    tail = max((1 - RANGE_COVERS) / 2 - 1 / max(len(errors), 1), 0)
    limits = np.quantile(errors or [0.5, 2], [tail, 1 - tail])
    return _fit(plates, (min(limits[0], 0.95), max(limits[1], 1.05))), unseen


def _fit(plates: Sequence[Plate], limits: tuple[float, float] = (1, 1)) -> PortionModel:
    sightings = [each for plate in plates for each in plate.sightings]
    plate_of = np.repeat(np.arange(len(plates)), [len(plate.sightings) for plate in plates])
    food_of, guesses = (np.array([getattr(s, key) for s in sightings]) for key in ("food", "grams"))
    dense = np.ma.masked_invalid(_dense(sightings))
    foods, centre = np.unique(food_of), np.ma.filled(np.ma.average(dense, 0, guesses), 0)
    features = _features(sightings, foods, centre)

    masses, energies = [], []
    for number, plate in enumerate(plates):
        on_it = np.flatnonzero(plate_of == number)
        masses.append((on_it, plate.grams))
        masses += [(on_it[food_of[on_it] == food], grams) for food, grams in plate.by_food.items()]
        energies += [(on_it, plate.kcal)] if plate.kcal else []
    of_grams = _weights(features, guesses, masses)
    kcal = guesses * np.exp(features @ of_grams) * [each.kcal_a_gram for each in sightings]
    of_energy = _weights(features, kcal, energies) if energies else np.zeros(0)
    return PortionModel(foods, centre, of_grams, of_energy, np.array(limits, float))


def _dense(sightings: Sequence[Sighting]) -> np.ndarray:
    unknown = np.full(_LOOK_WIDTH, np.nan)
    rows = [
        np.r_[
            np.log([s.area_cm2, s.inset_cm, s.grams / s.area_cm2, s.kcal_a_gram + 0.1]),
            unknown if s.look is None else s.look,
        ]
        for s in sightings
    ]
    return np.array(rows).reshape(len(sightings), 4 + _LOOK_WIDTH)


def _features(sightings: Sequence[Sighting], foods: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Scaled so that each weight is expected to be about 1 or less."""
    dense = np.nan_to_num(_dense(sightings) - centre)
    parts = {
        "all": np.ones((len(sightings), 1)),
        "size": dense[:, :4],
        "food": np.array([each.food for each in sightings])[:, None] == foods,
        "look": dense[:, 4:],
    }
    return np.hstack([_LEEWAY[kind] * part for kind, part in parts.items()])


def _weights(
    features: np.ndarray, guesses: np.ndarray, sums: Sequence[tuple[np.ndarray, float]]
) -> np.ndarray:
    """Gauss-Newton on the logarithms of known sums of items, with a robust loss and a ridge."""
    from scipy import sparse  # slow to import, and only learning needs it

    members = np.concatenate([items for items, _ in sums])
    starts = np.cumsum([0, *(len(items) for items, _ in sums)])
    summing = sparse.csr_array((np.ones(len(members)), members, starts), (len(sums), len(guesses)))
    wanted, weights = np.log([total for _, total in sums]), np.zeros(features.shape[1])
    for _ in range(12):
        amounts = guesses * np.exp(features @ weights) + 1e-3
        totals = summing @ amounts
        slopes, errors = (
            summing @ (amounts[:, None] * features) / totals[:, None],
            wanted - np.log(totals),
        )
        trust = 1 / (_TOLERANCE * np.maximum(np.abs(errors), _TOLERANCE))
        curvature = slopes.T @ (trust[:, None] * slopes) + np.eye(len(weights))
        weights += 0.7 * np.linalg.solve(curvature, slopes.T @ (trust * errors) - weights)
    return weights
