"""The dashboard in Chromium, with the real server, worker and engine."""

import io
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import foodseg
from browsing_steps import choose, go_to, press
from drawn_meals import draw_meal
from foodseg.study import browsing, food_lists, studies
from foodseg.study.browsing import PhotoDetails, PhotoFilter
from servers import SERVE, serving
from support import camera_tags, draw_study, encoded, import_uploads, wait_until

pytestmark = pytest.mark.browser
ANALYSIS = 300_000  # ms; the first one may download the models


def cards(tab):
    return tab.locator('[class*="st-key-card-"]')


def picture(tab, kind):
    source = tab.get_by_alt_text(f"{kind} of").evaluate("image => image.src")
    return Image.open(io.BytesIO(tab.request.get(source).body()))


def test_upload_a_photo_wait_and_see_its_foods_outlined(tab, url, tmp_path):
    photo, mask = draw_meal(0)
    (tmp_path / "meal.jpg").write_bytes(encoded(np.rot90(photo).copy(), exif=camera_tags(6)))
    (tmp_path / "notes.jpg").write_text("no photo")
    tab.goto(f"{url}/upload")
    tab.locator("input[type=file]").set_input_files([tmp_path / "meal.jpg", tmp_path / "notes.jpg"])
    choose(tab, "Participant", "Ann")
    choose(tab, "Meal", "dinner")
    press(tab, "Add and analyse 2 files")
    expect(tab.get_by_text("Skipped notes.jpg: It is not a JPEG")).to_be_visible()
    expect(cards(tab)).to_contain_text("peas", timeout=ANALYSIS)
    expect(cards(tab)).to_contain_text("Ann · dinner · 3 Feb 2027 · 18:45")
    expect(tab.get_by_role("button", name="Cancel")).to_be_hidden()

    cards(tab).click()
    expect(tab.locator(".fs-items")).to_contain_text("peas")
    pictures = {}
    for kind in ("Overlay", "Original", "Confidence"):
        tab.get_by_text(kind, exact=True).click()
        pictures[kind] = picture(tab, kind)
        assert pictures[kind].size == (480, 360)
        assert not pictures[kind].getexif()
    drawn_on = np.abs(np.subtract(pictures["Overlay"], pictures["Original"], dtype=int)).max(2) > 10
    assert drawn_on[mask > 0].mean() > 0.7
    assert drawn_on[mask == 0].mean() < 0.1
    tab.reload()
    expect(tab.get_by_alt_text("Overlay of meal.jpg")).to_be_visible()


def test_gallery_and_photo_pages(trained, tab, url, tmp_path):
    foodseg.import_folder("drawn", draw_study(tmp_path / "more", 20, first=30) / "photos")
    tab.goto(f"{url}/gallery")
    expect(cards(tab)).to_have_count(24)
    press(tab, "Page 2")
    expect(cards(tab)).to_have_count(5)
    choose(tab, "Food", "carrots")
    expect(tab.get_by_text("6 of 29 photos")).to_be_visible()

    cards(tab).filter(has_text="meal8.jpg").click()
    press(tab, "Next")
    expect(tab.get_by_role("heading", name="meal6.jpg")).to_be_visible()
    press(tab, "Edit details")
    choose(tab, "Participant", "Zoë")
    press(tab, "Save")
    expect(tab.get_by_text("Zoë · lunch · before eating · 7 Mar 2027 · 12:30")).to_be_visible()
    press(tab, "Delete")
    press(tab, "Delete for good")
    expect(tab.get_by_text("5 of 28 photos")).to_be_visible()

    go_to(tab, "Studies")
    with tab.expect_download() as download:
        press(tab, "Download a zip")
    assert "masks/meal8.png" in zipfile.ZipFile(download.value.path()).namelist()


def test_create_a_study_list_foods_add_a_folder_and_train(tab, url, folder):
    tab.goto(f"{url}/studies")
    press(tab, "New study")
    tab.get_by_role("textbox", name="Name").fill("Pilot")
    press(tab, "Create")
    expect(tab.get_by_role("heading", name="Pilot")).to_be_visible()
    go_to(tab, "Food list")
    tab.get_by_role("textbox").fill("Peas\n\npeas\ncarrots")
    press(tab, "Add these foods")
    expect(tab.get_by_text("Added 2 foods.")).to_be_visible()

    go_to(tab, "Add photos")
    tab.get_by_text("A folder").click()
    tab.locator("input[webkitdirectory]").set_input_files(folder)
    press(tab, "Add and analyse 8 files")
    expect(tab.get_by_text("Added 3 photos and 3 masks.")).to_be_visible()
    press(tab, "Cancel")
    expect(tab.get_by_text("Cancelled. What was finished is kept.")).to_be_visible()
    expect(tab.get_by_role("button", name="Cancel", exact=True)).to_be_hidden()
    go_to(tab, "Learning")
    press(tab, "Train a new model")
    expect(tab.get_by_text("On 1 photo by participants whom neither")).to_be_visible(
        timeout=ANALYSIS
    )
    expect(tab.get_by_text("In use: fusion, model 1, which learned from 2 photos")).to_be_visible()
    press(tab, "Use fusion, names alone instead")
    expect(tab.get_by_text("In use: fusion, names alone")).to_be_visible()


def test_work_survives_a_closed_tab_and_a_restart(trained, tab, tmp_path):
    more = draw_study(tmp_path / "more", 24, first=30)
    with serving(*SERVE) as server:
        tab.goto(f"{server.url}/upload")
        tab.locator("input[type=file]").set_input_files(shutil.make_archive(more, "zip", more))
        press(tab, "Add and analyse")
        expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
        tab.close()
        wait_until(lambda: studies.summarise("drawn").waiting < 22)
    assert studies.summarise("drawn").waiting > 0
    with serving(*SERVE):
        wait_until(lambda: studies.summarise("drawn").waiting == 0)


def test_what_users_type_stays_text_on_every_page(trained, tab, url):
    odd = "**a** <b>b</b> ![c](c.png) :red[d] $e$ :smile: www.f.example"
    peas = food_lists.listed_foods("drawn")[0]
    food_lists.edit_foods("drawn", [food_lists.StudyFood(peas.number, odd, "peas")])
    (photo,) = browsing.photo_page("drawn", PhotoFilter(participant="P6"), 0, 1)
    browsing.set_photo_details("drawn", photo.id, PhotoDetails(odd, odd))
    import_uploads(odd, [("*a* [b](c).jpg", encoded(draw_meal(0)[0]))], PhotoDetails())
    shown = {
        "studies": 1,
        "gallery": 8,
        f"photo?id={photo.id}": 4,
        f"review?meal={photo.meal_id}": 4,
    }
    for page, times in shown.items():
        tab.goto(f"{url}/{page}{'&' if '?' in page else '?'}study=drawn")
        main = tab.locator(".desk") if "review" in page else tab.get_by_test_id("stMain")
        wait_until(lambda m=main, n=times: m.inner_text().replace("\u2060", "").count(odd) >= n, 30)
    tab.goto(f"{url}/gallery")
    expect(cards(tab)).to_contain_text("*a* [b](c).jpg".replace("*", "_"))


def test_an_empty_install_and_a_bad_link_say_what_to_do(tab, url):
    for page in (
        "gallery",
        "foods",
        "accuracy",
        "photo",
        "review",
        "meals",
        "by_food",
        "learning",
        "how_it_works",
        "intake",
        "nutrients",
        "portions",
    ):
        tab.goto(f"{url}/{page}")
        expect(tab.get_by_text("There is no study yet.")).to_be_visible()
    studies.create_study("s")
    tab.goto(f"{url}/photo?id=x'--")
    expect(tab.get_by_text("This photo is not in the current study.")).to_be_visible()
