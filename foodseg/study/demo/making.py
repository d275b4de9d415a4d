"""Make a study that is ready to show. Asked again, each step does only what is left of it."""

import tempfile
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from foodseg import names
from foodseg.errors import FoodsegError, Problem
from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.sources import from_disk
from foodseg.locations import BUNDLE, data_folder
from foodseg.progress import Progress, silent, tracked
from foodseg.store.database import reading, writing
from foodseg.store.photos import photo_files
from foodseg.store.schema.experiment import Photo
from foodseg.store.studies import find_study
from foodseg.store.truths import HAS_TRUTH
from foodseg.study import jobs, studies
from foodseg.study.access.rights import INVESTIGATOR, require_admin, study_for
from foodseg.study.analysis import analyze
from foodseg.study.demo.drawn_folder import write_drawn
from foodseg.study.demo.foodseg103 import write_foodseg103
from foodseg.study.import_plan import ImportOptions, Plan
from foodseg.study.importing import import_folder, import_plan
from foodseg.study.intake.matching import Option, confirm, food_matches
from foodseg.study.intake.tables import import_nutrients
from foodseg.study.presenting import set_public
from foodseg.study.review_states import current_sheet
from foodseg.study.revising import Edit, record
from foodseg.study.training import train
from foodseg.vision.drawn.meals import MARKER_MM

DRAWN, FOODSEG103, FOLDER = "drawn", "FoodSeg103", "folder"
NAMES = {DRAWN: "demo", FOODSEG103: "FoodSeg103", FOLDER: "demo"}
_HOLD_OUT = 25  # per cent
_FOOD_TABLE = BUNDLE / "db" / "demo-foods.csv"


@dataclass
class DemoReport:
    study: str
    photos: int
    problems: list[Problem] = field(default_factory=list)

    def __str__(self) -> str:
        return f"“{self.study}” is ready, with {names.counted(self.photos, 'photo')}."


def demo(
    source: str | Path | None = None, name: str | None = None, progress: Progress = silent
) -> DemoReport:
    """Of drawn meals or, given a folder, of real photos. Those are not marked as public."""
    if source is None:
        return make(claim(DRAWN, name), progress)
    plan = Plan(from_disk(source), ImportOptions())
    study = claim(FOLDER, name)
    return _learned_and_analysed(study, import_plan(study, plan, progress).problems, progress)


def start_demo(kind: str) -> str:
    """In the background. Gives the study's name."""
    study = claim(kind, None)
    jobs.submit(study, jobs.DEMO, {})
    return study


def claim(kind: str, name: str | None) -> str:
    """A new study, or an earlier demo of this kind; never anyone's own."""
    name = name or NAMES[kind]
    with writing() as session:
        require_admin(session)
        if not (row := find_study(session, name)):
            row = studies.new_study(session, name)
            row.demo = kind
            row.settings = {"marker_mm": MARKER_MM} if kind == DRAWN else {}
        if row.demo != kind:
            raise FoodsegError(
                f"There is already another study called “{row.name}”; "
                "use `foodseg demo --name` to give this one its own name."
            )
        return row.name


def make(study: str, progress: Progress = silent) -> DemoReport:
    """Fill a study that was claimed for drawn meals or for FoodSeg103."""
    with reading() as session:
        kind = study_for(session, study, INVESTIGATOR).demo
    with tempfile.TemporaryDirectory(dir=data_folder()) as scratch:
        if kind == DRAWN:
            report = _of_drawings(study, Path(scratch), progress)
        elif kind == FOODSEG103:
            write_foodseg103(Path(scratch), progress)
            report = _learned_and_analysed(
                study, import_folder(study, scratch, False, progress).problems, progress
            )
        else:
            raise FoodsegError(f"“{study}” is not a demo that foodseg can fill.")
        if report.photos <= len(list(Path(scratch).glob("**/photos/*"))):  # nobody added their own
            set_public(study, True)
    return report


def _of_drawings(study: str, folder: Path, progress: Progress) -> DemoReport:
    write_drawn(folder, progress)
    import_folder(study, folder / "train", False, progress)
    if not studies.summarise(study).learned_from:
        _give_food_groups(study)
        train(study, progress=progress)
    import_folder(study, folder / "test", False, progress)
    problems = analyze(study, progress=progress).problems
    _accept_true_masks(study, progress)
    return DemoReport(study, studies.summarise(study).photos, problems)


def _give_food_groups(study: str) -> None:
    """The built-in figures have none, which would leave diet quality empty."""
    import_nutrients(_FOOD_TABLE, study)
    (table,) = read_food_tables(from_disk(_FOOD_TABLE))
    options = {entry.code: Option(table.source, entry.code, entry.name) for entry in table.entries}
    choices = {
        match.number: options.get(entry.code)
        for match in food_matches(study)
        if (entry := match.facts.entry) and not match.facts.confirmed
    }
    confirm(study, choices)


def _learned_and_analysed(study: str, problems: list[Problem], progress: Progress) -> DemoReport:
    summary = studies.summarise(study)
    if summary.with_masks + summary.with_lists and not summary.learned_from:
        problems += train(study, hold_out=_HOLD_OUT, progress=progress).problems
    return DemoReport(study, summary.photos, problems + analyze(study, progress=progress).problems)


def _accept_true_masks(study: str, progress: Progress) -> None:
    with reading() as session:
        study_id = study_for(session, study, INVESTIGATOR).id
        waiting = photo_files(session, study_id, HAS_TRUTH, Photo.review.is_(None))
    for file in tracked(waiting, "Accepting meals", progress):
        with writing() as session:
            sheet = current_sheet(session, photo := session.get_one(Photo, file.id))
            if not sheet.revision:
                state = sheet.state.model_copy(update={"accepted": True})
                edit = Edit(
                    key=uuid.uuid4().hex, sha256=photo.sha256, start=sheet.start, state=state,
                    author="foodseg", action="Accepted as it was drawn",
                )  # fmt: skip
                record(session, photo, edit)
