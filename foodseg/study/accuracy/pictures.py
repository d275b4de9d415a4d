"""A scored photo's truth beside what was found in it."""

from dataclasses import dataclass

from PIL import Image

from foodseg.errors import FoodsegError
from foodseg.formats.masks import decode_mask
from foodseg.formats.overlays import draw_items
from foodseg.formats.photos import encode_jpeg
from foodseg.store import files
from foodseg.store.database import reading
from foodseg.store.photos import get_photo
from foodseg.store.schema.experiment import Prediction
from foodseg.store.tallies import TruePhoto
from foodseg.store.truths import true_mask
from foodseg.study.access.rights import (
    VIEWER,
    study_for,
)
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.blinding import check_not_blinded
from foodseg.study.photo_views import draw_truth
from foodseg.study.setups import mark_for

_SIDE = 640


@dataclass(frozen=True)
class Pair:
    truth: bytes  # JPEGs without tags
    found: bytes


def truth_beside_prediction(evaluation: Evaluation, photo: TruePhoto) -> Pair:
    with reading() as session:
        stored = get_photo(session, study_for(session, evaluation.study, VIEWER).id, photo.id)
        check_not_blinded(session, stored, second=False)
        prediction, mask = (
            session.get(Prediction, photo.prediction_id),
            true_mask(session, photo.id),
        )
        if not prediction or not mask:
            raise FoodsegError("This result is gone; reload the page.")
        item_map = decode_mask(prediction.maps.small_item_map)
        marks = [mark_for(item.food, evaluation.name_of(item.food)) for item in prediction.items]
    pixels = files.load_photo(stored.sha256, _SIDE)
    name_of = {number: food.name for number, food in evaluation.known_foods.items()}
    pictures = draw_truth(pixels, mask, name_of), draw_items(pixels, item_map, marks)
    return Pair(*(encode_jpeg(Image.fromarray(picture)) for picture in pictures))
