"""Keep each result's tally against its photo's truth."""

import math

from sqlalchemy.orm import Session

from foodseg.formats.masks import decode_mask, ids_in, renumber
from foodseg.metrics.items import Claim
from foodseg.metrics.tally import tally
from foodseg.progress import Progress, silent, tracked
from foodseg.store import tallies
from foodseg.store.database import reading, writing
from foodseg.store.photos import count_photos
from foodseg.store.schema.experiment import Photo
from foodseg.store.truths import true_mask
from foodseg.study.review_states import current_sheet, full_size_foods


def tally_photo(session: Session, photo_id: int) -> None:
    """Add whatever tallies it lacks. Call it after any new truth, prediction or second review."""
    mask = true_mask(session, photo_id)
    if mask is None:
        return
    photo = session.get_one(Photo, photo_id)
    predictions = tallies.untallied_predictions(session, photo_id)
    second = count_photos(
        session, photo.study_id, Photo.id == photo_id, tallies.SECOND_IS_UNTALLIED
    )
    if not predictions and not second:
        return
    truth = decode_mask(mask)
    for prediction in predictions:
        claims = [
            Claim(item.food, item.confidence, [int(food) for food, _ in item.candidates])
            for item in prediction.items
        ]
        item_map, sureness = map(
            decode_mask, (prediction.maps.item_map, prediction.maps.confidence_map)
        )
        tallies.add_tally(
            session, photo_id, prediction.id, tally(truth, item_map, claims, sureness)
        )
    if second:
        drawn = full_size_foods(session, photo, current_sheet(session, photo, second=True))
        foods = ids_in(drawn).tolist()
        item_map = renumber(drawn, {food: n for n, food in enumerate(foods, start=1)})
        claims = [Claim(food, math.nan, [food]) for food in foods]
        tallies.add_tally(session, photo_id, None, tally(truth, item_map, claims))


def tally_study(study_id: int, progress: Progress = silent) -> None:
    """For results that were stored without tallies."""
    with reading() as session:
        waiting = tallies.untallied_photos(session, study_id)
    for photo_id in tracked(waiting, "Scoring photos", progress) if waiting else ():
        with writing() as session:
            tally_photo(session, photo_id)
