import io
import json
import re
import shlex

import numpy as np
import pyarrow
import pytest
from playwright.sync_api import expect
from pyarrow import parquet
from typer.testing import CliRunner

import foodseg
from browsing_steps import go_to, press
from drawn_meals import FOODS, draw_meal
from foodseg import FoodsegError, cli
from foodseg.formats.masks import encode_mask
from foodseg.study import presenting, studies
from foodseg.study.browsing import PhotoDetails
from foodseg.study.demo import foodseg103
from foodseg.vision.drawn import meals
from foodseg.vision.marker import find_marker
from foodseg.vision.measuring import extent_of
from hubs import local_hub
from support import ROOT, draw_study, encoded, import_uploads, run_foodseg, run_python


def test_a_drawn_meal_has_exact_masks_weights_and_scale():
    foods = meals.MENUS["dinner"][0]
    before, after = (meals.draw_meal(1, 0, foods, left) for left in ([1, 1, 1], [0.5, 1, 0]))
    served, left = meals.grams_on(before), meals.grams_on(after)
    assert (set(served), set(left)) == (set(foods), set(foods[:2]))
    assert left["salmon"] == pytest.approx(served["salmon"] / 2, rel=0.1)
    to_mm = np.diag([meals.MARKER_MM] * 2 + [1]) @ find_marker(before.photo).to_table
    area = extent_of(before.mask == 9, to_mm)[0]
    assert area * meals.FOODS[9].grams_a_cm2 == pytest.approx(served["salmon"], rel=0.06)


@pytest.mark.browser
def test_from_an_empty_install_through_the_demo_to_a_review_its_accuracy_and_an_export(tab, url):
    tab.goto(url)
    press(tab, "Open the demo")
    expect(tab.get_by_text("“demo” is ready, with 72 photos.")).to_be_visible(timeout=400_000)
    expect(tab.get_by_text("The meals of this study are drawn")).to_be_visible()
    expect(tab.get_by_text("60 of 72 photos reviewed")).to_be_visible()
    tab.get_by_role("link", name="Review meals").click()
    expect(tab.get_by_text("45 of 54 reviewed")).to_be_visible()
    expect(tab.locator("button.name")).to_have_count(3)
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("46 of 54 reviewed")).to_be_visible()
    go_to(tab, "Accuracy")
    expect(tab.get_by_text("says nothing of accuracy on real ones")).to_be_visible()
    assert foodseg.evaluate("demo").miou > 70
    go_to(tab, "Intake")
    expect(tab.get_by_test_id("stMetric").filter(has_text="HEI")).to_contain_text("15 of 16 days")
    press(tab, "Export")
    with tab.expect_download() as download:
        press(tab, "Totals as csv")
    assert len(download.value.path().read_text().splitlines()) == 1 + 5 * 3 + 1
    assert presenting.public_studies() == ["demo"]
    import_uploads("demo", [("mine.jpg", encoded(draw_meal(0)[0]))], PhotoDetails())
    assert presenting.public_studies() == []


def test_a_demo_never_goes_into_someones_study_and_real_photos_are_not_made_public(folder):
    studies.create_study("Demo")
    with pytest.raises(FoodsegError, match="already another study"):
        foodseg.demo()
    assert foodseg.demo(folder / "photos" / "meal0.jpg", "mine").photos == 1
    assert (studies.summarise("mine").analysed, presenting.public_studies()) == (1, [])


def test_foodseg103_is_fetched_as_a_study_folder(tmp_path):
    photo, mask = draw_meal(0)
    columns = {"image": encoded(photo), "label": encode_mask(mask)}
    table = pyarrow.table({name: [{"bytes": data, "path": "a"}] for name, data in columns.items()})
    parquet.write_table(table, buffer := io.BytesIO())
    names = {0: "background"} | {n: food.name for n, food in FOODS.items()}
    served = {".parquet": buffer.getvalue(), ".json": json.dumps(names).encode()}
    program = f"import sys, pathlib, {foodseg103.__name__} as m\n"
    program += "m.write_foodseg103(pathlib.Path(sys.argv[1]), print)"
    (tmp_path / "out").mkdir()
    with local_hub(lambda path: served[path[path.rindex(".") :]]) as hub:
        settings = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "cache")}
        hub.status = 404
        assert "could not be fetched" in run_foodseg("demo", "--foodseg103", **settings).stderr
        hub.status = 200
        assert run_python("-c", program, tmp_path / "out", **settings).returncode == 0
    assert hub.requests[-1].startswith(f"/datasets/{foodseg103.HUB_ID}/resolve/")
    assert str(foodseg.import_folder("s", tmp_path / "out")) == "Added 1 photo and 1 mask."


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    """On fewer meals than `demo --write` draws."""
    monkeypatch.chdir(tmp_path)
    draw_study(tmp_path / "example" / "train", 3)
    draw_study(tmp_path / "example" / "test", 1, first=3)
    python = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    exec(python)
    example = (ROOT / "docs/commands.md").read_text().partition("## Example")[2].partition("##")[0]
    for command in re.findall(r"^    foodseg (?!demo)(.*)", example, re.MULTILINE):
        done = CliRunner().invoke(cli.app, shlex.split(command), catch_exceptions=False)
        assert done.exit_code == 0, done.stderr
    figures = json.loads(done.stdout)
    assert (
        figures["photos"] == 1 and min(figures["miou"], figures["macc"], figures["food_iou"]) > 50
    )
