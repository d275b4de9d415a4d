"""Analyse photo files straight into a folder, storing nothing."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from PIL import Image

from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import read_food_list
from foodseg.formats.masks import encode_mask, renumber
from foodseg.formats.output_folders import OutputFolder
from foodseg.formats.overlays import draw_items
from foodseg.formats.photos import encode_jpeg
from foodseg.formats.sources import Source, from_disk
from foodseg.formats.study_folders import mask_path, sort_files, stem_key, unique_name
from foodseg.formats.tables import csv_bytes
from foodseg.nutrition.builtin import builtin_foods
from foodseg.progress import Progress, silent
from foodseg.store.database import reading
from foodseg.study.access.rights import (
    INVESTIGATOR,
    study_for,
)
from foodseg.study.class_tables import ClassTable
from foodseg.study.intake.estimating import Estimator
from foodseg.study.intake.unstored import estimator_for, portions_of
from foodseg.study.predicting import Picture, Report, Result, predict_batches
from foodseg.study.setups import Setup, current_setup, mark_for, setup_without_study
from foodseg.vision.engines import DEFAULT_ENGINE


@dataclass(frozen=True)
class _Named:
    source: Source
    name: str  # unique among the photos

    @property
    def overlay_path(self) -> str:
        return f"overlays/{PurePosixPath(self.name).stem}.jpg"


def segment(
    photos: str | Path | Iterable[str | Path],
    out: str | Path,
    foods: str | Path | None = None,
    study: str | None = None,
    engine: str = DEFAULT_ENGINE,
    mm_per_pixel: float | None = None,
    progress: Progress = silent,
) -> Report:
    """Write `masks/`, `overlays/`, `classes.csv` and `items.csv` to `out`.

    Args:
        photos: photos, folders or zips.
        foods: a table with a `name` column. Without it or `study`, the built-in list is used.
        study: use this study's foods and model.
        mm_per_pixel: the photos' scale, which adds each item's area and gives better grams.
    """
    if mm_per_pixel is not None and not 0 < mm_per_pixel < math.inf:
        raise FoodsegError("Millimetres per pixel must be a number above 0.")
    setup = _setup(foods, study, engine)
    setup.check_ready()
    estimator = estimator_for(setup, study)
    report = Report()
    named = _find_photos([photos] if isinstance(photos, str | Path) else photos, out, report)
    written = (path for photo in named for path in (mask_path(photo.name), photo.overlay_path))
    folder = OutputFolder(out, ["classes.csv", "items.csv", *written])

    predictor = setup.recipe().predictor(progress)
    classes = ClassTable(setup.foods, {})
    folder.write("classes.csv", classes.to_csv())

    def written_and_listed(result: Result[_Named]) -> list[list[object]]:
        _write_pictures(result, classes, folder)
        return _item_rows(result, classes, estimator, mm_per_pixel)

    rows = []
    try:
        for found, problems in predict_batches(
            predictor,
            named,
            lambda photo: Picture.of(photo.source.read()),
            written_and_listed,
            lambda photo: str(photo.source.path),
            progress,
        ):
            rows += [row for its_rows in found for row in its_rows]
            report.photos += len(found)
            report.problems += problems
    finally:
        header = ["photo", "food", "pixels", "confidence"] + (["area_cm2"] if mm_per_pixel else [])
        header += ["grams", "kcal", "grams_low", "grams_high", "grams_source"]
        folder.write("items.csv", csv_bytes(header, rows))
    return report


def _setup(foods: str | Path | None, study: str | None, engine: str) -> Setup:
    if foods and study:
        raise FoodsegError("Give either a food list or a study, not both.")
    if study is not None:
        with reading() as session:
            return current_setup(session, study_for(session, study, INVESTIGATOR).id, engine)
    if foods is None:
        return setup_without_study(engine, builtin_foods())
    table = Path(foods).expanduser()
    if not table.is_file():
        raise FoodsegError(f"There is no file {table}.")
    setup = setup_without_study(engine, read_food_list(from_disk(table)[0].read(), str(table)))
    if not setup.foods:
        raise FoodsegError(f"{table} lists no foods.")
    return setup


def _find_photos(locations: Iterable[str | Path], out: str | Path, report: Report) -> list[_Named]:
    own = [Path(out).expanduser().resolve() / part for part in ("overlays", "items.csv")]
    sources = {found.path: found for place in locations for found in from_disk(place, skip=own)}
    given = sort_files(sources.values())
    report.problems += given.problems
    if not given.photos:
        raise FoodsegError(
            str(given.problems[0]) if given.problems else "There are no photos there."
        )
    named, taken = [], set[str]()
    for source in given.photos:
        name = unique_name(source.path.name, taken.__contains__)
        taken.add(stem_key(name))
        named.append(_Named(source, name))
        if name != source.path.name:
            report.notes.append(f"{source.path} is called {name} in the results.")
    return named


def _write_pictures(result: Result[_Named], classes: ClassTable, folder: OutputFolder) -> None:
    ids = {position: classes.ids[food] for position, food in enumerate(result.foods, start=1)}
    folder.write(mask_path(result.subject.name), encode_mask(renumber(result.item_map, ids)))
    marks = [mark_for(food, classes.names[food]) for food in result.foods]
    overlay = draw_items(result.picture.pixels, result.prediction.item_map, marks)
    folder.write(result.subject.overlay_path, encode_jpeg(Image.fromarray(overlay)))


def _item_rows(
    result: Result[_Named], classes: ClassTable, estimator: Estimator, mm_per_pixel: float | None
) -> list[list[object]]:
    items, foods = result.prediction.items, result.foods
    portions, rows = portions_of(result, estimator, mm_per_pixel), []
    for index, (food, item, (amount, kcal)) in enumerate(zip(foods, items, portions, strict=True)):
        pixels = result.pixels(index + 1)
        area = [round(pixels * mm_per_pixel**2 / 100, 1)] if mm_per_pixel else []
        figures = [n and round(float(n), 1) for n in (amount.grams, kcal, amount.low, amount.high)]
        found = [result.subject.name, classes.names[food], pixels, round(item.confidence, 3)]
        rows.append([*found, *area, *figures, amount.source])
    return rows
