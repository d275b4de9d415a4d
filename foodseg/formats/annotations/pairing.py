"""Read every annotation among a set of files, and find the photo that each belongs to."""

import io
import json
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.annotations.coco import read_coco
from foodseg.formats.annotations.drawing import Drawing, Size
from foodseg.formats.annotations.labelme import embedded_photo, read_labelme
from foodseg.formats.annotations.legends import Legend, read_legend
from foodseg.formats.annotations.yolo import paint_yolo
from foodseg.formats.food_lists import ListedFood
from foodseg.formats.sources import Source
from foodseg.formats.study_folders import StudyFiles, pairing_key, stem_key


@dataclass
class Annotations:
    foods: list[ListedFood] = field(default_factory=list)
    by_photo: dict[PurePosixPath, Drawing] = field(default_factory=dict)
    # No given photo has their name, so they may be for one that the study already has.
    without_photo: list[Drawing] = field(default_factory=list)
    embedded_photos: list[Source] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_annotations(given: StudyFiles) -> Annotations:
    """A bad legend raises; a bad annotation is a problem, and the rest are read."""
    return _Reader(given).found


class _Reader:
    def __init__(self, given: StudyFiles) -> None:
        self._by_stem, self._by_key = defaultdict(list), defaultdict(list)
        for photo in given.photos:
            self._by_stem[stem_key(photo.path.name)].append(photo.path)
            self._by_key[pairing_key(photo.path)].append(photo.path)
        legends = {table: read_legend(table) for table in given.tables["classes"].values()}
        self.found = Annotations([food for legend in legends.values() for food in legend.foods])
        for source in given.masks:
            table = given.table_for(source, "classes")
            if table is None:
                self._problem(
                    source.path, "There is no classes.csv to say which food each id stands for."
                )
            else:
                self._pair(
                    _mask_drawing(source, legends[table]), self._by_key[pairing_key(source.path)]
                )
        for source in given.json_files:
            try:
                self._read_json(source)
            except FoodsegError as error:
                self._problem(source.path, str(error))

    def _read_json(self, source: Source) -> None:
        content = _load(source)
        if "shapes" in content:
            drawings = [read_labelme(content, source.path)]
            path = source.path.with_name(drawings[0].photo.name if drawings[0].photo else "")
            if content.get("imageData") and not self._named_photos(drawings[0]):
                self.found.embedded_photos.append(Source(path, partial(_open_embedded, source)))
                self._by_stem[stem_key(path.name)].append(path)
        elif "images" in content:
            drawings = read_coco(content, source.path)
        else:
            raise FoodsegError("It is neither COCO nor LabelMe.")
        self.found.foods += [f for d in drawings[:1] for f in d.classes.values() if f]
        for drawing in drawings:
            self._pair(drawing, self._named_photos(drawing))

    def _named_photos(self, drawing: Drawing) -> list[PurePosixPath]:
        """The photo at the path that the file gives or, failing that, the nearest namesake."""
        assert drawing.photo
        stated = PurePosixPath(posixpath.normpath(drawing.file.parent / drawing.photo))
        namesakes = (
            self._by_stem[stem_key(stated.name)] or self._by_stem[stem_key(drawing.file.name)]
        )

        def closeness(photo: PurePosixPath) -> tuple[int, ...]:
            ends = [path.parts[::-1] for path in (photo, drawing.photo or stated)]
            return photo == stated, _shared(*ends), _shared(photo.parts, drawing.file.parts)

        best = max(map(closeness, namesakes), default=None)
        return [photo for photo in namesakes if closeness(photo) == best]

    def _pair(self, drawing: Drawing, photos: list[PurePosixPath]) -> None:
        name = photo_name(drawing)
        if len(photos) > 1:
            self._problem(drawing.file, f"{name} could be any of {names.some_of(photos)}.")
        elif photos:
            first = self.found.by_photo.setdefault(photos[0], drawing)
            if first is not drawing:
                self._problem(drawing.file, f"{first.file} already outlines {photos[0].name}.")
        elif self._by_stem[stem_key(name)]:
            self._problem(drawing.file, "There is no photo of that name beside its masks folder.")
        else:
            self.found.without_photo.append(drawing)

    def _problem(self, file: PurePosixPath, reason: str) -> None:
        self.found.problems.append(Problem(str(file), reason))


def photo_name(drawing: Drawing) -> str:
    return (drawing.photo or drawing.file).name


def _mask_drawing(source: Source, legend: Legend) -> Drawing:
    if source.path.suffix.lower() == ".txt":
        return Drawing(source.path, legend.yolo_classes, partial(paint_yolo, source))

    def paint(_: Size) -> np.ndarray:
        return legend.read_mask(source.read())

    return Drawing(source.path, legend.mask_classes, paint)


def _load(source: Source) -> dict[str, Any]:
    try:
        content = json.loads(source.read())
    except (ValueError, RecursionError) as error:
        raise FoodsegError(f"It is not valid JSON: {error}.") from None
    return content if isinstance(content, dict) else {}


def _open_embedded(source: Source) -> io.BytesIO:
    return io.BytesIO(embedded_photo(_load(source)))


def _shared(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    return len(posixpath.commonprefix([one, other]))
