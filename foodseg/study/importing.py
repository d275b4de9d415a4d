"""Bring photos, masks and their tables into a study."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.annotations.pairing import photo_name, read_annotations
from foodseg.formats.dates import Moment
from foodseg.formats.manifests import PhotoDetails
from foodseg.formats.photos import decode_photo
from foodseg.formats.sources import Source, from_disk, from_uploads
from foodseg.formats.study_folders import StudyFiles, sort_files, stem_key, unique_name
from foodseg.formats.weights import Weighed
from foodseg.progress import Progress, silent
from foodseg.store import files, photos
from foodseg.store.amounts import set_weights
from foodseg.store.database import reading, writing
from foodseg.store.foods import add_foods
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.image import Image
from foodseg.store.studies import add_study, find_study
from foodseg.study.descriptions import Descriptions
from foodseg.study.imported_masks import ImportedMask, read_mask, save_mask

_PHOTOS_A_COMMIT = 16
_DECODERS = min(os.cpu_count() or 1, 4)  # each may hold a 48-megapixel photo


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    updated: int = 0  # of those already there, the ones whose details changed
    masks: int = 0  # new or changed
    weighed: int = 0  # photos whose weights were read
    problems: list[Problem] = field(default_factory=list)  # files that were left out
    notes: list[str] = field(default_factory=list)  # what went in, but not as one might expect

    def __str__(self) -> str:
        parts = [f"Added {names.counted(self.added, 'photo')}"]
        if self.masks:
            parts[0] += f" and {names.counted(self.masks, 'mask')}"
        if self.weighed:
            parts.append(f"weights of {names.counted(self.weighed, 'photo')}")
        if self.already_there:
            parts.append(f"{self.already_there:,} already in the study")
        if self.updated:
            parts.append(f"details of {self.updated:,} updated")
        if self.problems:
            parts.append(f"{names.counted(len(self.problems), 'file')} skipped")
        return "; ".join(parts) + "."


def import_folder(
    study: str, folder: str | Path, food_folders: bool | None = None, progress: Progress = silent
) -> ImportReport:
    """Import a folder, a zip or one photo, creating the study if need be.

    Args:
        food_folders: whether each photo's folder names its food. By default, if most look so.
    """
    return _import(study, from_disk(folder), PhotoDetails(), food_folders, progress)


def import_uploads(
    study: str,
    files: Iterable[tuple[str, bytes]],
    defaults: PhotoDetails,
    progress: Progress = silent,
) -> ImportReport:
    """Import files given by name and content. `defaults` apply where no manifest says otherwise."""
    return _import(study, from_uploads(files), defaults, None, progress)


def _import(
    study: str,
    sources: Iterable[Source],
    defaults: PhotoDetails,
    food_folders: bool | None,
    progress: Progress,
) -> ImportReport:
    """A bad table stops it before it starts; a bad photo or mask is skipped."""
    given = sort_files(sources)
    tables = given.tables["classes"], given.tables["weights"]
    if not any((given.photos, given.masks, given.json_files, *tables, given.problems)):
        raise FoodsegError("There are no photos to import there.")
    importer = _Importer(study, given, defaults.checked(), food_folders)
    with ThreadPoolExecutor(_DECODERS) as decoders:
        for start in range(0, len(given.photos), _PHOTOS_A_COMMIT):
            progress("Importing photos", start, len(given.photos))
            ready = list(
                decoders.map(importer.read, given.photos[start : start + _PHOTOS_A_COMMIT])
            )
            with writing() as session:
                for arrival in ready:
                    importer.save(session, arrival)
    progress("Importing photos", len(given.photos), len(given.photos))
    return importer.finish()


@dataclass
class _Arrival:
    source: Source
    image: Image | None = None
    mask: ImportedMask | None = None
    problem: Problem | None = None


class _Importer:
    def __init__(
        self, study: str, given: StudyFiles, defaults: PhotoDetails, food_folders: bool | None
    ) -> None:
        self._annotations = read_annotations(given)
        given.photos += self._annotations.embedded_photos
        self._report = ImportReport(problems=given.problems + self._annotations.problems)
        self._described = Descriptions(given, defaults, food_folders)
        listed = self._annotations.foods + self._described.folder_foods
        with writing() as session:
            self._study_id = (find_study(session, study) or add_study(session, study)).id
            # A manifest's foods are a diary's, and no reason to look for them in every photo.
            rows = add_foods(session, self._study_id, listed, listed=True)
            rows |= add_foods(session, self._study_id, self._described.manifest_foods, listed=False)
        self._numbers = {key: food.number for key, food in rows.items()}

    def read(self, source: Source) -> _Arrival:
        """The slow part, safe on any thread: decode, and write the photo's files."""
        arrival, at_fault = _Arrival(source), source.path
        try:
            arrival.image = _stored_image(self._study_id, source)
            if drawing := self._annotations.by_photo.get(source.path):
                at_fault = drawing.file
                arrival.mask = read_mask(drawing, arrival.image, self._numbers)
        except FoodsegError as error:
            arrival.problem = Problem(str(at_fault), str(error))
        return arrival

    def save(self, session: Session, arrival: _Arrival) -> None:
        if arrival.problem:
            self._report.problems.append(arrival.problem)
        if arrival.image is None:
            return
        name, (details, foods) = arrival.source.path.name, self._described.of(arrival.source)
        copies = photos.copies_of(session, self._study_id, arrival.image.sha256)
        photo = _same_photo(copies, name, details)
        if photo:
            self._update(session, photo, name, details)
        else:
            photo = _add_photo(session, self._study_id, arrival.image, name, details)
            self._report.added += 1
            if copies:
                same = f"is the same picture as {copies[0].name}, with other details; both are kept"
                self._note(arrival.source, same)
            elif photo.name != name:
                self._note(arrival.source, f"is called {photo.name} in the study")
        if numbers := [self._numbers[key] for key in map(names.key, foods) if key in self._numbers]:
            photos.set_photo_foods(session, photo.id, numbers)
        self._save_weights(session, photo, self._described.weights_of(arrival.source))
        if arrival.mask:
            self._save_mask(session, photo, arrival.mask)

    def finish(self) -> ImportReport:
        for drawing in self._annotations.without_photo:
            try:
                with writing() as session:
                    name = photo_name(drawing)
                    photo = photos.photo_named(session, self._study_id, stem_key(name))
                    if photo is None:
                        raise FoodsegError(f"There is no photo for {name}, here or in the study.")
                    self._save_mask(session, photo, read_mask(drawing, photo.image, self._numbers))
            except FoodsegError as error:
                self._report.problems.append(Problem(str(drawing.file), str(error)))
        self._report.notes += self._described.notes()
        strays = []
        with writing() as session:
            for name, weighed in self._described.unused_weights().items():
                if photo := photos.photo_named(session, self._study_id, stem_key(name)):
                    self._save_weights(session, photo, weighed)
                else:
                    strays.append(name)
        self._report.notes += [f"Weighed, but not in the study: {names.some_of(strays)}."] * bool(
            strays
        )
        return self._report

    def _save_weights(self, session: Session, photo: Photo, weighed: list[Weighed]) -> None:
        if weighed:
            set_weights(session, photo.id, weighed)
            self._report.weighed += 1

    def _save_mask(self, session: Session, photo: Photo, mask: ImportedMask) -> None:
        if photo.review is None:
            self._report.masks += save_mask(session, photo, mask)
        else:
            self._report.notes.append(f"{photo.name} keeps its review; its mask was not imported.")

    def _update(self, session: Session, photo: Photo, name: str, details: PhotoDetails) -> None:
        self._report.already_there += 1
        if not _goes_by(photo, name):
            self._report.notes.append(f"{name} is the same picture as {photo.name}.")
        stored = photos.details_of(photo)
        wanted = details.over(stored)
        if not photo.edited and not wanted.same_as(stored):
            photos.set_details(session, photo, wanted)
            self._report.updated += 1

    def _note(self, source: Source, remark: str) -> None:
        self._report.notes.append(f"{source.path} {remark}.")


def _stored_image(study_id: int, source: Source) -> Image:
    data = source.read()
    sha256 = hashlib.sha256(data).hexdigest()
    with reading() as session:
        known = session.get(Image, sha256)
        namesake = photos.photo_named(session, study_id, stem_key(source.path.name))
    if known and files.has_photo(sha256):
        return known
    if namesake and files.has_photo(namesake.sha256) and files.photo_bytes(namesake.sha256) == data:
        return namesake.image  # foodseg's own export, come back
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
    namesakes = [photo for photo in copies if _goes_by(photo, name)]
    whose = PhotoDetails(participant=details.participant)
    matches = (
        [photo for photo in namesakes if details.fits(photos.details_of(photo))]
        + [photo for photo in namesakes if photo.edited or whose.fits(photos.details_of(photo))]
        + [photo for photo in copies if details.fits(photos.details_of(photo))]
    )
    return matches[0] if matches else None


def _goes_by(photo: Photo, name: str) -> bool:
    """The name that it came with, or the one that an export gives it."""
    return stem_key(name) in (stem_key(photo.original_name), photo.stem_key)


def _add_photo(
    session: Session, study_id: int, image: Image, name: str, details: PhotoDetails
) -> Photo:
    unique = unique_name(name, lambda key: bool(photos.photo_named(session, study_id, key)))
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
