"""Turn another tool's outlines into a photo's true mask."""

from dataclasses import dataclass

import numpy as np
from PIL import Image as Picture
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats import masks
from foodseg.formats.annotations.drawing import Drawing
from foodseg.formats.photos import QUARTER_TURNS, upright
from foodseg.store import files
from foodseg.store.revisions import set_labels
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.image import Image
from foodseg.store.schema.review import Label
from foodseg.store.truths import add_truth
from foodseg.study.accuracy.tallying import tally_photo
from foodseg.vision.alignment import CLEAR_LEAD, alignment


@dataclass(frozen=True)
class ImportedMask:
    png: bytes  # pixel = the study's food number
    foods: list[int]  # ascending


def read_mask(
    drawing: Drawing, image: Image, numbers: dict[str, int], drawn: str | None
) -> ImportedMask:
    """`numbers` are the study's, by the key of each food's name. `drawn` is an import's option."""
    try:
        mask = _upright_mask(drawing, image, drawn)
        masks.check_ids(mask, drawing.classes)
    except FoodsegError as error:
        raise (
            FoodsegError(f"For {drawing.photo.name}: {error}") if drawing.photo else error
        ) from None
    ours = {n: numbers[names.key(food.name)] for n, food in drawing.classes.items() if food}
    mask = masks.renumber(mask, ours)
    return ImportedMask(masks.encode_mask(mask), masks.ids_in(mask).tolist())


def save_mask(session: Session, photo: Photo, mask: ImportedMask) -> bool:
    """Say whether it changed anything."""
    labels = [
        Label(photo_id=photo.id, item=item, food=food, confirmed=True)
        for item, food in enumerate(mask.foods, start=1)
    ]
    set_labels(session, photo.id, labels)
    changed = add_truth(session, photo.id, mask.png)
    tally_photo(session, photo.id)
    return changed


def _upright_mask(drawing: Drawing, image: Image, drawn: str | None) -> np.ndarray:
    """Some tools show a photo as it is stored, others as its EXIF orientation says."""
    size, readings = (image.width, image.height), {}
    readings["upright"] = as_drawn = drawing.paint(size)
    if image.orientation != 1:
        stored = drawing.paint(size[::-1]) if image.orientation in QUARTER_TURNS else as_drawn
        readings["unturned"] = np.asarray(upright(Picture.fromarray(stored), image.orientation))
    fitting = {way: mask for way, mask in readings.items() if mask.shape[::-1] == size}
    if not fitting:
        height, width = as_drawn.shape
        raise FoodsegError(
            f"The mask is {width}×{height} pixels, but its photo is {size[0]}×{size[1]}."
        )
    if drawn in fitting:
        return fitting[drawn]
    one, *_, other = *fitting.values(), *fitting.values()
    if np.array_equal(one, other):
        return one
    photo = files.load_photo(image.sha256, files.THUMBNAIL_SIDE)
    lead = alignment(photo, one) - alignment(photo, other)
    if abs(lead) < CLEAR_LEAD:
        raise FoodsegError(
            "Its photo is stored turned, and the mask fits it either way; "
            "import again, saying whether masks were drawn upright or unturned."
        )
    return one if lead > 0 else other
