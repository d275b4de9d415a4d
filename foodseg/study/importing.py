"""Bring photos, masks and their tables into a study."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.annotations.pairing import photo_name
from foodseg.formats.dates import Moment
from foodseg.formats.manifests import PhotoDetails
from foodseg.formats.photos import decode_photo
from foodseg.formats.sources import Source, from_disk
from foodseg.formats.study_folders import stem_key, unique_name
from foodseg.formats.weights import Weighed
from foodseg.progress import Progress, silent
from foodseg.store import discarding, files, photos, withdrawals
from foodseg.store.amounts import set_weights
from foodseg.store.database import reading, writing
from foodseg.store.foods import add_foods
from foodseg.store.schema.experiment import Photo
from foodseg.store.schema.image import Discarded, Image
from foodseg.store.studies import find_study
from foodseg.study.access.actors import actor_in
from foodseg.study.access.rights import EDIT, INVESTIGATOR, log, study_for
from foodseg.study.import_plan import ImportOptions, Plan
from foodseg.study.imported_masks import ImportedMask, read_mask, save_mask
from foodseg.study.studies import new_study

_PHOTOS_A_COMMIT = 16
_DECODERS = min(os.cpu_count() or 1, 4)  # each may hold a 48-megapixel photo


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    updated: int = 0  # of those already there, the ones whose details changed
    masks: int = 0  # new or changed
    weighed: int = 0  # photos whose weights were read
    withdrawn: int = 0  # photos that were left out because their participant has withdrawn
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
        if self.withdrawn:
            parts.append(f"{self.withdrawn:,} of withdrawn participants left out")
        if self.problems:
            parts.append(f"{names.counted(len(self.problems), 'file')} skipped")
        return "; ".join(parts) + "."


def import_folder(
    study: str,
    folder: str | Path,
    food_folders: bool | None = None,
    progress: Progress = silent,
    *,
    day_first: bool | None = None,
    masks_drawn: str | None = None,
) -> ImportReport:
    """Import a folder, a zip or one photo, creating the study if need be.

    Args:
        food_folders: whether each photo's folder names its food. By default, if most look so.
        day_first: how to read 03/04/2027, where no other date settles it.
        masks_drawn: upright or unturned, on photos that are stored turned. By default, as they fit.
    """
    options = ImportOptions(PhotoDetails(), food_folders, day_first, masks_drawn)
    return import_plan(study, Plan(from_disk(folder), options), progress)


def import_plan(study: str, plan: Plan, progress: Progress = silent) -> ImportReport:
    """A bad photo or mask is skipped."""
    importer = _Importer(study, plan)
    with ThreadPoolExecutor(_DECODERS) as decoders:
        for start in range(0, len(plan.photos), _PHOTOS_A_COMMIT):
            progress("Importing photos", start, len(plan.photos))
            ready = list(decoders.map(importer.read, plan.photos[start : start + _PHOTOS_A_COMMIT]))
            with writing() as session:
                for arrival in ready:
                    importer.save(session, arrival)
    progress("Importing photos", len(plan.photos), len(plan.photos))
    discarding.purge()
    return importer.finish()


@dataclass
class _Arrival:
    source: Source
    image: Image | None = None
    mask: ImportedMask | None = None
    problem: Problem | None = None


class _Importer:
    def __init__(self, study: str, plan: Plan) -> None:
        self._annotations, self._described = plan.annotations, plan.described
        self._drawn = plan.options.masks_drawn
        self._report = ImportReport(problems=list(plan.problems))
        listed = self._annotations.foods + self._described.folder_foods
        with writing() as session:
            if actor_in(session).admin and not find_study(session, study):
                new_study(session, study)
            row = study_for(session, study, INVESTIGATOR)
            log(session, EDIT, f"Began to import {names.counted(len(plan.photos), 'photo')}", row)
            self._study_id = row.id
            if row.demo and plan.photos:  # they may be someone's own
                row.public = False
            # A manifest's foods are a diary's, and no reason to look for them in every photo.
            rows = add_foods(session, self._study_id, listed, listed=True)
            rows |= add_foods(session, self._study_id, self._described.manifest_foods, listed=False)
        self._numbers = {key: food.number for key, food in rows.items()}

    def read(self, source: Source) -> _Arrival:
        """The slow part, safe on any thread: decode, and write the photo's files."""
        arrival, at_fault = _Arrival(source), source.path
        try:
            participant = self._described.of(source)[0].participant
            arrival.image = _stored_image(self._study_id, source, participant)
            if arrival.image is None:
                return arrival
            if drawing := self._annotations.by_photo.get(source.path):
                at_fault = drawing.file
                arrival.mask = read_mask(drawing, arrival.image, self._numbers, self._drawn)
        except FoodsegError as error:
            arrival.problem = Problem(str(at_fault), str(error))
        return arrival

    def save(self, session: Session, arrival: _Arrival) -> None:
        if arrival.problem:
            self._report.problems.append(arrival.problem)
        name, (details, foods) = arrival.source.path.name, self._described.of(arrival.source)
        # Asked again, since they may have withdrawn while it was decoded.
        if not arrival.image or withdrawals.is_barred(
            session, self._study_id, details.participant or arrival.image.sha256
        ):
            self._report.withdrawn += not (arrival.problem and not arrival.image)
            if arrival.image:
                session.add(Discarded(sha256=arrival.image.sha256))
            return
        if not files.has_photo(arrival.image.sha256):  # purged meanwhile, with another study
            files.save_photo(arrival.image.sha256, decode_photo(arrival.source.read()).image)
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
                    self._save_mask(
                        session, photo, read_mask(drawing, photo.image, self._numbers, self._drawn)
                    )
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


def _stored_image(study_id: int, source: Source, participant: str | None) -> Image | None:
    """None if it is a withdrawn participant's."""
    data = source.read()
    sha256 = hashlib.sha256(data).hexdigest()
    with reading() as session:
        if withdrawals.is_barred(session, study_id, participant or sha256):
            return None
        known = session.get(Image, sha256)
        namesake = photos.photo_named(session, study_id, stem_key(source.path.name))
    if known and files.has_photo(sha256):
        return known
    if namesake and files.has_photo(namesake.sha256) and files.photo_bytes(namesake.sha256) == data:
        return namesake.image  # foodseg's own export, come back
    decoded = decode_photo(data)
    files.save_photo(sha256, decoded.image, known.blacked_out if known else ())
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
        image=session.get(Image, image.sha256) or session.merge(image),
        original_name=name,
        name=unique,
        stem_key=stem_key(unique),
    )
    by_camera = Moment(image.taken_at.date(), image.taken_at.time()) if image.taken_at else None
    photos.set_details(session, photo, details.over(PhotoDetails(taken=by_camera)))
    return photo
