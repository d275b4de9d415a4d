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
from foodseg.store.runs import shown_prediction
from foodseg.store.schema.experiment import Item, Photo
from foodseg.store.truths import true_mask
from foodseg.study.setups import mark_for

VIEW_SIDE = 1400


@dataclass(frozen=True)
class ItemView:
    mark: Mark
    identified: bool
    confidence: float
    share: float  # of the food in the photo, by area
    candidates: list[tuple[str, float]]


class PhotoView:
    """Each picture is a JPEG without tags, drawn when it is asked for."""

    def __init__(self, session: Session, photo: Photo, food_names: dict[int, str]) -> None:
        self.id, self.name = photo.id, photo.name
        self.details: PhotoDetails = details_of(photo)
        self.items: list[ItemView] | None = None  # None until it is analysed
        self._sha256, self._food_names = photo.sha256, food_names
        self._truth = true_mask(session, photo.id)
        if prediction := shown_prediction(session, photo.id):
            self._maps = prediction.maps
            food_pixels = sum(item.pixels for item in prediction.items)
            self.items = [self._item_view(item, food_pixels) for item in prediction.items]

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
        maps = map(decode_mask, (self._maps.small_item_map, self._maps.confidence_map))
        return _jpeg(draw_confidence(self._pixels(), *maps))

    def truth(self) -> bytes:
        mask = decode_mask(self._truth or b"")
        foods = ids_in(mask).tolist()
        item_map = renumber(mask, {food: index + 1 for index, food in enumerate(foods)})
        marks = [mark_for(food, self._food_names[food]) for food in foods]
        return _jpeg(draw_items(self._pixels(), item_map, marks))

    def _pixels(self) -> np.ndarray:
        return files.load_photo(self._sha256, VIEW_SIDE)

    def _with_items(self, pixels: np.ndarray, labels: bool) -> bytes:
        if self.items:
            marks = [item.mark for item in self.items]
            pixels = draw_items(pixels, decode_mask(self._maps.small_item_map), marks, labels)
        return _jpeg(pixels)

    def _item_view(self, item: Item, food_pixels: int) -> ItemView:
        return ItemView(
            mark=mark_for(item.food, self._food_names[item.food]),
            identified=item.food != UNIDENTIFIED_NUMBER,
            confidence=item.confidence,
            share=item.pixels / max(food_pixels, 1),
            candidates=[(self._food_names[int(food)], chance) for food, chance in item.candidates],
        )


def _jpeg(pixels: np.ndarray) -> bytes:
    return encode_jpeg(Image.fromarray(pixels))
