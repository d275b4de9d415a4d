"""A simulated reviewer: `python -m benchmarks.reviewer SET`, where SET has `train` and `test`.

It reviews training photos by copying their true masks, and is measured on the test photos.
"""

import random
import statistics
import sys
import uuid
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import foodseg
from benchmarks.measuring import scratch
from benchmarks.reporting import report, report_machine
from foodseg.formats.food_lists import read_food_list
from foodseg.formats.masks import decode_mask, decode_runs, encode_runs, ids_in, renumber
from foodseg.progress import silent
from foodseg.store.schema.experiment import Photo
from foodseg.study import analysis, desk, food_lists, model_choice, outlining, review_queue
from foodseg.study.review_states import ReviewedItem, ReviewState
from foodseg.study.revising import Edit, save_edit
from foodseg.vision.engines import DEFAULT_ENGINE

STUDY = "s"
REVIEWED = (0, 10, 20, 50, 150)
GOOD_OUTLINE, MOST_CLICKS = 0.85, 20


class Case:
    """A photo, as the desk shows it and as it truly is."""

    def __init__(self, meal: int, true_file: Path, numbers: dict[int, int]) -> None:
        self.photo: dict[str, Any] = desk.open_meal(STUDY, meal, "Sim", "all", "day")["photos"][0]
        self.size = self.photo["width"], self.photo["height"]
        true = renumber(decode_mask(true_file.read_bytes()), numbers)
        self.true = cv2.resize(true, self.size, interpolation=cv2.INTER_NEAREST_EXACT)
        self.item_map = decode_runs(self.photo["runs"], self.size)
        self.said = {item["id"]: item["food"] for item in self.photo["state"]["items"]}

    def review(self) -> None:
        """Each true food takes over the item that covers most of it, if that item fits."""
        ids = {}
        for n, food in enumerate(ids_in(self.true).tolist()):
            covering = np.bincount(self.item_map[self.true == food])[1:]
            item = int(covering.argmax()) + 1 if covering.any() else 0
            fits = item and (self.true[self.item_map == item] == food).mean() > 0.5
            ids[food] = item if fits else self.photo["firstFreeId"] + n
        items = [ReviewedItem(id=item, food=food) for food, item in ids.items()]
        edit = Edit(
            key=uuid.uuid4().hex,
            sha256=self.photo["sha256"],
            start=self.photo["start"],
            author="Sim",
            action="Accepted",
            state=ReviewState(items=items, accepted=True),
            runs=encode_runs(renumber(self.true, ids)),
        )
        save_edit(STUDY, self.photo["id"], edit)

    def overlaps(self) -> list[float]:
        """Each true food's IoU with what bears its name, then 0 for each item of no food at all."""
        named = renumber(self.item_map, self.said)
        spurious = [
            0.0 for item in self.said if (self.true[self.item_map == item] == 0).mean() > 0.5
        ]
        return [iou(named == food, self.true == food) for food in ids_in(self.true)] + spurious

    def clicks_needed(self, food: int) -> int | None:
        """From nothing, each click in the middle of the largest error."""
        wanted, outline = self.true == food, np.zeros_like(self.true, bool)
        prompt = outlining.Prompt()
        while len(prompt.clicks) < MOST_CLICKS:
            depths = [
                cv2.distanceTransform(np.pad(error, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
                for error in (outline & ~wanted, wanted & ~outline)
            ]
            missed = bool(depths[1].max() >= depths[0].max())
            x, y = cv2.minMaxLoc(depths[missed])[3]
            prompt.clicks.append(((x + 0.5) / self.size[0], (y + 0.5) / self.size[1], missed))
            outline = decode_runs(outlining.outline(STUDY, self.photo["id"], prompt), self.size) > 0
            if iou(outline, wanted) >= GOOD_OUTLINE:
                return len(prompt.clicks)
        return None


def iou(one: np.ndarray, other: np.ndarray) -> float:
    return float((one & other).sum() / (one | other).sum())


def main(data: Path) -> None:
    classes = (data / "train" / "classes.csv").read_bytes()
    for part in ("train", "test"):
        foodseg.import_folder(STUDY, data / part / "photos")
    food_lists.add_from_table(STUDY, classes, "classes.csv")
    ours = {food.name: food.number for food in food_lists.listed_foods(STUDY)}
    numbers = {f.number: ours[f.name] for f in read_food_list(classes, "classes.csv") if f.number}
    meals = {Path(m.first_photo).stem: m for m in review_queue.queued_meals(STUDY)}
    train, test = (sorted((data / part / "masks").iterdir()) for part in ("train", "test"))
    random.Random(0).shuffle(train)

    def cases(files: list[Path]) -> list[Case]:
        return [Case(meals[file.stem].id, file, numbers) for file in files]

    def analyse(files: list[Path]) -> None:
        chosen = Photo.id.in_([min(meals[file.stem].photos) for file in files])
        analysis.analyze_where(*analysis.start_run(STUDY, DEFAULT_ENGINE)[:2], silent, chosen)

    def measure(work: str) -> None:
        overlaps = np.concatenate([case.overlaps() for case in cases(test)])
        shares = {
            f"below_{limit}": round(100 * (overlaps < limit).mean())
            for limit in (0.5, GOOD_OUTLINE)
        }
        report(work, items=len(overlaps), **shares)

    for before, count in zip((0, *REVIEWED), REVIEWED, strict=False):
        model_choice.use(STUDY, None)
        analyse(test + train[:count])
        for case in cases(train[before:count]):
            case.review()
        measure(f"{count} reviewed, not trained")
        if count:
            foodseg.train(STUDY)
            analyse(test)
            measure(f"{count} reviewed, trained")

    clicks = [case.clicks_needed(food) for case in cases(test) for food in ids_in(case.true)]
    counts = [count or MOST_CLICKS for count in clicks]
    within = {
        f"within_{n}": round(100 * sum(c is not None and c <= n for c in clicks) / len(clicks))
        for n in (1, 3, MOST_CLICKS)
    }
    report(
        "clicks",
        items=len(clicks),
        median=statistics.median(counts),
        mean=round(statistics.mean(counts), 1),
        **within,
    )


if __name__ == "__main__":
    report_machine()
    with scratch():
        main(Path(sys.argv[1]))
