import io
import shutil
import zipfile
from datetime import date, time

import numpy as np
import pytest
from PIL import Image

import foodseg
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.study import browsing, food_lists, studies
from foodseg.study.browsing import Moment, PhotoDetails, PhotoFilter
from support import camera_tags, encoded, import_uploads

PHOTO, MASK = draw_meal(0)


pytestmark = pytest.mark.store


def photos(study="s"):
    return {photo.name: photo for photo in browsing.photo_page(study, PhotoFilter(), 0, 99)}


def test_a_study_folder_goes_in_whole(folder):
    report = foodseg.import_folder("s", folder)
    assert (report.added, report.masks, report.problems, report.notes) == (3, 3, [], [])
    assert [food.name for food in food_lists.listed_foods("s")] == [
        "peas",
        "carrots",
        "kidney beans",
    ]
    taken = Moment(date(2027, 3, 2), time(12, 30))
    assert photos()["meal1.jpg"].details == PhotoDetails("P1", "lunch", "before", taken)


def test_importing_again_adds_nothing_even_from_a_zip(folder, tmp_path):
    foodseg.import_folder("s", folder)
    before = studies.summarise("s")
    (folder / "__MACOSX").mkdir()
    (folder / "__MACOSX" / "._meal0.jpg").write_bytes(b"litter")
    for place in (folder, shutil.make_archive(tmp_path / "study", "zip", folder)):
        report = foodseg.import_folder(" S ", place)
        assert (report.added, report.masks, report.updated, report.already_there) == (0, 0, 0, 3)
        assert not report.problems
    assert studies.summarise("s") == before
    assert studies.study_names() == ["s"]


def test_bad_files_are_named_and_the_rest_go_in(folder):
    (folder / "photos" / "cut.jpg").write_bytes(encoded(PHOTO)[:3000])
    (folder / "photos" / "notes.txt").write_text("ate well")
    (folder / "more.zip").write_text("no zip")
    report = foodseg.import_folder("s", folder)
    assert report.added == 3
    assert {p.file.rsplit("/")[-1] for p in report.problems} == {"cut.jpg", "notes.txt", "more.zip"}


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (MASK[:100], "The mask is 480×100 pixels, but its photo is 480×360."),
        (MASK * 7, "ids that are not among the classes: 7, 14."),
        (PHOTO, "colour picture"),
    ],
    ids=["size", "ids", "colour"],
)
def test_a_mask_that_does_not_fit_is_refused_with_the_cause(folder, mask, cause):
    Image.fromarray(mask).save(folder / "masks" / "meal0.png")
    (problem,) = foodseg.import_folder("s", folder).problems
    assert problem.file.endswith("masks/meal0.png")
    assert cause in problem.reason
    assert [name for name, photo in photos().items() if not photo.has_truth] == ["meal0.jpg"]


def test_a_bad_table_stops_the_import_before_anything_is_stored(folder):
    (folder / "manifest.csv").write_text("photo,phase\nmeal0.jpg,during")
    with pytest.raises(FoodsegError, match="row 2"):
        foodseg.import_folder("s", folder)
    assert studies.study_names() == []


def test_two_folders_may_give_one_food_different_ids(folder, tmp_path):
    other = shutil.copytree(folder, tmp_path / "other")
    (other / "classes.csv").write_text("id,name\n10,PEAS\n20,Carrots\n50,kidney beans")
    for file in (other / "masks").iterdir():
        Image.fromarray(np.asarray(Image.open(file)) * 10).save(file)
    foodseg.import_folder("s", folder)
    report = foodseg.import_folder("s", other)
    assert (report.masks, report.problems) == (0, [])
    assert len(food_lists.listed_foods("s")) == 3


def test_namesakes_stay_apart_and_two_people_may_share_a_photo():
    files = [("a/IMG.JPG", encoded(PHOTO)), ("b/IMG.JPG", encoded(draw_meal(1)[0]))]
    import_uploads("s", files, PhotoDetails("Ann"))
    import_uploads("s", files[:1], PhotoDetails("Bo"))
    owners = {name: photo.details.participant for name, photo in photos().items()}
    assert owners == {"IMG.JPG": "Ann", "IMG-2.JPG": "Ann", "IMG-3.JPG": "Bo"}


def test_an_import_never_undoes_a_persons_correction(folder):
    foodseg.import_folder("s", folder)
    before = photos()["meal0.jpg"]
    browsing.set_photo_details("s", before.id, PhotoDetails("Zoë", "snack"))
    assert photos()["meal0.jpg"].meal_id == before.meal_id
    foodseg.import_folder("s", folder)
    assert len(photos()) == 3
    assert photos()["meal0.jpg"].details == PhotoDetails("Zoë", "snack")
    assert browsing.participants("s") == ["P1", "P2", "Zoë"]


def test_no_camera_tag_is_stored_or_shown_but_the_time_is_used(home):
    data = encoded(np.rot90(PHOTO).copy(), exif=camera_tags(6), comment="Telltale", xmp=b"Telltale")
    import_uploads("s", [("a.jpg", data)], PhotoDetails())
    photo = photos()["a.jpg"]
    assert photo.details.taken == Moment(date(2027, 2, 3), time(18, 45))
    assert Image.open(io.BytesIO(photo.original())).size == (480, 360)
    stored = [file.read_bytes() for file in home.rglob("*") if file.is_file()]
    assert not any(b"Telltale" in data for data in (*stored, photo.original(), photo.thumbnail()))


def test_a_zip_that_unpacks_to_far_too_much_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.jpg", bytes(30 * 10**6))
    (problem,) = import_uploads("s", [("a.zip", buffer.getvalue())], PhotoDetails()).problems
    assert "100 times its size" in problem.reason


def test_deleting_removes_the_files_that_no_other_study_uses(folder, home):
    foodseg.import_folder("s", folder)
    foodseg.import_folder("other", folder / "photos" / "meal0.jpg")
    browsing.delete_photo("s", photos()["meal1.jpg"].id)
    assert len(list(home.glob("photos/*/*"))) == 2
    studies.delete_study("s")
    assert len(list(home.glob("photos/*/*"))) == len(list(home.glob("thumbnails/*/*"))) == 1
    assert photos("other")["meal0.jpg"].original()


def test_a_manifest_column_that_is_not_understood_is_pointed_out(folder):
    (folder / "manifest.csv").write_text("photo,Subject\nmeal0.jpg,A\nmeal1.jpg,B\nlost.jpg,C")
    assert foodseg.import_folder("s", folder).notes == [
        "In the manifest but not imported: lost.jpg.",
        "Not in the manifest: meal2.jpg.",
        "Manifest columns that are not read: subject.",
    ]


def test_photos_in_a_folder_called_labels_are_still_photos():
    report = import_uploads("s", [("week 1/labels/yogurt.jpg", encoded(PHOTO))], PhotoDetails())
    assert (report.added, report.problems) == (1, [])
