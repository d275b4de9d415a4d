"""Every engine through the same interface, and the page that shows their steps."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

import foodseg
from browsing_steps import go_to, press
from drawn_meals import FOODS, draw_meal
from foodseg import FoodsegError
from foodseg.progress import silent
from foodseg.store.database import reading
from foodseg.study import desk, explaining, food_lists, jobs, model_choice, studies
from foodseg.study.accuracy.evaluation import latest_evaluation
from foodseg.study.setups import current_setup
from foodseg.vision.engines import ENGINES
from foodseg.vision.stages import Knobs
from support import draw_study, encoded, named_mask, read_csv, wait_until

PAPERS = "multilevel", "cam-ncut"


@pytest.fixture(scope="session")
def every_engine_home(trained_home, tmp_path_factory):
    place = tmp_path_factory.mktemp("engines")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOODSEG_HOME", str(place / "home"))
        shutil.copytree(trained_home / "just-trained", place / "home")
        for engine in PAPERS:
            foodseg.train("drawn", engine)
        foodseg.import_folder("drawn", trained_home / "test")
        foodseg.analyze("drawn")
    return place / "home"


@pytest.fixture
def every_engine(every_engine_home, home):
    shutil.copytree(every_engine_home, home)


def predictor(engine):
    with reading() as session:
        return current_setup(session, 1, engine).recipe().predictor(silent)


@pytest.mark.parametrize(("engine", "least"), [("multilevel", 80), ("cam-ncut", 45)])
def test_a_paper_engine_is_scored_and_then_chosen(every_engine, engine, least, tmp_path):
    evaluation = foodseg.evaluate("drawn", engine)
    assert (evaluation.engine, evaluation.photos) == (engine, 3)
    assert evaluation.miou > least
    assert latest_evaluation("drawn").engine == "fusion"  # scoring changes no page

    (choice,) = [each for each in model_choice.choices("drawn")[0] if engine in each.label]
    model_choice.use("drawn", choice.id)
    assert foodseg.analyze("drawn", engine).photos == 6
    assert (latest_evaluation("drawn").miou, studies.summarise("drawn").waiting) == (
        evaluation.miou,
        0,
    )

    (tmp_path / "new.jpg").write_bytes(encoded(draw_meal(30)[0]))
    foodseg.import_folder("drawn", tmp_path / "new.jpg")
    jobs.start_analysis("drawn")
    assert jobs.activity("drawn").open[0].options == {"engine": engine}
    jobs.cancel("drawn")
    foodseg.analyze("drawn", engine)
    assert desk.open_meal("drawn", 10, "Ann", "waiting", "day")["photos"][0]["state"]["items"]

    food_lists.remove_foods("drawn", [2])
    foodseg.segment(tmp_path / "new.jpg", tmp_path / "out", study="drawn", engine=engine)
    found = {row["food"] for row in read_csv(tmp_path / "out" / "items.csv")}
    assert "peas" not in found
    assert "unidentified food" in found


@pytest.mark.parametrize("engine", PAPERS)
def test_a_paper_engine_must_be_trained_first(folder, engine, tmp_path):
    foodseg.import_folder("s", folder)
    for work in (foodseg.analyze, foodseg.evaluate):
        with pytest.raises(FoodsegError, match="train it on a study first"):
            work("s", engine)
    with pytest.raises(FoodsegError, match="train it on a study first"):
        foodseg.segment(folder, tmp_path / "out", engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_odd_pictures_give_a_result_and_its_stages(every_engine, engine):
    meal, mask = draw_meal(0)
    y, x = np.argwhere(mask == 1).mean(axis=0).astype(int)
    noise = np.random.default_rng(0).integers(0, 256, (90, 70, 3), np.uint8)
    flat = [np.full((*size, 3), 128, np.uint8) for size in ((1, 1), (2, 3), (5, 1280), (240, 320))]
    one_food = meal[y - 30 : y + 30, x - 30 : x + 30].copy()
    ready = predictor(engine)
    for photo in (*flat, noise, one_food, meal[::30, ::30].copy()):
        (prediction,) = ready.predict([photo])
        assert prediction.item_map.max() == len(prediction.items)
        assert prediction.confidence_map.max() <= 100
        assert all(0 <= item.confidence <= 1 for item in prediction.items)
        result = ready.explain(photo).stages(Knobs())[-1].picture
        assert (result.items, result.item_map.tolist()) == (
            prediction.items,
            prediction.item_map.tolist(),
        )


@pytest.mark.parametrize("engine", ENGINES)
def test_each_knob_changes_a_stage_and_spares_the_first(every_engine, engine):
    explanation = explaining.explain("drawn", engine, 7)
    assert explaining.explain("drawn", engine, 7) is explanation
    before = explanation.stages(Knobs())
    turned = {
        "threshold": 0.9,
        "gamma": 1e-4,
        "vectors": 5,
        "segments": 3,
        "heap_segments": 2,
        "seed": (1, 1),
    }
    for knob in ENGINES[engine].knobs:
        after = explanation.stages(Knobs(**{knob: turned[knob]}))
        assert after[0] is before[0]
        assert after != before, knob


def test_the_cut_follows_a_seed(every_engine):
    photo, mask = draw_meal(6)
    workings = predictor("cam-ncut").explain(photo)
    for food, other in ((1, 2), (2, 1)):
        y, x = np.argwhere(mask == food).mean(axis=0) / mask.shape
        found = workings.stages(Knobs(seed=(x, y)))[-1].picture.item_map > 0
        assert found[mask == food].mean() > 0.6
        assert found[mask == other].mean() < 0.1


def test_fusion_learns_from_a_manifests_lists_alone(tmp_path):
    given = draw_study(tmp_path / "given", 9)
    shutil.rmtree(given / "masks")
    (given / "classes.csv").unlink()
    # Text can tell nothing from these names.
    code = {1: "dish A", 2: "dish B", 5: "dish C"}
    lists = (";".join(code[n] for n in FOODS if n in draw_meal(seed)[1]) for seed in range(9))
    rows = [f"meal{seed}.jpg,{foods}" for seed, foods in enumerate(lists)]
    (given / "manifest.csv").write_text("\n".join(["photo,foods", *rows]))
    foodseg.import_folder("s", given)
    with pytest.raises(FoodsegError, match="no masks to learn from"):
        foodseg.train("s", "multilevel")
    assert str(foodseg.train("s")) == (
        "Learned from 9 photos (9 with only a list of foods). Their 3 foods are now the food list."
    )
    foodseg.segment(
        draw_study(tmp_path / "new", 3, first=20) / "photos", tmp_path / "out", study="s"
    )
    for seed in range(20, 23):
        said, mask = named_mask(tmp_path / "out", f"meal{seed}"), draw_meal(seed)[1]
        for number in set(mask.flat) - {0}:
            assert (said[mask == number] == code[number]).mean() > 0.75


@pytest.mark.browser
def test_the_page_shows_each_engine_and_follows_a_slider_and_a_click(every_engine, tab, url):
    def source(stage):
        return tab.get_by_alt_text(stage, exact=True).get_attribute("src")

    def changes(stage, act):
        before = source(stage)
        act()
        wait_until(lambda: source(stage) != before, 30)

    tab.goto(f"{url}/photo?id=7")
    tab.get_by_role("link", name="See how this is worked out").click()
    expect(tab.get_by_alt_text("Where food is")).to_be_visible(timeout=120_000)
    expect(tab.get_by_role("combobox", name="Photo")).to_have_value("meal6.jpg")
    tab.get_by_role("radio", name="multilevel").click()
    expect(tab.get_by_alt_text("Votes after cut 1")).to_be_visible()
    changes("One hypothesis", lambda: tab.get_by_role("slider").press("Home"))
    tab.get_by_role("radio", name="cam-ncut").click()
    expect(tab.get_by_alt_text("Trimap")).to_be_visible()
    changes("Biased cut", lambda: tab.get_by_alt_text("Seeds").click(position={"x": 5, "y": 5}))
    changes("Biased cut", lambda: press(tab, "Reset the seeds"))
    tab.get_by_role("radio", name="Side by side").click()
    expect(tab.get_by_alt_text("Result of")).to_have_count(3)

    go_to(tab, "Learning")
    press(tab, "Use cam-ncut, model 1 instead")
    expect(tab.get_by_text("In use: cam-ncut, model 1")).to_be_visible()
