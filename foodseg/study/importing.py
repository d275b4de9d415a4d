"""Bring photos, masks and their tables into a study."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats import masks
from foodseg.formats.dates import Moment
from foodseg.formats.food_lists import mask_classes, read_food_list
from foodseg.formats.manifests import Manifest, ManifestEntry, PhotoDetails
from foodseg.formats.photos import decode_photo
from foodseg.formats.sources import Source, from_disk, from_uploads
from foodseg.formats.study_folders import StudyFiles, sort_files, stem_key, unique_name
from foodseg.progress import Progress, silent
from foodseg.store import files, photos
from foodseg.store.database import reading, writing
from foodseg.store.foods import add_foods
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.image import Image
from foodseg.store.studies import add_study, find_study, get_study
from foodseg.store.truths import add_truth

_PHOTOS_A_COMMIT = 16
_DECODERS = min(os.cpu_count() or 1, 4)  # each may hold a 48-megapixel photo


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    updated: int = 0  # of those already there, the ones whose details changed
    masks: int = 0  # new or changed
    problems: list[Problem] = field(default_factory=list)  # files that were left out
    notes: list[str] = field(default_factory=list)  # what went in, but not as one might expect

    def __str__(self) -> str:
        parts = [f"Added {names.counted(self.added, 'photo')}"]
        if self.masks:
            parts[0] += f" and {names.counted(self.masks, 'mask')}"
        if self.already_there:
            parts.append(f"{self.already_there:,} already in the study")
        if self.updated:
            parts.append(f"details of {self.updated:,} updated")
        if self.problems:
            parts.append(f"{names.counted(len(self.problems), 'file')} skipped")
        return "; ".join(parts) + "."


def import_folder(study: str, folder: str | Path, progress: Progress = silent) -> ImportReport:
    """Import a folder, a zip or one photo, creating the study if need be."""
    return _import(study, from_disk(folder), PhotoDetails(), progress)


def import_uploads(
    study: str,
    files: Iterable[tuple[str, bytes]],
    defaults: PhotoDetails,
    progress: Progress = silent,
) -> ImportReport:
    """Import files given by name and content. `defaults` apply where no manifest says otherwise."""
    return _import(study, from_uploads(files), defaults, progress)


def _import(
    study: str, sources: Iterable[Source], defaults: PhotoDetails, progress: Progress
) -> ImportReport:
    """A bad table stops it before it starts; a bad photo or mask is skipped."""
    given = sort_files(sources)
    if not (given.photos or given.masks or given.tables["classes"] or given.problems):
        raise FoodsegError("There are no photos to import there.")
    importer = _Importer(study, given, defaults.checked())
    with ThreadPoolExecutor(_DECODERS) as decoders:
        for start in range(0, len(given.photos), _PHOTOS_A_COMMIT):
            progress("Importing photos", start, len(given.photos))
            ready = list(
                decoders.map(importer.read, given.photos[start : start + _PHOTOS_A_COMMIT])
            )
            with writing() as session:
                study_id = get_study(session, study).id
                for arrival in ready:
                    importer.save(session, study_id, arrival)
    progress("Importing photos", len(given.photos), len(given.photos))
    return importer.finish()


@dataclass
class _Arrival:
    source: Source
    image: Image | None = None
    mask: bytes | None = None
    problem: Problem | None = None


class _Importer:
    def __init__(self, study: str, given: StudyFiles, defaults: PhotoDetails) -> None:
        self._given, self._defaults = given, defaults
        self._report = ImportReport(problems=list(given.problems))
        self._manifests = {
            table.path: Manifest(table.read(), str(table.path))
            for table in given.tables["manifest"].values()
        }
        self._matched: set[ManifestEntry] = set()
        self._unlisted: list[str] = []
        self._food_numbers = self._add_foods(study)

    def read(self, source: Source) -> _Arrival:
        """The slow part, safe on any thread: decode, and write the photo's files."""
        arrival, at_fault = _Arrival(source), source
        try:
            arrival.image = _stored_image(source.read())
            if mask := self._given.mask_for(source):
                at_fault = mask
                arrival.mask = self._read_mask(mask, source, arrival.image)
        except FoodsegError as error:
            arrival.problem = Problem(str(at_fault.path), str(error))
        return arrival

    def save(self, session: Session, study_id: int, arrival: _Arrival) -> None:
        if arrival.problem:
            self._report.problems.append(arrival.problem)
        if arrival.image is None:
            return
        name, details = arrival.source.path.name, self._details(arrival.source)
        copies = photos.copies_of(session, study_id, arrival.image.sha256)
        photo = _same_photo(copies, name, details)
        if photo:
            self._update(session, photo, name, details)
        else:
            photo = _add_photo(session, study_id, arrival.image, name, details)
            self._report.added += 1
            if copies:
                self._note(
                    arrival.source,
                    f"is the same picture as {copies[0].name}, with other details; both are kept",
                )
            elif photo.name != name:
                self._note(arrival.source, f"is called {photo.name} in the study")
        if arrival.mask:
            self._report.masks += add_truth(session, photo.id, arrival.mask)

    def finish(self) -> ImportReport:
        paired = {self._given.mask_for(photo) for photo in self._given.photos}
        self._report.problems += [
            Problem(str(mask.path), "There is no photo of that name beside its masks folder.")
            for mask in self._given.masks.values()
            if mask not in paired
        ]
        absent = [
            entry.photo
            for manifest in self._manifests.values()
            for entry in manifest.entries.values()
            if entry not in self._matched
        ]
        unread = sorted({name for each in self._manifests.values() for name in each.unread_columns})
        for missing, what in (
            (absent, "In the manifest but not imported"),
            (self._unlisted, "Not in the manifest"),
            (unread, "Manifest columns that are not read"),
            ([table.path for table in self._given.tables["weights"].values()], "Not read"),
        ):
            if missing:
                self._report.notes.append(f"{what}: {names.some_of(missing)}.")
        return self._report

    def _add_foods(self, study: str) -> dict[PurePosixPath, dict[int, int]]:
        """For each classes.csv that has masks, the study's food number for each of its ids."""
        tables = self._given.tables["classes"].values()
        lists = {table: read_food_list(table.read(), str(table.path)) for table in tables}
        masked = (photo for photo in self._given.photos if self._given.mask_for(photo))
        with_masks = {self._given.table_for(photo, "classes") for photo in masked}
        numbers = {}
        with writing() as session:
            study_id = (find_study(session, study) or add_study(session, study)).id
            for table, foods in lists.items():
                rows = add_foods(session, study_id, foods, listed=True)
                if table in with_masks:
                    numbers[table.path] = {
                        class_id: rows[names.key(food.name)].number if food else 0
                        for class_id, food in mask_classes(foods, str(table.path)).items()
                    }
        return numbers

    def _read_mask(self, source: Source, photo: Source, image: Image) -> bytes:
        table = self._given.table_for(photo, "classes")
        if table is None:
            raise FoodsegError("There is no classes.csv to say which food each id stands for.")
        numbers = self._food_numbers[table.path]
        mask = masks.decode_mask(source.read())
        mask = masks.fit_to_photo(mask, (image.width, image.height), image.orientation)
        masks.check_ids(mask, numbers)
        return masks.encode_mask(masks.renumber(mask, numbers))

    def _details(self, photo: Source) -> PhotoDetails:
        table = self._given.table_for(photo, "manifest")
        if table is None:
            return self._defaults
        if entry := self._manifests[table.path].find(photo.path):
            self._matched.add(entry)
            return entry.details.over(self._defaults)
        self._unlisted.append(photo.path.name)
        return self._defaults

    def _update(self, session: Session, photo: Photo, name: str, details: PhotoDetails) -> None:
        self._report.already_there += 1
        if photo.original_name != name:
            self._report.notes.append(f"{name} is the same picture as {photo.name}.")
        stored = photos.details_of(photo)
        wanted = details.over(stored)
        if not photo.edited and not wanted.same_as(stored):
            photos.set_details(session, photo, wanted)
            self._report.updated += 1

    def _note(self, source: Source, remark: str) -> None:
        self._report.notes.append(f"{source.path} {remark}.")


def _stored_image(data: bytes) -> Image:
    sha256 = hashlib.sha256(data).hexdigest()
    with reading() as session:
        known = session.get(Image, sha256)
    if known and files.has_photo(sha256):
        return known
    decoded = decode_photo(data)
    files.save_photo(sha256, decoded.image)
    width, height = decoded.size
    return Image(
        sha256=sha256,
        width=width,
        height=height,
        orientation=decoded.orientation,
        taken_at=decoded.taken_at,
    )


def _same_photo(copies: list[Photo], name: str, details: PhotoDetails) -> Photo | None:
    """Of the study's photos with these pixels, the one that this file is, if any.

    Two people may share a meal and its photo, so another participant makes another photo.
    """
    namesakes = [photo for photo in copies if photo.original_name == name]
    whose = PhotoDetails(participant=details.participant)
    matches = (
        [photo for photo in namesakes if details.fits(photos.details_of(photo))]
        + [photo for photo in namesakes if photo.edited or whose.fits(photos.details_of(photo))]
        + [photo for photo in copies if details.fits(photos.details_of(photo))]
    )
    return matches[0] if matches else None


def _add_photo(
    session: Session, study_id: int, image: Image, name: str, details: PhotoDetails
) -> Photo:
    unique = unique_name(name, lambda key: photos.is_stem_taken(session, study_id, key))
    photo = Photo(
        study_id=study_id,
        image=session.merge(image),
        original_name=name,
        name=unique,
        stem_key=stem_key(unique),
    )
    by_camera = Moment(image.taken_at.date(), image.taken_at.time()) if image.taken_at else None
    photos.set_details(session, photo, details.over(PhotoDetails(taken=by_camera)))
    return photo
