"""Revisions, the queue, bulk corrections and learning, through foodseg.study."""

import numpy as np
import pytest

import foodseg
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.study import browsing, crops, desk, food_lists, food_search, model_choice, review_queue
from foodseg.study.browsing import PhotoDetails, PhotoFilter
from foodseg.study.revising import save_edit
from foodseg.study.studies import delete_study, study_names, summarise
from review_steps import BEANS, CARROTS, PEAS, edit_of, opened, review
from support import draw_study, encoded, import_uploads, named_mask


def foods(meal=1, reviewer="Ann"):
    return sorted(item["food"] for item in opened(meal, reviewer)["photos"][0]["state"]["items"])


def waiting(reviewer, order="day"):
    return [meal.id for meal in review_queue.queued_meals("s", reviewer, "waiting", order)]


def test_an_accepted_meal_is_truth_and_outlasts_analyses_and_imports(unreviewed, folder, tmp_path):
    review(1, rename={PEAS: BEANS}, accepted=True)
    food_lists.remove_foods("s", [CARROTS])
    foodseg.analyze("s")
    assert (
        "meal0.jpg keeps its review; its mask was not imported."
        in foodseg.import_folder("s", folder).notes
    )
    assert foods() == [CARROTS, BEANS]
    assert foodseg.export("s", tmp_path / "out").kinds == {"reviewed": 1, "predicted": 5}
    assert set(named_mask(tmp_path / "out", "meal0").flat) == {
        "background",
        "carrots",
        "kidney beans",
    }
    assert 1 not in [photo.id for photo in browsing.photo_page("s", PhotoFilter(food="peas"), 0, 9)]
    assert "flatters" in foodseg.evaluate("s", truth="reviewed").basis()
    assert model_choice.comparison("s", (None, None)).sides[0].left_out["other_truth"] == 1


def test_an_unusable_photo_is_neither_truth_nor_exported(unreviewed, tmp_path):
    review(1, accepted=True)
    review(1, unusable="Too dark")
    assert summarise("s").with_masks == 0
    assert foodseg.export("s", tmp_path / "out").left_out == 1


@pytest.mark.store
def test_the_later_of_two_edits_is_set_aside_not_lost_and_a_resend_adds_nothing(unreviewed):
    anns, bos = edit_of(opened(), rename={PEAS: BEANS}), edit_of(opened(), "Bo", note="cold")
    assert [save_edit("s", 1, edit).overtaken_by for edit in (anns, anns, bos)] == [
        None,
        None,
        "Ann",
    ]
    assert foods() == [CARROTS, BEANS]
    history = [(each["author"], each["set_aside"]) for each in desk.history("s", 1, False)]
    assert history == [("Bo", True), ("Ann", False)]
    assert desk.version("s", 1, False, bos.key)["state"]["note"] == "cold"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sha256": "0"}, "another photo"),
        ({"parent": "never saved"}, "another photo"),
        ({"runs": [0, 5]}, "do not fit"),
        ({"runs": [99, 480 * 360]}, "do not match"),
        ({"author": " "}, "name is empty"),
    ],
)
@pytest.mark.store
def test_a_bad_edit_is_refused_and_stores_nothing(unreviewed, change, cause):
    with pytest.raises(FoodsegError, match=cause):
        save_edit("s", 1, edit_of(opened()).model_copy(update=change))
    assert desk.history("s", 1, False) == []


def test_renaming_in_a_large_imported_mask_keeps_every_pixel(tmp_path):
    mask = np.random.default_rng(0).integers(0, 2, (1500, 2000), np.uint8)
    files = {"photos/a.jpg": encoded(np.dstack([mask] * 3)), "masks/a.png": encoded(mask, "PNG")}
    import_uploads(
        "s", (files | {"classes.csv": b"id,name\n1,peas\n2,carrots"}).items(), PhotoDetails()
    )
    review(1, rename={PEAS: CARROTS}, accepted=True)
    foodseg.export("s", tmp_path / "out")
    assert np.array_equal(named_mask(tmp_path / "out", "a") == "carrots", mask == 1)


@pytest.mark.store
def test_a_correction_renames_similar_items_at_once_and_only_those(unreviewed):
    garden_peas = food_search.add_food("s", "garden peas")
    assert foods(4) == [PEAS, CARROTS]
    review(1, rename={PEAS: garden_peas})
    assert foods(4) == [CARROTS, garden_peas]
    assert desk.history("s", 4, False) == []


@pytest.mark.store
def test_the_queue_follows_progress_assignment_and_confidence(unreviewed):
    review(1, accepted=True, flagged=True)
    review(2, "Bo", note="half done")
    assert (waiting("Ann"), waiting("bo")) == ([3, 4, 5, 6], [2, 3, 4, 5, 6])
    assert review_queue.assign("s", ["P2", "P3", "P4"], ["Ann", "Cy"]) == 3
    assert (waiting("Ann"), waiting("Cy")) == ([3, 5, 6], [4, 6])
    queue = review_queue.standing("s", "Ann")
    assert (queue.done, queue.median_seconds) == (1, 4)
    assert [meal.id for meal in review_queue.queued_meals("s", "Cy", "flagged", "day")] == [1]
    confidences = [
        meal.confidence for meal in review_queue.queued_meals("s", "Ann", "all", "doubt")
    ]
    assert (
        confidences
        == sorted(confidences)
        != [meal.confidence for meal in review_queue.queued_meals("s")]
    )
    assert (queue.counts, opened(5)["upcoming"]) == ({"waiting": 3, "flagged": 1, "all": 6}, [6, 3])
    assert review_queue.sharing("s").people == ["Ann", "Bo", "Cy"]


@pytest.mark.store
def test_a_second_review_is_blind_by_another_person_and_changes_no_truth(unreviewed):
    review_queue.set_double_share("s", 100)
    review(1, rename={PEAS: BEANS}, accepted=True, note="mushy")
    assert (1 in waiting("Ann"), 1 in waiting("Bo")) == (False, True)
    blind = opened(1, "Bo")
    assert (blind["second"], blind["photos"][0]["state"]["note"]) == (True, "")
    assert foods(1, "Bo") == [PEAS, CARROTS]
    assert desk.history("s", 1, True) == []
    review(1, "Bo", accepted=True)
    assert 1 not in waiting("Bo") + waiting("Cy")
    assert foods(1, "Cy") == [CARROTS, BEANS]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("kidny", "kidney beans"),
        ("BEANS kid", "kidney beans"),
        ("carot", "carrots"),
        ("creme", "crème brûlée"),
    ],
)
def test_search_forgives_typos_order_and_accents(unreviewed, typed, first):
    food_search.add_food("s", "crème brûlée")
    name_of = {food["number"]: food["name"] for food in food_search.known_foods("s")}
    assert name_of[food_search.search("s", typed)[0]] == first
    assert food_search.search("s", "xylophone") == []


def test_a_food_added_on_the_spot_does_not_displace_the_everyday_list():
    import_uploads("s", [("a.jpg", encoded(draw_meal(0)[0]))], PhotoDetails())
    food_search.add_food("s", "ugali with sukuma")
    assert len(food_lists.listed_foods("s")) > 200


@pytest.mark.store
def test_many_items_are_fixed_at_once_but_never_over_a_newer_edit(unreviewed):
    peas, carrots = (crops.crops_of("s", food, 0, 99) for food in (PEAS, CARROTS))
    assert sorted(crop.photo_id for crop in peas) == [1, 2, 4, 5]
    review(2, "Bo", note="mine")
    report = crops.decide("s", [(crop, BEANS) for crop in peas], "Ann")
    assert (report.changed, report.overtaken) == (3, 1)
    assert summarise("s").reviewed == 0
    carrots = [crop for crop in crops.crops_of("s", CARROTS, 0, 99) if crop.photo_id in (1, 4)]
    crops.decide(
        "s",
        list(zip(sorted(carrots, key=lambda c: c.photo_id), (CARROTS, None), strict=True)),
        "Ann",
    )
    assert (foods(1), foods(4), summarise("s").reviewed) == ([CARROTS, BEANS], [BEANS], 2)


@pytest.mark.store
def test_a_wrong_label_is_the_one_that_the_model_disputes(trained):
    assert crops.most_disputed("drawn", 9) == []
    review(7, study="drawn", rename={PEAS: BEANS}, accepted=True)
    (crop,) = crops.most_disputed("drawn", 9)
    assert (crop.photo_id, crop.food, crop.model_says) == (7, BEANS, PEAS)


def test_models_are_compared_on_people_whom_neither_saw_and_an_older_one_comes_back(
    trained, tmp_path
):
    first_score = foodseg.evaluate("drawn").miou
    foodseg.train("drawn")
    foodseg.import_folder("drawn", draw_study(tmp_path / "more", 2, first=20))
    (new, old, _), in_use = model_choice.choices("drawn")
    assert (in_use, new.learned_from, old.learned_from) == (new, 9, 6)
    assert model_choice.comparison("drawn", (new.id, old.id)).sides is None
    assert model_choice.compare("drawn", (new.id, old.id)).photos == 2
    sides = model_choice.comparison("drawn", (new.id, old.id)).sides
    assert sides[0].sample.photo_ids == sides[1].sample.photo_ids == {10, 11}
    assert min(side.miou for side in sides) > 85

    model_choice.use("drawn", old.id)
    assert foodseg.analyze("drawn").photos == 0
    evaluation = foodseg.evaluate("drawn")
    assert (evaluation.learned_from, evaluation.miou) == (6, pytest.approx(first_score, abs=3))


@pytest.mark.store
def test_reviewed_photos_and_their_study_can_be_deleted(unreviewed):
    for meal in (1, 2):
        review(meal, accepted=True)
    browsing.delete_photo("s", 1)
    assert summarise("s").reviewed == 1
    delete_study("s")
    assert study_names() == []
