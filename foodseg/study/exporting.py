"""Write a study's outlines to a folder."""

import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.annotations.coco import CocoWriter
from foodseg.formats.annotations.labelme import labelme_bytes
from foodseg.formats.food_lists import ListedFood
from foodseg.formats.masks import decode_mask, encode_mask, ids_in, renumber
from foodseg.formats.output_folders import OutputFolder
from foodseg.formats.study_folders import mask_path
from foodseg.locations import data_folder
from foodseg.progress import Progress, silent, tracked
from foodseg.store import files
from foodseg.store.database import reading
from foodseg.store.foods import foods_of
from foodseg.store.photos import PhotoFile, count_photos, photo_files
from foodseg.store.runs import shown_prediction
from foodseg.store.schema.experiment import Photo
from foodseg.store.truths import HAS_TRUTH, IS_USABLE, TRUTH_IS_REVIEWED, true_mask
from foodseg.study.access.rights import (
    INVESTIGATOR,
    allow_export,
    study_for,
)
from foodseg.study.class_tables import ClassTable
from foodseg.study.setups import current_setup, mark_for
from foodseg.vision.engines import DEFAULT_ENGINE

FORMATS = {
    "masks": "PNG masks",
    "palette-masks": "PNG masks with a palette",
    "coco": "COCO, run lengths",
    "coco-polygons": "COCO, polygons",
    "labelme": "LabelMe",
}
_REVIEWED = "reviewed", HAS_TRUTH & TRUTH_IS_REVIEWED
_PREDICTED = "predicted", Photo.run_id.is_not(None) & IS_USABLE
_IMPORTED = "imported", HAS_TRUTH
# For each photo, the first of these that it has.
SOURCES: dict[str, list[tuple[str, ColumnElement[bool]]]] = {
    "results": [_REVIEWED, _PREDICTED, _IMPORTED],
    "truth": [_REVIEWED, _IMPORTED],
    "predictions": [_PREDICTED],
}


@dataclass(frozen=True)
class ExportReport:
    kinds: dict[str, int]  # photos whose outlines were reviewed, predicted or imported
    left_out: int

    @property
    def photos(self) -> int:
        return sum(self.kinds.values())

    def __str__(self) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.kinds.items())
        rest = f"; {self.left_out:,} are unusable or have no such outlines" if self.left_out else ""
        return f"Wrote outlines of {names.counted(self.photos, 'photo')} ({kinds}){rest}."


def export(
    study: str,
    out: str | Path,
    format: str = "masks",
    source: str = "results",
    progress: Progress = silent,
) -> ExportReport:
    """Write each photo's outlines. COCO and LabelMe come with the photos, without tags."""
    if format == "report":
        raise FoodsegError("A report is written by write_report(evaluate(study), out).")
    if format in ("items", "totals"):
        raise FoodsegError("Items and totals are written by export_intake(study, out, format).")
    for what, given, known in (("format", format, FORMATS), ("source", source, SOURCES)):
        if given not in known:
            raise FoodsegError(f"There is no {what} “{given}”; choose from {', '.join(known)}.")
    allow_export(study, f"outlines as {format}")
    with reading() as session:  # one view, even while an analysis goes on
        study_id = study_for(session, study, INVESTIGATOR).id
        kinds: dict[PhotoFile, str] = {}
        for kind, condition in SOURCES[source]:
            kinds = dict.fromkeys(photo_files(session, study_id, condition), kind) | kinds
        if not kinds:
            raise FoodsegError(
                f"No photo in “{study}” has {source} yet; analyse or review it first."
            )
        known_foods = {
            f.number: ListedFood(f.name, number=f.class_id) for f in foods_of(session, study_id)
        }
        classes = ClassTable(current_setup(session, study_id, DEFAULT_ENGINE).foods, known_foods)
        writer = _Writer(format, classes, out, list(kinds))
        for photo in tracked(sorted(kinds), "Writing outlines", progress):
            writer.add(photo, *_items(session, photo, kinds[photo]))
        writer.finish()
        return ExportReport(Counter(kinds.values()), count_photos(session, study_id) - len(kinds))


def export_zip(study: str, format: str, source: str) -> bytes:
    with tempfile.TemporaryDirectory(dir=data_folder()) as place:
        export(study, Path(place, "out"), format, source)
        return Path(shutil.make_archive(f"{place}/out", "zip", f"{place}/out")).read_bytes()


def _items(session: Session, photo: PhotoFile, kind: str) -> tuple[np.ndarray, dict[int, int]]:
    """A map of items at the photo's size, and each item's food. A true mask has one item a food."""
    if kind == "predicted" and (prediction := shown_prediction(session, photo.id)):
        return decode_mask(prediction.maps.item_map), {i.position: i.food for i in prediction.items}
    mask = decode_mask(true_mask(session, photo.id) or b"")
    return mask, {food: food for food in ids_in(mask).tolist()}


class _Writer:
    def __init__(
        self, format: str, classes: ClassTable, out: str | Path, photos: list[PhotoFile]
    ) -> None:
        self._format, self._classes = format, classes
        self._used: set[int] = set()
        self._coco = CocoWriter("polygons" in format) if "coco" in format else None
        self._table = "annotations.json" if self._coco else "classes.csv"
        paths = [path for photo in photos for path in self._paths(photo)]
        self._folder = OutputFolder(out, [self._table, *paths])

    def add(self, photo: PhotoFile, item_map: np.ndarray, foods: dict[int, int]) -> None:
        self._used.update(foods.values())
        first, *rest = self._paths(photo)
        ids = {item: self._classes.ids[food] for item, food in foods.items()}
        if self._format.endswith("masks"):
            palette = {
                self._classes.ids[food]: mark_for(food, "").colour for food in foods.values()
            }
            mask = renumber(item_map, ids)
            self._folder.write(
                first, encode_mask(mask, palette if "palette" in self._format else None)
            )
            return
        self._folder.write(first, files.photo_bytes(photo.sha256))
        name = PurePosixPath(first).name
        if self._coco:
            self._coco.add(name, item_map, ids)
        else:
            named = ((self._classes.names[food], item_map == item) for item, food in foods.items())
            self._folder.write(rest[0], labelme_bytes(name, (photo.width, photo.height), named))

    def finish(self) -> None:
        self._folder.write(
            self._table,
            self._coco.to_bytes(self._classes.by_id(self._used))
            if self._coco
            else self._classes.to_csv(self._used),
        )

    def _paths(self, photo: PhotoFile) -> list[str]:
        if self._format.endswith("masks"):
            return [mask_path(photo.name)]
        stem = f"photos/{PurePosixPath(photo.name).stem}"
        return [f"{stem}.jpg"] if "coco" in self._format else [f"{stem}.jpg", f"{stem}.json"]
