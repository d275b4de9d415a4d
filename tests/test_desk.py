"""The review desk in Chromium. What it did is read back from the database."""

import re
from functools import partial

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import foodseg
from desk_steps import CARROTS, MODEL, PEAS, TRUE, Reviewer
from drawn_meals import draw_meal
from foodseg.formats.masks import decode_runs
from foodseg.study import browsing, desk, food_search, jobs, review_queue
from foodseg.study.browsing import PhotoDetails
from support import camera_tags, encoded, import_uploads, named_mask, wait_until

pytestmark = pytest.mark.browser


def stored(meal=1):
    """Its first photo's state, items by name, and pixels by name."""
    photo = desk.open_meal("s", meal, "Ann", "all", "day")["photos"][0]
    name_of = {food["number"]: food["name"] for food in food_search.known_foods("s")}
    items = {item["id"]: name_of[item["food"]] for item in photo["state"]["items"]}
    ids = decode_runs(photo["runs"], (photo["width"], photo["height"]))
    pixels = np.array([items.get(n, "") for n in range(256)])[ids]
    return photo["state"], sorted(items.values()), pixels


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def test_naming_accepting_and_moving_on(unreviewed, tab, url):
    ann = Reviewer(tab, url)
    ann.click(PEAS)
    expect(tab.locator(".item.picked .name")).to_have_text("peas")
    second = tab.locator(".choice span").nth(1).inner_text()
    ann.press("2")
    assert second.startswith(stored()[2][int(PEAS[1]), int(PEAS[0])])
    ann.keys.type("kidny bens\n")
    expect(tab.locator(".item.picked .name")).to_have_text("kidney beans")
    ann.keys.type("a <b>mush</b> 1")
    tab.get_by_role("option", name="as a new food").click()
    expect(tab.locator(".item.picked .name")).to_have_text("a <b>mush</b> 1")

    ann.button("Add unseen food").click()
    ann.keys.type("butter\n")
    expect(tab.get_by_text("not in the picture")).to_be_visible()
    ann.button("Flag").click()
    tab.get_by_label("Note", exact=True).fill("Ate half")
    ann.press("Escape", "Enter")
    expect(tab).to_have_url(re.compile("meal=2"))
    ann.wait()
    state, items, _ = stored()
    assert items == ["a <b>mush</b> 1", "butter", "carrots"]
    assert (state["accepted"], state["flagged"], state["note"]) == (True, True, "Ate half")

    ann.button("Unusable").click()
    ann.button("Too blurry").click()
    ann.wait()
    assert stored(2)[0]["unusable"] == "Too blurry"
    tab.go_back()
    expect(tab.get_by_text("Accepted by Ann")).to_be_visible()
    assert review_queue.standing("s", "Ann").median_seconds > 0


def test_brush_eraser_split_merge_delete_undo_and_history(unreviewed, tab, url):
    ann, start = Reviewer(tab, url), stored()[2]
    shown = tab.locator("button.name").all_inner_texts()
    ann.click(PEAS)
    ann.press("7")
    requests = []
    tab.on("request", lambda request: "/desk/edit" in request.url and requests.append(request))
    ann.drag((20, 20), (60, 20))
    assert (stored()[2][20, 20:60] == "peas").all()
    assert len(requests) == 1
    ann.press("8")
    ann.drag((10, 20), (70, 20))
    assert np.array_equal(stored()[2], start)

    ann.press("9")
    ann.drag(PEAS - (0, 40), PEAS + (0, 40))  # noqa: RUF005
    assert stored()[1] == ["carrots", "peas", "peas"]
    ann.keys.type("kidney\n")
    expect(tab.locator(".item.picked .name")).to_have_text("kidney beans")
    ann.wait()
    x, y = PEAS.astype(int)
    assert {*stored()[2][y, [x - 4, x + 4]]} == {"peas", "kidney beans"}

    ann.button("Merge with…").click()
    ann.click(CARROTS)
    assert stored()[1] == ["kidney beans", "peas"]
    assert np.array_equal(stored()[2] != "", start != "")
    ann.press("Delete")
    assert stored()[1] == ["peas"]
    ann.press("Control+z", "Control+z")
    assert stored()[1] == ["carrots", "kidney beans", "peas"]
    ann.press("Control+y")
    assert stored()[1] == ["kidney beans", "peas"]

    ann.button("History").click()
    expect(tab.get_by_role("row").filter(has_text="Split peas")).to_contain_text("Ann")
    ann.button("Restore").last.click()
    ann.sees(*shown)
    ann.wait()
    assert np.array_equal(stored()[2], start)


def test_clicks_and_a_box_outline_a_missed_food(unreviewed, tab, url):
    ann = Reviewer(tab, url)
    ann.press("Delete", "Delete")
    ann.click(PEAS)
    ann.click(PEAS + np.array([30, 0]))
    assert overlap(stored()[2] != "", TRUE == 1) > 0.85
    ann.click(CARROTS)
    assert (stored()[2] != "")[TRUE == 2].mean() > 0.5
    ann.press("Control+z", "Delete", "Delete")

    ann.drag((60, 10), (420, 350))
    whole = (stored()[2] != "")[TRUE == 1].mean()
    ann.click(PEAS, button="right")
    assert (stored()[2] != "")[TRUE == 1].mean() < whole - 0.3
    ann.press("Delete")

    top_left, bottom_right = (
        pick(np.argwhere(TRUE == 2), axis=0)[::-1] for pick in (np.min, np.max)
    )
    ann.drag(top_left, bottom_right)
    ann.keys.type("carrots\n")
    ann.sees("carrots")
    ann.wait()
    assert overlap(stored()[2] == "carrots", TRUE == 2) > 0.85


def test_a_reload_or_a_lost_connection_in_mid_edit_loses_nothing(unreviewed, tab, url):
    ann = Reviewer(tab, url)
    ann.click(PEAS)
    tab.route("**/desk/edit*", lambda route: route.abort())
    ann.keys.press("Delete")
    tab.get_by_label("Note", exact=True).press_sequentially("still typing")
    expect(tab.get_by_text("Not saved yet")).to_be_visible()
    tab.reload()
    expect(tab.get_by_text("Not saved yet")).to_be_visible()
    assert desk.history("s", 1, False) == []
    tab.unroute("**/desk/edit*")
    ann.sees("carrots")
    assert (stored()[1], stored()[0]["note"]) == (["carrots"], "still typing")


def test_two_reviewers_on_one_meal_are_told_and_can_choose(unreviewed, new_tab, url):
    ann, bo = Reviewer(new_tab(), url), Reviewer(new_tab(), url, "Bo")
    for reviewer, food in ((ann, PEAS), (bo, CARROTS)):
        reviewer.click(food)
        reviewer.press("Delete")
    expect(bo.tab.get_by_text("Ann changed P0 · lunch · 1 Mar 2027 before you")).to_be_visible()
    bo.sees("carrots")
    assert stored()[1] == ["carrots"]
    bo.button("Use my version").click()
    bo.sees("peas")
    bo.wait()
    assert stored()[1] == ["peas"]
    assert [each["author"] for each in desk.history("s", 1, False)] == ["Bo", "Bo", "Ann"]


def test_clicks_land_on_the_right_pixel_at_any_zoom_on_a_turned_photo(tab, url, tmp_path):
    def is_red(x, y):
        shot = tab.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
        _, green, red = cv2.imdecode(np.frombuffer(shot, np.uint8), cv2.IMREAD_COLOR)[0, 0]
        return red > 150 > green

    photo = np.full((4000, 3000, 3), 200, np.uint8)
    spots = [(1500, 2000), (2611, 402), (333, 3507)]
    for spot in spots:
        cv2.circle(photo, spot, 80, (200, 0, 0), -1)
    import_uploads(
        "s", [("a.jpg", encoded(np.rot90(photo).copy(), exif=camera_tags(6)))], PhotoDetails()
    )
    ann = Reviewer(tab, url, size=(3000, 4000))
    ann.press("7", *"[" * 8)
    for spot, turns in zip(spots, (0, 500, 1300), strict=True):
        ann.press("0")
        ann.mouse.move(*ann.on_screen(spot))
        ann.mouse.wheel(0, -turns)
        ann.wait()
        x, y = ann.on_screen(spot)
        wait_until(partial(is_red, x + 9, y), 10)  # so large a photo is painted late
        ann.click(spot)
    assert ann.on_screen((1, 0))[0] - ann.on_screen((0, 0))[0] > 3
    ann.keys.press("Enter")
    expect(tab.get_by_text("No meal is left")).to_be_visible()
    foodseg.export("s", tmp_path / "out")
    painted = (named_mask(tmp_path / "out", "a") != "background").view(np.uint8)
    centres = sorted(cv2.connectedComponentsWithStats(painted)[3][1:].tolist())
    # One pixel of the screen, or of the editing map (2.5 of the photo's), whichever is larger.
    assert (np.abs(np.subtract(centres, sorted(spots))).max(axis=1) <= [2.5, 6, 2.5]).all()


def test_side_by_side_hover_confidence_keyboard_and_touch(unreviewed, new_tab, url):
    after = browsing.find_photo("s", "1").details
    browsing.set_photo_details("s", 4, PhotoDetails("P0", "lunch", "after", after.taken))
    ann = Reviewer(tab := new_tab(has_touch=True), url)
    expect(tab.locator(".phase")).to_have_text(["before eating", "after eating"])
    left, right = (pane.bounding_box() for pane in tab.locator(".pane").all())
    assert left["y"] == right["y"]
    ann.mouse.move(*ann.on_screen(CARROTS))
    expect(tab.locator(".item.lit .name")).to_have_text("carrots")
    tab.get_by_role("button", name="peas", exact=True).first.hover()
    expect(tab.locator(".tag.lit")).to_have_text("peas")
    ann.button("Confidence").click()
    expect(tab.locator(".pane img").first).to_have_attribute("src", re.compile("confidence"))
    ann.press("%")

    tab.touchscreen.tap(*ann.on_screen(PEAS))
    ann.press("7", *["Shift+ArrowUp"] * 30, " ")
    assert "peas" in stored()[2][0]

    touch, (x, y) = tab.context.new_cdp_session(tab), ann.on_screen((240, 180))
    painted, width = stored()[2], tab.locator(".pane img").first.bounding_box()["width"]
    for kind, gap in (("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchEnd", 0)):
        points = [{"x": x + side * gap, "y": y, "id": side + 1} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    ann.wait()
    assert tab.locator(".pane img").first.bounding_box()["width"] == pytest.approx(
        3 * width, rel=0.05
    )
    assert np.array_equal(stored()[2], painted)


def test_an_empty_desk_opens_the_first_meal_once_it_is_analysed(tab, url):
    import_uploads("s", [("a.jpg", encoded(draw_meal(0)[0]))], PhotoDetails())
    jobs.start_analysis("s")
    tab.goto(f"{url}/review")
    expect(tab.get_by_text("No meal is left")).to_be_visible()
    below_the_progress_bar = tab.locator(".desk").bounding_box()["height"]
    expect(tab.get_by_role("button", name="peas", exact=True)).to_be_visible(timeout=MODEL)
    tab.wait_for_timeout(300)
    assert tab.locator(".desk").bounding_box()["height"] > below_the_progress_bar + 40


def test_the_queue_and_the_grid_of_one_food(unreviewed, tab, url):
    tab.goto(f"{url}/by_food?study=s&reviewer=Ann")
    tab.get_by_role("combobox", name="Food", exact=True).click()
    tab.get_by_role("option", name="peas").click()
    expect(tab.get_by_alt_text("peas")).to_have_count(4)
    tab.locator('[class*="st-key-crop-1-"]').click(position={"x": 50, "y": 50})
    tab.get_by_role("button", name="Ticked are not food").click()
    expect(tab.get_by_text("Saved 1 item.")).to_be_visible()
    assert stored()[1] == ["carrots"]
    expect(tab.get_by_alt_text("peas")).to_have_count(3)
    tab.get_by_role("button", name="Confirm the unticked").click()
    expect(tab.get_by_text("Confirmed", exact=True)).to_have_count(3)

    tab.get_by_role("link", name="Queue").click()
    tab.get_by_role("tab", name="A participant's day").click()
    expect(tab.get_by_role("heading", name="12:30")).to_be_visible()
    tab.get_by_role("tabpanel").get_by_role("link", name="Review").click()
    expect(tab.get_by_text("Edited by Ann")).to_be_visible()
