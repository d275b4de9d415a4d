"""A large scored study, written straight into the database, with invented results."""

from datetime import date, timedelta
from typing import Any

import cv2
import numpy as np
from PIL import Image as Picture
from sqlalchemy import insert

from foodseg.formats.masks import encode_mask
from foodseg.metrics.items import Claim
from foodseg.metrics.tally import tally
from foodseg.nutrition.builtin import builtin_foods
from foodseg.store import files
from foodseg.store.database import writing
from foodseg.store.schema import accuracy, experiment, image
from foodseg.study import food_lists, studies
from foodseg.study.analysis import start_run

_SHA256 = "0" * 64
_SIZE = 90, 120
_PLACES = (30, 22), (88, 22), (30, 66), (88, 66), (60, 45)


def invent_study(name: str, photos: int, foods: int, photos_each: int = 10) -> None:
    """In an empty data folder. Each photo has five foods; about one in five is misnamed."""
    studies.create_study(name)
    food_lists.add_names(name, [food.name for food in builtin_foods()[::2][:foods]])
    run = start_run(name, "fusion")[0]
    files.save_photo(_SHA256, Picture.new("RGB", _SIZE[::-1], "tan"))
    rng, ours = np.random.default_rng(0), {"study_id": run.study_id}
    rows: dict[Any, list[dict[str, Any]]] = {
        image.Image: [{"sha256": _SHA256, "width": _SIZE[1], "height": _SIZE[0], "orientation": 1}],
        experiment.Participant: [
            {"id": n, "code": f"P{n}", "key": f"p{n}", **ours}
            for n in range(1, photos // photos_each + 2)
        ],
    }
    for n in range(1, photos + 1):
        for table, row in _rows(n, rng, foods, run, n // photos_each + 1):
            rows.setdefault(table, []).append(row)
    with writing() as session:
        for table, values in rows.items():
            session.execute(insert(table), values)


def _rows(
    n: int, rng: np.random.Generator, foods: int, run: experiment.Run, participant: int
) -> list[tuple[Any, dict[str, Any]]]:
    truth, item_map = np.zeros((2, *_SIZE), np.uint8)
    claims = []
    for position, food in enumerate(rng.choice(foods, len(_PLACES), replace=False).tolist(), 1):
        x, y = _PLACES[position - 1]
        cv2.circle(truth, (x, y), 17, food + 2, -1)
        cv2.circle(item_map, (x + int(rng.integers(-4, 5)), y), 17, position, -1)
        confidence = float(rng.beta(4, 1))
        slip = 0 if rng.random() < confidence else int(rng.geometric(0.25))
        said = (food + slip) % foods + 2
        claims.append(Claim(said, confidence, [said, food + 2]))
    sureness = np.array([99, *(100 * claim.confidence for claim in claims)], np.uint8)[item_map]
    png, ours = encode_mask(item_map), {"study_id": run.study_id}
    meal = {"day": date(2026, 1, 1) + timedelta(n % 300), "name": ("lunch", "dinner")[n % 2]}
    photo = dict.fromkeys(("name", "original_name", "stem_key"), f"{n}.jpg")
    photo["phase"] = "after" if n % 3 else "before"
    maps = {"small_item_map": png, "item_map": png, "confidence_map": encode_mask(sureness)}
    counted = tally(truth, item_map, claims, sureness)._asdict()
    items = [
        {"position": k, "food": c.food, "pixels": 900, "confidence": c.confidence, "candidates": []}
        for k, c in enumerate(claims, start=1)
    ]
    return [
        (experiment.Meal, {"id": n, "participant_id": participant, **meal, **ours}),
        (
            experiment.Photo,
            {"id": n, "meal_id": n, "sha256": _SHA256, "run_id": run.id} | photo | ours,
        ),
        (experiment.Truth, {"photo_id": n, "mask": encode_mask(truth)}),
        (experiment.Prediction, {"id": n, "photo_id": n, "run_id": run.id}),
        (experiment.PredictionMaps, {"prediction_id": n, **maps}),
        (accuracy.StoredTally, {"photo_id": n, "prediction_id": n, **counted}),
        *((experiment.Item, {"prediction_id": n, **item}) for item in items),
    ]
