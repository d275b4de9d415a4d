"""A large study, written straight into the database, with invented results."""

from collections import defaultdict
from datetime import date, time, timedelta
from typing import Any

import cv2
import numpy as np
from PIL import Image as Picture
from sqlalchemy import insert

from foodseg.formats.masks import encode_mask
from foodseg.metrics.items import Claim
from foodseg.metrics.tally import tally
from foodseg.nutrition.builtin import builtin_foods
from foodseg.store import amounts, files
from foodseg.store.database import writing
from foodseg.store.schema import accuracy, experiment, image, intake, review
from foodseg.store.schema.base import utc_now
from foodseg.study import food_lists, studies
from foodseg.study.analysis import start_run
from foodseg.study.intake.meals import photos_stamp
from foodseg.study.intake.servings import Serving

_SHA256 = "0" * 64
_SIZE = 90, 120
_PLACES = (30, 22), (88, 22), (30, 66), (88, 66), (60, 45)
_RESULTS = 500  # different ones, which the photos go round
_MEALS = "breakfast", "lunch", "dinner"
_ACCEPTED = 0.6  # of the meals
Rows = dict[Any, list[dict[str, Any]]]


def invent_study(name: str, photos: int, foods: int = 100, photos_each: int = 100) -> None:
    """In an empty data folder. A meal is two photos, each with five foods and a true mask."""
    studies.create_study(name)
    food_lists.add_names(name, [food.name for food in builtin_foods()[::2][:foods]])
    run = start_run(name, "fusion")[0]
    files.save_photo(_SHA256, Picture.new("RGB", _SIZE[::-1], "tan"))
    rng, ours = np.random.default_rng(0), {"study_id": run.study_id}
    results = [_result(rng, foods) for _ in range(min(photos, _RESULTS))]
    rows: Rows = defaultdict(list)
    rows[image.Image] = [
        {"sha256": _SHA256, "width": _SIZE[1], "height": _SIZE[0], "orientation": 1}
    ]
    for n in range(-(-photos // photos_each)):
        rows[experiment.Participant].append({"id": n + 1, "code": f"P{n}", "key": f"p{n}", **ours})
    for meal in range(photos // 2):
        participant, nth = divmod(meal, photos_each // 2)
        when = {
            "day": date(2026, 1, 1) + timedelta(participant % 300 + nth // 3),
            "name": _MEALS[nth % 3],
        }
        rows[experiment.Meal].append(
            {"id": meal + 1, "participant_id": participant + 1, **when, **ours}
        )
        accepted = meal < _ACCEPTED * photos / 2
        for n, phase in enumerate(("before", "after"), start=2 * meal + 1):
            photo = dict.fromkeys(("name", "original_name", "stem_key"), f"{n}.jpg") | ours
            photo |= {
                "id": n,
                "meal_id": meal + 1,
                "sha256": _SHA256,
                "run_id": run.id,
                "phase": phase,
            }
            stage = {
                "review": "accepted" if accepted else None,
                "reviewed_at": utc_now() if accepted else None,
            }
            rows[experiment.Photo].append(photo | stage | {"clock": time(8 + 5 * (nth % 3))})
            _add_results(rows, n, run.id, results[n % len(results)], accepted)
    with writing() as session:
        for table, values in rows.items():
            session.connection().execute(insert(table), values)
        bases = amounts.photo_bases(session, run.study_id, experiment.Photo.review == "accepted")
        settled = [
            {"meal_id": meal, "photos": photos_stamp(basis), "remarks": [], "servings": servings}
            for meal, basis in bases.items()
            for servings in [_servings(basis[0].id, results[basis[0].id % len(results)])]
        ]
        session.connection().execute(insert(intake.MealAmounts), settled)


def _result(rng: np.random.Generator, foods: int) -> dict[str, Any]:
    """About one food in five is misnamed."""
    truth, item_map = np.zeros((2, *_SIZE), np.uint8)
    claims, true = [], (rng.choice(foods, len(_PLACES), replace=False) + 2).tolist()
    for position, (food, (x, y)) in enumerate(zip(true, _PLACES, strict=True), start=1):
        cv2.circle(truth, (x, y), 17, food, -1)
        cv2.circle(item_map, (x + int(rng.integers(-4, 5)), y), 17, position, -1)
        confidence = float(rng.beta(4, 1))
        slip = 0 if rng.random() < confidence else int(rng.geometric(0.25))
        said = (food - 2 + slip) % foods + 2
        claims.append(Claim(said, confidence, [said, food]))
    sureness = np.array([99, *(100 * claim.confidence for claim in claims)], np.uint8)[item_map]
    png = encode_mask(item_map)
    return {
        "true": true,
        "truth": encode_mask(truth),
        "maps": {"small_item_map": png, "item_map": png, "confidence_map": encode_mask(sureness)},
        "tally": tally(truth, item_map, claims, sureness)._asdict(),
        "items": [
            {"position": k, "food": c.food, "pixels": 900, "confidence": c.confidence}
            | {
                "candidates": [[c.food, c.confidence]],
                "look": rng.normal(size=384).astype("<f2").tobytes(),
            }
            for k, c in enumerate(claims, start=1)
        ],
    }


def _add_results(rows: Rows, n: int, run_id: int, result: dict[str, Any], accepted: bool) -> None:
    lowest = min(item["confidence"] for item in result["items"])
    of_photo, of_prediction = {"photo_id": n}, {"prediction_id": n}
    rows[experiment.Truth].append(
        {"id": n, "mask": result["truth"], "author": "Ann" if accepted else None} | of_photo
    )
    rows[experiment.Prediction].append(
        {"id": n, "run_id": run_id, "lowest_confidence": lowest} | of_photo
    )
    rows[experiment.PredictionMaps].append(result["maps"] | of_prediction)
    rows[accuracy.StoredTally].append(result["tally"] | of_photo | of_prediction)
    rows[experiment.Item] += [item | of_prediction for item in result["items"]]
    foods = dict(enumerate(result["true"] if accepted else sorted(result["true"]), start=1))
    rows[review.Label] += [
        {"item": k, "food": food, "confirmed": True, "prediction_id": n if accepted else None}
        | of_photo
        for k, food in foods.items()
    ]
    if accepted:
        state = {"items": [{"id": k, "food": food} for k, food in foods.items()], "accepted": True}
        edit = {
            "key": f"edit-{n}",
            "author": "Ann",
            "action": "Accepted",
            "seconds": 9,
            "state": state,
        }
        flags = {"second": False, "set_aside": False, "item_map": result["maps"]["item_map"]}
        rows[review.Revision].append(edit | flags | of_photo | of_prediction)


def _servings(photo_id: int, result: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        vars(Serving(photo_id, item, food, 80.0, 40.0, 160.0, "usual portion", 0.9, "typed"))
        for item, food in enumerate(result["true"], start=1)
    ]
