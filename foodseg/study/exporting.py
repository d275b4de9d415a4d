"""Write a study's results to a folder."""

from dataclasses import dataclass
from pathlib import Path

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import ListedFood
from foodseg.formats.masks import encode_mask, renumber
from foodseg.formats.output_folders import OutputFolder
from foodseg.formats.study_folders import mask_path
from foodseg.progress import Progress, silent, tracked
from foodseg.store.database import reading
from foodseg.store.foods import foods_of
from foodseg.store.photos import count_photos, photo_files
from foodseg.store.runs import shown_prediction
from foodseg.store.schema.experiment import Photo
from foodseg.store.search import found_foods
from foodseg.store.studies import get_study
from foodseg.store.truths import food_map
from foodseg.study.class_tables import ClassTable
from foodseg.study.setups import current_setup
from foodseg.vision.engines import DEFAULT_ENGINE

FORMATS = ("masks",)


@dataclass(frozen=True)
class ExportReport:
    photos: int
    not_analysed: int

    def __str__(self) -> str:
        rest = f"; {self.not_analysed:,} not analysed yet" if self.not_analysed else ""
        return f"Wrote masks of {names.counted(self.photos, 'photo')}{rest}."


def export(
    study: str, out: str | Path, format: str = "masks", progress: Progress = silent
) -> ExportReport:
    """Write each analysed photo's predicted mask to `out/masks`, with `out/classes.csv`."""
    if format not in FORMATS:
        raise FoodsegError(f"There is no format “{format}”; choose from {', '.join(FORMATS)}.")
    with reading() as session:  # one view, even while an analysis goes on
        study_id = get_study(session, study).id
        photos = photo_files(session, study_id, Photo.run_id.is_not(None))
        if not photos:
            raise FoodsegError(f"No photo in “{study}” has been analysed yet; analyse it first.")
        found = found_foods(session, study_id)
        classes = ClassTable(
            current_setup(session, study_id, DEFAULT_ENGINE).foods,
            {
                f.number: ListedFood(f.name)
                for f in foods_of(session, study_id)
                if f.number in found
            },
        )
        folder = OutputFolder(out, ["classes.csv", *(mask_path(photo.name) for photo in photos)])
        folder.write("classes.csv", classes.to_csv())
        for photo in tracked(photos, "Writing masks", progress):
            if prediction := shown_prediction(session, photo.id):
                mask = renumber(food_map(prediction), classes.ids)
                folder.write(mask_path(photo.name), encode_mask(mask))
        return ExportReport(len(photos), count_photos(session, study_id) - len(photos))
