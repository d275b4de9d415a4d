"""What an analysis uses: an engine, a food list and perhaps a model."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import ListedFood, is_background
from foodseg.formats.overlays import UNIDENTIFIED_COLOUR, Mark, food_colour
from foodseg.nutrition.builtin import builtin_foods
from foodseg.progress import Progress
from foodseg.store import foods as food_store
from foodseg.store.database import reading
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.store.models import chosen_model, model_weights
from foodseg.store.schema.experiment import Model, Run, Study
from foodseg.vision.engines import ENGINES, Predictor, check_engine, load_engine
from foodseg.vision.marker import white_balanced
from foodseg.vision.prediction import Food, Prediction
from foodseg.vision.stages import Workings


@dataclass(frozen=True)
class Setup:
    engine: str
    foods: dict[int, ListedFood]  # by their number in the study
    model: Model | None = None
    balanced: bool = False  # colours are corrected by the marker, where a photo has one

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __eq__(self, other: object) -> bool:
        """Each session has its own object for one stored model."""
        return isinstance(other, Setup) and self._facts == other._facts

    @property
    def _facts(self) -> tuple[object, ...]:
        return self.fingerprint, self.foods, self.model and self.model.created_at

    @property
    def settings(self) -> dict[str, Any]:
        """As a run stores them."""
        return {
            **({"white_balance": "marker"} if self.balanced else {}),
            "revision": ENGINES[self.engine].revision,
            "foods": {number: food.phrase for number, food in self.foods.items()},
        }

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.engine, self.model.id if self.model else None, self.settings)

    @property
    def is_ready(self) -> bool:
        return bool(self.model or ENGINES[self.engine].by_name)

    def check_ready(self) -> None:
        if not self.is_ready:
            raise FoodsegError(
                f"The {self.engine} engine cannot work from names alone; train it on a study first."
            )

    def recipe(self) -> "Recipe":
        weights = None
        if self.model:
            with reading() as session:
                weights = model_weights(session, self.model.id)
            if not weights:
                raise FoodsegError("That model was retired when a participant withdrew.")
        foods = [Food(number, food.phrase) for number, food in self.foods.items()]
        return Recipe(self.engine, foods, weights, self.balanced)


@dataclass(frozen=True)
class Recipe:
    """All that any computer needs to analyse as a setup says."""

    engine: str
    foods: list[Food]
    weights: bytes | None
    balanced: bool

    def predictor(self, progress: Progress) -> Predictor:
        progress("Loading the models", 0, 0)
        predictor = load_engine(self.engine).predictor(self.foods, self.weights, progress)
        return _Balanced(predictor) if self.balanced else predictor


@dataclass(frozen=True)
class _Balanced:
    inner: Predictor

    @property
    def settings(self) -> dict[str, str]:
        return self.inner.settings

    def predict(self, photos: Sequence[np.ndarray]) -> list[Prediction]:
        return self.inner.predict(list(map(white_balanced, photos)))

    def explain(self, photo: np.ndarray) -> Workings:
        return self.inner.explain(white_balanced(photo))


def fingerprint_of(engine: str, model_id: int | None, settings: dict[str, Any]) -> str:
    """Equal for setups that give equal results."""
    phrases = [(int(number), phrase) for number, phrase in settings["foods"].items()]
    balanced = ["balanced"] * ("white_balance" in settings)
    return names.digest(json.dumps([engine, settings["revision"], model_id, phrases, *balanced]))


def current_setup(session: Session, study_id: int, engine: str) -> Setup:
    """The study's list, or the built-in one if it has none, and the model in use."""
    check_engine(engine)
    stored = food_store.foods_of(session, study_id)
    foods = {f.number: ListedFood(f.name, f.description, f.class_id) for f in stored if f.listed}
    if not foods:
        foods = _numbered(builtin_foods(), {food.key: food.number for food in stored})
    balanced = session.get_one(Study, study_id).has_marker
    return Setup(engine, foods, chosen_model(session, study_id, engine), balanced)


def setup_of(session: Session, run: Run) -> Setup | None:
    """What continues a run. None if its engine has changed since, or its model is retired."""
    foods = {int(number): ListedFood(phrase) for number, phrase in run.settings["foods"].items()}
    model = session.get(Model, run.model_id) if run.model_id else None
    setup = Setup(run.engine, foods, model, "white_balance" in run.settings)
    return setup if setup.fingerprint == run.fingerprint and not (model and model.retired) else None


def setup_without_study(engine: str, foods: Iterable[ListedFood]) -> Setup:
    check_engine(engine)
    return Setup(engine, _numbered(foods, {names.UNIDENTIFIED: UNIDENTIFIED_NUMBER}))


def mark_for(number: int, name: str) -> Mark:
    """A food keeps one colour throughout its study."""
    unidentified = number == UNIDENTIFIED_NUMBER
    return Mark(UNIDENTIFIED_COLOUR if unidentified else food_colour(number - 2), name)


def _numbered(foods: Iterable[ListedFood], numbers: dict[str, int]) -> dict[int, ListedFood]:
    """Number foods as `add_foods` will, given the `numbers` in use by key."""
    numbered: dict[int, ListedFood] = {}
    for food in foods:
        if not is_background(food):
            numbered.setdefault(numbers.setdefault(names.key(food.name), len(numbers) + 1), food)
    numbered.pop(UNIDENTIFIED_NUMBER, None)
    return numbered
