"""Turn another tool's outlines into a photo's true mask."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats import masks
from foodseg.formats.annotations.drawing import Drawing
from foodseg.store.revisions import set_labels
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.image import Image
from foodseg.store.schema.review import Label
from foodseg.store.truths import add_truth
from foodseg.study.accuracy.tallying import tally_photo


@dataclass(frozen=True)
class ImportedMask:
    png: bytes  # pixel = the study's food number
    foods: list[int]  # ascending


def read_mask(drawing: Drawing, image: Image, numbers: dict[str, int]) -> ImportedMask:
    """`numbers` are the study's, by the key of each food's name."""
    size = image.width, image.height
    try:
        mask = masks.fit_to_photo(drawing.paint(size), size, image.orientation)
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
