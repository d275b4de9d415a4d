"""Analysing, training, scoring and exporting a study, with the real engine on drawn meals."""

import shutil
from datetime import date

import numpy as np
import pytest
from PIL import Image

import foodseg
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.study import browsing, food_lists, studies
from foodseg.study.accuracy.evaluation import latest_evaluation
from foodseg.study.browsing import PhotoDetails, PhotoFilter
from foodseg.study.food_lists import StudyFood
from support import camera_tags, encoded, named_mask, read_csv


def found(**wanted):
    return [photo.name for photo in browsing.photo_page("drawn", PhotoFilter(**wanted), 0, 99)]


def test_a_trained_model_is_scored_only_on_photos_that_it_never_saw(trained):
    evaluation = foodseg.evaluate("drawn")
    assert (evaluation.photos, evaluation.learned_from) == (3, 6)
    assert evaluation.left_out == dict.fromkeys(evaluation.left_out, 0) | {"learned": 6}
    assert evaluation.miou > 88
    assert latest_evaluation("drawn").as_dict() == evaluation.as_dict()


@pytest.mark.store
def test_nor_on_other_photos_by_the_same_people(trained):
    (photo,) = browsing.photo_page("drawn", PhotoFilter(participant="P8"), 0, 9)
    browsing.set_photo_details("drawn", photo.id, PhotoDetails("p0"))
    evaluation = foodseg.evaluate("drawn")
    assert (evaluation.photos, evaluation.left_out["same_participant"]) == (2, 1)


def test_keeping_participants_aside_is_what_makes_a_score_possible(folder):
    foodseg.import_folder("s", folder)
    foodseg.train("s")
    with pytest.raises(FoodsegError, match="--hold-out"):
        foodseg.evaluate("s")
    assert foodseg.train("s", hold_out=20).held_out == 1
    assert foodseg.evaluate("s").photos == 1


@pytest.mark.store
def test_a_corrected_mask_changes_the_score_without_a_new_analysis(trained, tmp_path):
    before = foodseg.evaluate("drawn")
    corrected = shutil.copytree(trained, tmp_path / "corrected")
    Image.new("L", (480, 360)).save(corrected / "masks" / "meal6.png")
    assert foodseg.import_folder("drawn", corrected).masks == 1
    assert latest_evaluation("drawn").food_iou < 0.8 * before.food_iou


def test_only_a_change_that_matters_makes_photos_wait(trained):
    assert foodseg.analyze("drawn").photos == 0
    food_lists.add_names("drawn", ["banana"])
    assert studies.summarise("drawn").waiting == 9
    food_lists.remove_foods("drawn", [food_lists.listed_foods("drawn")[-1].number])
    assert studies.summarise("drawn").waiting == 0


@pytest.mark.store
def test_renaming_a_food_renames_its_results_and_cannot_clash(trained):
    peas = food_lists.listed_foods("drawn")[0]
    with pytest.raises(FoodsegError, match="already knows"):
        food_lists.edit_foods("drawn", [StudyFood(peas.number, "CARROTS", "")])
    assert food_lists.edit_foods("drawn", [StudyFood(peas.number, "piselli", "")])
    assert browsing.found_foods("drawn") == ["carrots", "kidney beans", "piselli"]


@pytest.mark.store
def test_the_gallery_filters(trained):
    assert found() == [f"meal{n}.jpg" for n in reversed(range(9))]
    assert found(participant="p3") == ["meal3.jpg"]
    assert found(first_day=date(2027, 3, 2), last_day=date(2027, 3, 3)) == [
        "meal2.jpg",
        "meal1.jpg",
    ]
    with_peas = [f"meal{n}.jpg" for n in reversed(range(9)) if 1 in draw_meal(n)[1]]
    assert found(food="peas") == found(food="peas", confidence=(0.5, 1)) == with_peas
    assert found(food="peas", confidence=(0, 0.2)) == []


@pytest.mark.store
def test_exported_masks_use_the_studys_own_ids(trained, tmp_path):
    assert foodseg.export("drawn", tmp_path / "out").photos == 9
    exported, true = (Image.open(at / "masks" / "meal7.png") for at in (tmp_path / "out", trained))
    assert (np.asarray(exported) == np.asarray(true)).mean() > 0.97


def test_output_replaces_its_own_files_but_never_a_persons(trained, tmp_path):
    for _ in range(2):
        foodseg.export("drawn", tmp_path / "out")
    touched_up = tmp_path / "out" / "masks" / "meal7.png"
    touched_up.write_bytes(b"mine")
    for out in (tmp_path / "out", trained):
        with pytest.raises(FoodsegError, match="choose another output folder"):
            foodseg.export("drawn", out)
    assert touched_up.read_bytes() == b"mine"


def test_segment_writes_upright_full_size_results_without_tags_and_stores_nothing(
    trained, tmp_path
):
    large = np.asarray(Image.fromarray(draw_meal(9)[0]).resize((2000, 1500)))
    (tmp_path / "=turned.jpg").write_bytes(encoded(np.rot90(large).copy(), exif=camera_tags(6)))
    before, out = studies.summarise("drawn"), tmp_path / "out"
    foodseg.segment(tmp_path / "=turned.jpg", out, study="drawn", mm_per_pixel=0.1)
    mask, items = named_mask(out, "=turned"), read_csv(out / "items.csv")
    assert mask.shape == (1500, 2000)
    assert sorted(item["food"] for item in items) == ["carrots", "peas"]
    for item in items:
        assert item["photo"] == "'=turned.jpg"
        assert int(item["pixels"]) == (mask == item["food"]).sum()
        assert float(item["area_cm2"]) == pytest.approx(int(item["pixels"]) / 10_000, abs=0.05)
    assert not Image.open(out / "overlays" / "=turned.jpg").getexif()
    assert studies.summarise("drawn") == before


def test_a_lost_photo_file_does_not_stop_the_others(trained, home):
    next(home.glob("photos/*/*")).unlink()
    food_lists.remove_foods("drawn", [food_lists.listed_foods("drawn")[0].number])
    report = foodseg.analyze("drawn")
    assert (report.photos, len(report.problems)) == (8, 1)
    assert browsing.found_foods("drawn")[-1] == "unidentified food"
