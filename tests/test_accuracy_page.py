"""The accuracy page and its report in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import foodseg
from browsing_steps import choose, press
from foodseg.study import browsing, food_lists
from foodseg.study.browsing import PhotoDetails
from review_steps import BEANS, PEAS, review
from support import read_csv

pytestmark = pytest.mark.browser
ODD = "<b>b</b> </script> $e$ **a**"


def click_cell(tab, true, said):
    row, column = (
        tab.locator(f".{axis}tick text", has_text=name) for axis, name in (("y", true), ("x", said))
    )
    x = column.evaluate("tick => tick.transform.baseVal[0].matrix.e")
    box = row.bounding_box()
    left = tab.locator(".main-svg").first.bounding_box()["x"]
    tab.mouse.click(left + x + 20, box["y"] + box["height"] / 2, delay=50)


def test_from_a_confusion_cell_to_its_photos_and_their_review(trained, tab, url):
    review(7, study="drawn", rename={PEAS: BEANS}, accepted=True)
    figures = foodseg.evaluate("drawn").as_dict()
    tab.set_viewport_size({"width": 1366, "height": 1200})
    tab.goto(f"{url}/accuracy")
    expect(tab.get_by_test_id("stMetric")).to_contain_text(
        [
            f"{figures[key]}%{low} to {high} · 3 photos"
            for key, (low, high) in figures["intervals"].items()
        ]
    )
    dialog = tab.get_by_role("dialog")
    for _ in range(2):
        click_cell(tab, "kidney beans", "peas")
        expect(dialog).to_contain_text("kidney beans called peas: 1 photo")
        expect(dialog.get_by_alt_text("Truth of meal6.jpg")).to_be_visible()
        expect(dialog.get_by_alt_text("Found in meal6.jpg")).to_be_visible()
        tab.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
    tab.get_by_role("radio", name="Items").click()
    expect(tab.get_by_role("heading", name="by items")).to_be_visible()
    choose(tab, "Photos of a mix-up", "kidney beans called peas")
    dialog.get_by_role("link", name="Review").click()
    expect(tab.locator(".desk")).to_contain_text("P6 · lunch")


def test_every_section_and_the_report_draw_and_keep_text_as_text(trained, new_tab, url, tmp_path):
    food_lists.edit_foods("drawn", [food_lists.StudyFood(PEAS, ODD, "peas")])
    browsing.set_photo_details("drawn", 7, PhotoDetails(ODD))
    tab = new_tab()
    tab.goto(f"{url}/accuracy")
    expect(tab.locator(".ytick text", has_text=ODD)).to_be_visible()
    shown = {
        "Foods": f"{ODD} (AP",
        "Outlines": ODD,
        "Review budget": "of the work goes away",
        "People and days": f"{ODD} (1)",
        "Worst photos": ODD,
        "Compare": "nothing to compare with",
        "Reviewers": "No meal has had",
        "Learning curve": "Measure the learning curve",
        "Methods": "1,000 bootstrap resamples of participants",
    }
    for name, text in shown.items():
        tab.get_by_role("tab", name=name).click()
        expect(tab.get_by_role("tabpanel", name=name)).to_contain_text(text)
    with tab.expect_download() as download:
        press(tab, "CSV")
    assert {row["Reason"] for row in read_csv(download.value.path())} == {
        "The model learned from it"
    }

    press(tab, "Report")
    with tab.expect_download() as download:
        press(tab, "Download the report")
    page = new_tab()  # in which any request or script error fails the test
    page.set_content(download.value.path().read_text())
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator(".plotly-graph-div").count())
    expect(page.locator(".ytick text", has_text=ODD).first).to_be_visible()
    expect(page.get_by_role("cell", name=ODD).first).to_be_visible()
    expect(page.locator("img")).to_have_count(0)


def test_a_model_that_saw_everything_is_offered_cross_validation(trained, tab, url):
    for photo in (5, 6, 7, 8, 9):
        browsing.delete_photo("drawn", photo)
    tab.goto(f"{url}/accuracy")
    expect(tab.get_by_text("any score would flatter it")).to_be_visible()
    expect(tab.get_by_test_id("stMetric")).to_have_count(0)
    tab.get_by_role("spinbutton", name="Rounds").fill("2")
    press(tab, "Train and score")
    expect(
        tab.get_by_text(re.compile("4 photos, analysed in cross-validation, by 2"))
    ).to_be_visible(timeout=200_000)
