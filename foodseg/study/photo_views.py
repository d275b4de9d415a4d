"""One photo with its results, as pictures and plain values for a page."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from sqlalchemy.orm import Session

from foodseg.formats.manifests import PhotoDetails
from foodseg.formats.masks import decode_mask, ids_in, renumber
from foodseg.formats.overlays import Mark, draw_confidence, draw_items
from foodseg.formats.photos import encode_jpeg
from foodseg.store import files
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.store.photos import details_of
from foodseg.store.revisions import latest
from foodseg.store.runs import shown_prediction
from foodseg.store.schema.experiment import Photo, Prediction
from foodseg.store.truths import true_mask
from foodseg.study.blinding import is_blinded
from foodseg.study.review_states import Sheet, sheet_of
from foodseg.study.setups import mark_for

VIEW_SIDE = 1400
_STAGES = {"edited": "in review", "accepted": "reviewed", "unusable": "unusable"}


@dataclass(frozen=True)
class ItemView:
    mark: Mark
    identified: bool
    confidence: float | None  # None where a person has the last word
    share: float | None  # of the food in the photo, by area; None if it is not in the picture
    candidates: list[tuple[str, float]]


class PhotoView:
    """Each picture is a JPEG without tags, drawn when it is asked for."""

    def __init__(self, session: Session, photo: Photo, food_names: dict[int, str]) -> None:
        self.id, self.name, self.meal_id = photo.id, photo.name, photo.meal_id
        self.review = photo.review and _STAGES[photo.review]
        self.details: PhotoDetails = details_of(photo)
        self.items: list[ItemView] | None = None  # None until it is analysed
        self._sha256, self._food_names = photo.sha256, food_names
        blinded = is_blinded(session, photo)
        self._truth = None if blinded else true_mask(session, photo.id)
        prediction = shown_prediction(session, photo.id)
        self._maps = prediction.maps if prediction else None
        if not blinded and (revision := latest(session, photo.id)):
            self._show_review(sheet_of(revision))
        elif prediction:
            self._show_prediction(prediction)

    @property
    def has_confidence(self) -> bool:
        return self._maps is not None

    @property
    def has_truth(self) -> bool:
        return self._truth is not None

    def thumbnail(self) -> bytes:
        return self._with_items(files.load_photo(self._sha256, files.THUMBNAIL_SIDE), labels=False)

    def original(self) -> bytes:
        return _jpeg(self._pixels())

    def overlay(self) -> bytes:
        return self._with_items(self._pixels(), labels=True)

    def confidence(self) -> bytes:
        assert self._maps
        maps = map(decode_mask, (self._maps.small_item_map, self._maps.confidence_map))
        return _jpeg(draw_confidence(self._pixels(), *maps))

    def truth(self) -> bytes:
        return _jpeg(draw_truth(self._pixels(), self._truth or b"", self._food_names))

    def _pixels(self) -> np.ndarray:
        return files.load_photo(self._sha256, VIEW_SIDE)

    def _with_items(self, pixels: np.ndarray, labels: bool) -> bytes:
        if self.items:
            marks = [item.mark for item in self.items]
            pixels = draw_items(pixels, self._item_map, marks, labels)
        return _jpeg(pixels)

    def _show_prediction(self, prediction: Prediction) -> None:
        self._item_map = decode_mask(prediction.maps.small_item_map)
        total = max(sum(item.pixels for item in prediction.items), 1)
        self.items = [
            self._item_view(item.food, item.confidence, item.pixels / total, item.candidates)
            for item in prediction.items
        ]

    def _show_review(self, sheet: Sheet) -> None:
        items = sheet.state.items
        self._item_map = renumber(sheet.item_map, {item.id: n for n, item in enumerate(items, 1)})
        areas = np.bincount(self._item_map.ravel(), minlength=len(items) + 1)[1:]
        self.items = [
            self._item_view(item.food, None, area / areas.sum() if area else None, [])
            for item, area in zip(items, areas, strict=True)
        ]

    def _item_view(
        self,
        food: int,
        confidence: float | None,
        share: float | None,
        candidates: list[list[float]],
    ) -> ItemView:
        named = [(self._food_names[int(number)], chance) for number, chance in candidates]
        mark = mark_for(food, self._food_names[food])
        return ItemView(mark, food != UNIDENTIFIED_NUMBER, confidence, share, named)


def draw_truth(pixels: np.ndarray, png: bytes, food_names: dict[int, str]) -> np.ndarray:
    mask = decode_mask(png)
    foods = ids_in(mask).tolist()
    item_map = renumber(mask, {food: index + 1 for index, food in enumerate(foods)})
    return draw_items(pixels, item_map, [mark_for(food, food_names[food]) for food in foods])


def _jpeg(pixels: np.ndarray) -> bytes:
    return encode_jpeg(Image.fromarray(pixels))
