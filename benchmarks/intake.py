"""Portions, leftovers and the marker: `python -m benchmarks.intake DATA [HOME]`.

HOME is a data folder that already holds their analyses; the slow parts are then skipped.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

import foodseg
from benchmarks import datasets
from benchmarks.measuring import scratch
from benchmarks.reporting import report, report_machine
from foodseg.nutrition.portion_model import learn_portions
from foodseg.progress import silent
from foodseg.store.amounts import photo_bases
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Photo
from foodseg.study.access.rights import VIEWER, study_for
from foodseg.study.accuracy.exhibits.portions import WeighedCheck
from foodseg.study.intake.estimating import Estimator
from foodseg.study.intake.matching import search_tables
from foodseg.study.intake.meals import eaten_now
from foodseg.study.intake.portion_training import weighed_plates
from foodseg.study.review_states import current_sheet
from foodseg.vision.marker import find_marker
from foodseg.vision.regions import enlarge


def report_weighed(study: str) -> None:
    foodseg.train(study)
    check = WeighedCheck.of(study)
    assert check
    report("weighed", errors=check.summary().table.to_dict("records"))
    plates, checks, _, _ = weighed_plates(study, silent)
    held = []
    for fold in range(5):  # the range itself is learned without the plates that test it
        model, _ = learn_portions([each for n, each in enumerate(plates) if n % 5 != fold])
        for plate in plates[fold::5]:
            low, high = model.estimate(plate.sightings)[0].sum() * model.limits
            held.append(low <= plate.grams <= high)
    untrained = [0.5 <= each["weighed"][0] / each["untrained"][0] <= 2 for each in checks]
    report("the range holds", learned=np.mean(held), untrained=np.mean(untrained))


def report_leftovers(study: str, folder: Path) -> None:
    """Each true food before eating, against the share of its true area that an after photo has."""
    name_of = {food.number: food.phrase for food in datasets.foods_of(folder)}
    errors = []
    with reading() as session:
        row = study_for(session, study, VIEWER)
        estimator, stems = Estimator.of(session, row), _stems(session)
        for photos in photo_bases(session, row.id).values():
            (before,) = [photo for photo in photos if photo.phase == "before"]
            truth = datasets.true_mask(folder, stems[before.id])
            found = _item_map(session, before.id, truth.shape)
            for after in set(photos) - {before}:
                left = datasets.true_mask(folder, stems[after.id])
                servings = eaten_now(session, [before, after], estimator).servings
                share_left = {each.item: 1 - (each.share_eaten or 0) for each in servings}
                for food in name_of.keys() & set(np.unique(truth).tolist()):
                    true = min((left == food).mean() / (truth == food).mean(), 1)
                    covering = np.bincount(found[truth == food], minlength=2)[1:]
                    # A food that was not found is taken as all eaten.
                    ours = share_left[int(covering.argmax()) + 1] if covering.any() else 0
                    errors.append(100 * (ours - true))
    report(
        "share left",
        items=len(errors),
        mean_gap=np.abs(errors).mean().round(1),
        bias=np.mean(errors).round(1),
        median_gap=np.median(np.abs(errors)).round(1),
    )


def _stems(session: Session) -> dict[int, str]:
    return {row.id: Path(row.name).stem for row in session.execute(select(Photo.id, Photo.name))}


def _item_map(session: Session, photo_id: int, shape: tuple[int, ...]) -> np.ndarray:
    sheet = current_sheet(session, session.get_one(Photo, photo_id))
    return enlarge(sheet.item_map, (shape[1], shape[0]))


def report_search(study: str) -> None:
    times = []
    for typed in ("milk", "chiken breast", "rice with beans and tomato sauce", "ap", "yoghurt"):
        started = time.perf_counter()
        search_tables(study, typed)
        times.append(round(1000 * (time.perf_counter() - started)))
    report("search", first_ms=times[0], later_ms=times[1:])


def main(data: Path, home: str | None) -> None:
    report_machine()
    with scratch() as out:
        os.environ["FOODSEG_HOME"] = home or os.environ["FOODSEG_HOME"]
        foodseg.import_nutrients(data / "usda")
        foodseg.import_folder("weighed", data / "weighed")
        foodseg.change_settings("weighed", mm_per_pixel=0.772)
        report_weighed("weighed")
        shutil.copytree(data / "canteen", out / "canteen", ignore=shutil.ignore_patterns("masks"))
        foodseg.import_folder("leftovers", out / "canteen")
        foodseg.analyze("leftovers")
        report_leftovers("leftovers", data / "canteen")
        report_search("weighed")
        if not home:
            report_markers(data)


def report_markers(data: Path) -> None:
    photos = sorted(data.rglob("*.jpg"))
    found = [file.name for file in photos if find_marker(datasets.read_photo(file))]
    report("markers in photos that have none", photos=len(photos), found=found)


if __name__ == "__main__":
    main(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))
