"""What an import will read, worked out before anything is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.annotations.pairing import read_annotations
from foodseg.formats.food_lists import is_background
from foodseg.formats.manifests import PhotoDetails
from foodseg.formats.sources import Source
from foodseg.formats.study_folders import sort_files
from foodseg.study.descriptions import Descriptions

MASKS_DRAWN = "upright", "unturned"


@dataclass(frozen=True)
class ImportOptions:
    """None leaves it to the files themselves."""

    defaults: PhotoDetails = field(default_factory=PhotoDetails)  # where no manifest says otherwise
    food_folders: bool | None = None
    day_first: bool | None = None
    masks_drawn: str | None = None  # on photos that carry an EXIF orientation


@dataclass(frozen=True)
class Preview:
    summary: str
    rows: list[dict[str, str]]  # one a photo, as it is understood
    problems: list[Problem]
    notes: list[str]

    @property
    def columns(self) -> list[str]:
        """Those that any row fills."""
        return [name for name in (self.rows or [{}])[0] if any(row[name] for row in self.rows)]


class Plan:
    """A bad table raises. No photo or mask is opened."""

    def __init__(self, sources: Iterable[Source], options: ImportOptions) -> None:
        if options.masks_drawn not in (*MASKS_DRAWN, None):
            raise FoodsegError(f"Masks are drawn either {' or '.join(MASKS_DRAWN)}.")
        given = sort_files(sources)
        tables = given.tables["classes"], given.tables["weights"]
        if not any((given.photos, given.masks, given.json_files, *tables, given.problems)):
            raise FoodsegError("There are no photos to import there.")
        self.options, self.annotations = options, read_annotations(given)
        given.photos += self.annotations.embedded_photos
        self.photos, self.problems = given.photos, given.problems + self.annotations.problems
        self.described = Descriptions(
            given, options.defaults.checked(), options.food_folders, options.day_first
        )

    def preview(self) -> Preview:
        rows = sorted(map(self._row, self.photos), key=lambda row: names.natural_key(row["Photo"]))
        counts = {
            "photo": len(rows),
            "participant": len({names.key(row["Participant"]) for row in rows} - {""}),
            "mask": len(self.annotations.by_photo) + len(self.annotations.without_photo),
            "listed food": len(
                {names.key(f.name) for f in self.annotations.foods if not is_background(f)}
            ),
        }
        found = [names.counted(count, noun) for noun, count in counts.items() if count]
        summary = f"Found {', '.join(found) or 'no photo'}."
        return Preview(summary, rows, self.problems, self.described.notes())

    def _row(self, photo: Source) -> dict[str, str]:
        details, foods = self.described.of(photo)
        taken, weighed = details.taken, self.described.weights_of(photo)
        grams = [each.grams for each in weighed if each.grams is not None]
        drawing = self.annotations.by_photo.get(photo.path)
        return {
            "Photo": photo.path.name,
            "Participant": details.participant or "",
            "Day": (taken and names.day_in_words(taken.day)) or "",
            "Time": f"{taken.clock:%H:%M}" if taken and taken.clock else "",
            "Meal": details.meal or "",
            "Taken": f"{details.phase} eating" if details.phase else "",
            "Foods": "; ".join(foods),
            "Weighed": f"{sum(grams):,g} g"
            if len(grams) == len(weighed) > 0
            else "in part" * bool(weighed),
            "Outlines": drawing.file.name if drawing else "",
        }
