"""Run an engine on one photo in this process, and keep its steps so that a knob redraws quickly."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from foodseg import names
from foodseg.formats.overlays import Mark, draw_items
from foodseg.formats.photos import decode_photo, encode_jpeg
from foodseg.progress import silent
from foodseg.store import files
from foodseg.store.database import reading
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.store.photos import get_photo
from foodseg.study.access.rights import (
    VIEWER,
    study_for,
)
from foodseg.study.setups import Setup, current_setup, mark_for
from foodseg.vision.engines import ENGINES, PHOTO_SIDE, Predictor
from foodseg.vision.prediction import UNIDENTIFIED, Prediction
from foodseg.vision.regions import working_size
from foodseg.vision.stages import Knobs, Stage

_loading = threading.Lock()


@dataclass(frozen=True)
class StageView:
    title: str
    sentence: str
    picture: bytes  # a JPEG without tags


class Explanation:
    def __init__(self, setup: Setup, pixels: np.ndarray, of_study: bool = True) -> None:
        """Outside a study, colours are dealt out as foods come, so that no two share one."""
        self._colours: dict[int, int] | None = (
            None if of_study else {UNIDENTIFIED_NUMBER: UNIDENTIFIED_NUMBER}
        )
        self._workings, self._photo = _predictor(setup).explain(pixels), working_size(pixels)
        self._names = {number: food.name for number, food in setup.foods.items()}
        self._drawn: WeakKeyDictionary[Stage, StageView] = WeakKeyDictionary()

    @property
    def foods(self) -> list[str]:
        """Those that `Knobs.food` chooses among."""
        return [self._names.get(number, names.UNIDENTIFIED) for number in self._workings.foods]

    @property
    def prediction(self) -> Prediction:
        result = self._workings.stages(Knobs())[-1].picture
        assert isinstance(result, Prediction)
        return result

    @property
    def photo(self) -> StageView:
        return StageView(
            "The photo",
            "One picture from above is all that it needs.",
            encode_jpeg(Image.fromarray(self._photo)),
        )

    def mark(self, food: int) -> Mark:
        dealt = (
            food
            if self._colours is None
            else self._colours.setdefault(food, len(self._colours) + 1)
        )
        return mark_for(dealt, self._names.get(food, names.UNIDENTIFIED))

    def stages(self, knobs: Knobs) -> list[StageView]:
        return list(map(self._view, self._workings.stages(knobs)))

    def _view(self, stage: Stage) -> StageView:
        if stage not in self._drawn:
            pixels = stage.picture
            if isinstance(pixels, Prediction):
                foods = [
                    UNIDENTIFIED_NUMBER if i.food == UNIDENTIFIED else i.food for i in pixels.items
                ]
                marks = list(map(self.mark, foods))
                pixels = draw_items(self._photo, pixels.item_map, marks)
            picture = encode_jpeg(Image.fromarray(pixels))
            self._drawn[stage] = StageView(stage.title, stage.sentence, picture)
        return self._drawn[stage]


def ready_engines(study: str) -> list[str]:
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        return [name for name in ENGINES if current_setup(session, study_id, name).is_ready]


def explain(study: str, engine: str, photo: int | bytes) -> Explanation:
    """With the study's foods and model. `photo` is one of its ids, or a file to keep out of it."""
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        setup = current_setup(session, study_id, engine)
        if isinstance(photo, int):
            photo = files.photo_bytes(get_photo(session, study_id, photo).sha256)
    setup.check_ready()
    with _loading:
        return _explanation(setup, photo)


@lru_cache(maxsize=2 * len(ENGINES))
def _explanation(setup: Setup, photo: bytes) -> Explanation:
    return Explanation(setup, np.asarray(decode_photo(photo, PHOTO_SIDE).image))


@lru_cache(maxsize=len(ENGINES))
def _predictor(setup: Setup) -> Predictor:
    return setup.recipe().predictor(silent)
