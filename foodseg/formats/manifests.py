"""manifest.csv: whose meal each photo shows, and when."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeVar

from foodseg import names
from foodseg.formats.dates import Moment, read_moments
from foodseg.formats.tables import read_table

T = TypeVar("T")
PHASES = ("before", "after")
_COLUMNS = ("photo", "participant", "meal", "phase", "taken_at", "foods")


@dataclass(frozen=True)
class PhotoDetails:
    """What is known about a photo. None is unknown."""

    participant: str | None = None
    meal: str | None = None
    phase: str | None = None
    taken: Moment | None = None

    def over(self, other: "PhotoDetails") -> "PhotoDetails":
        """These details, with the gaps filled from `other`."""
        taken = self.taken or other.taken
        if taken and other.taken and taken == Moment(other.taken.day, None):
            taken = other.taken
        return PhotoDetails(
            self.participant or other.participant,
            self.meal or other.meal,
            self.phase or other.phase,
            taken,
        )

    def same_as(self, other: "PhotoDetails") -> bool:
        return self._keys() == other._keys()

    def fits(self, other: "PhotoDetails") -> bool:
        """Whether nothing that both know differs."""
        return self.over(other).same_as(other.over(self))

    def checked(self) -> "PhotoDetails":
        """Tidy what a person typed. Blank is unknown."""
        participant, meal = (
            names.checked(text, what) if text and text.strip() else None
            for text, what in ((self.participant, "participant"), (self.meal, "meal"))
        )
        return PhotoDetails(participant, meal, self.phase, self.taken)

    def _keys(self) -> tuple[object, ...]:
        return names.key(self.participant or ""), names.key(self.meal or ""), self.phase, self.taken


@dataclass(frozen=True)
class ManifestEntry:
    photo: str
    details: PhotoDetails
    foods: tuple[str, ...] = ()


class Manifest:
    def __init__(self, data: bytes, file: str, day_first: bool | None = None) -> None:
        rows = read_table(data, file, "photo")
        filled = dict.fromkeys(column for row in rows for column in row.cells if row[column])
        self.unread_columns = [column for column in filled if column and column not in _COLUMNS]
        self.entries: dict[str, ManifestEntry] = {}
        for row, taken in zip(rows, read_moments(rows, "taken_at", day_first), strict=True):
            phase = row["phase"].casefold()
            if not row["photo"]:
                raise row.error("The photo's file name is empty.")
            if phase and phase not in PHASES:
                raise row.error(f"The phase is “{row['phase']}”, not “before” or “after”.")
            details = PhotoDetails(
                row.name("participant") or None, row.name("meal") or None, phase or None, taken
            )
            foods = tuple(
                names.checked(f, "food's name") for f in row["foods"].split(";") if f.strip()
            )
            key = path_key(row["photo"])
            if (
                self.entries.setdefault(key, ManifestEntry(row["photo"], details, foods)).details
                != details
            ):
                raise row.error(f"{row['photo']} is listed twice, with different details.")

    def find(self, path: PurePosixPath) -> ManifestEntry | None:
        return find_by_path(self.entries, path)


def find_by_path(entries: Mapping[str, T], path: PurePosixPath) -> T | None:
    """Match the longest end of the path, with or without its extension."""
    for start in range(len(path.parts)):
        tail = PurePosixPath(*path.parts[start:])
        for spelling in (tail, tail.with_suffix("")):
            if entry := entries.get(path_key(str(spelling))):
                return entry
    return None


def path_key(path: str) -> str:
    return names.key(str(PurePosixPath(path.replace("\\", "/"))))
