"""Sort a set of files into photos, their masks and the tables that describe them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import PurePosixPath

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.sources import Source, unzipped
from foodseg.formats.tables import TABLE_SUFFIXES

TABLES = ("classes", "manifest", "weights")
_OTHER_LEGENDS = ("category_id.txt", "labelmap.txt")
_PHOTO_FOLDERS = ("photos", "images", "img_dir", "jpegimages")
_MASK_FOLDERS = ("masks", "ann_dir", "labels", "segmentationclass")
# What annotation tools and public sets ship beside their data.
_EXTRAS = re.compile(
    r"(^|/)(imagesets/.*|segmentationobject/.*|(readme|licen[cs]e)[^/]*"
    r"|(train|val|test)(_recipe1m_id)?\.txt|[^/]*\.cache)$",
    re.IGNORECASE,
)


@dataclass
class StudyFiles:
    """A table describes the files in its own folder and below."""

    photos: list[Source] = field(default_factory=list)
    masks: list[Source] = field(default_factory=list)  # PNG, or YOLO's text
    json_files: list[Source] = field(default_factory=list)
    tables: dict[str, dict[PurePosixPath, Source]] = field(
        default_factory=lambda: {kind: {} for kind in TABLES}
    )
    problems: list[Problem] = field(default_factory=list)

    def table_for(self, file: Source, kind: str) -> Source | None:
        tables = self.tables[kind]
        return next((tables[folder] for folder in file.path.parents if folder in tables), None)


def sort_files(sources: Iterable[Source]) -> StudyFiles:
    """Anything that is no known annotation or table is taken for a photo."""
    files = StudyFiles()
    for given in sources:
        try:
            members = unzipped(given)
        except FoodsegError as error:
            files.problems.append(Problem(str(given.path), str(error)))
            continue
        for source in members:
            _file_away(source, files)
    return files


def _file_away(source: Source, files: StudyFiles) -> None:
    path, kind = source.path, source.path.stem.lower()
    is_legend = path.name.lower() in _OTHER_LEGENDS or path.suffix.lower() in (".yaml", ".yml")
    kind = "classes" if is_legend else kind
    if is_legend or (kind in TABLES and path.suffix.lower() in TABLE_SUFFIXES):
        first = files.tables[kind].setdefault(path.parent, source)
        if first.path != path:
            raise FoodsegError(f"There is both {first.path} and {path.name}; keep only one.")
    elif path.suffix.lower() == ".json":
        files.json_files.append(source)
    elif path.suffix.lower() in ("", ".txt", ".md", ".png", ".cache") and _EXTRAS.search(str(path)):
        return
    elif _is_mask(path):
        files.masks.append(source)
    else:
        files.photos.append(source)


def _is_mask(path: PurePosixPath) -> bool:
    """A JPEG under `labels` is a photo of a packet; one right in `masks` deserves a message."""
    fits = path.suffix.lower() in (".png", ".txt") and _layout_folder(path)[1] in _MASK_FOLDERS
    return fits or path.parent.name.lower() == "masks"


def _layout_folder(path: PurePosixPath) -> tuple[int, str | None]:
    """The place and name of the innermost folder of photos or of masks."""
    for index, folder in reversed(list(enumerate(path.parent.parts))):
        if folder.lower() in (*_PHOTO_FOLDERS, *_MASK_FOLDERS):
            return index, folder.lower()
    return -1, None


def pairing_key(path: PurePosixPath) -> str:
    """Equal for a photo and its mask."""
    index, _ = _layout_folder(path)
    parts = [part for at, part in enumerate(path.with_suffix("").parts) if at != index]
    return names.key("/".join(parts))


def unique_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """A file name that is safe everywhere and whose `stem_key` is free, since masks use it."""
    safe = "".join("_" if c in '<>:"/\\|?*' or not c.isprintable() else c for c in name)
    path = PurePosixPath(safe)
    base = path.stem.encode()[:200].decode(errors="ignore")
    stems = chain([base], (f"{base}-{copy}" for copy in count(2)))
    candidates = (stem + path.suffix[:10] for stem in stems)
    return next(candidate for candidate in candidates if not is_taken(stem_key(candidate)))


def stem_key(name: str) -> str:
    return names.key(PurePosixPath(name).stem)


def mask_path(photo_name: str) -> str:
    return f"masks/{PurePosixPath(photo_name).stem}.png"
