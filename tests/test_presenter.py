import pytest
from playwright.sync_api import expect

from browsing_steps import go_to, press
from drawn_meals import draw_meal
from foodseg.errors import DeniedError
from foodseg.study import presenting
from support import encoded


def test_only_a_public_study_is_presented_and_first_what_the_model_has_not_seen(trained):
    assert presenting.public_studies() == []
    for call in (presenting.slides, lambda study: presenting.show_stored(study, 7)):
        with pytest.raises(DeniedError, match="marked as public"):
            call("drawn")
    presenting.set_public("drawn", True)
    assert sorted(presenting.slides("drawn")) == [7, 8, 9]


@pytest.mark.browser
def test_keys_a_visitors_photo_the_camera_and_a_new_name(trained, home, new_tab, url, tmp_path):
    def stored():
        return {
            file: file.read_bytes()
            for file in home.rglob("*")
            if file.suffix in (".jpg", ".npy", ".db", ".db-wal")
        }

    (tmp_path / "own.jpg").write_bytes(encoded(draw_meal(30)[0]))
    first = new_tab(permissions=["camera"])
    first.goto(url)
    press(first, "Try a photo")
    first.locator("input[type=file]").set_input_files(tmp_path / "own.jpg")
    expect(first.locator(".fs-items")).to_contain_text("peas", timeout=120_000)
    go_to(first, "Present")
    first.get_by_text("is public").click()
    expect(first.get_by_role("link", name="Open the screen")).to_have_attribute(
        "href", "/present?study=drawn"
    )
    before, tab = stored(), first.context.new_page()
    tab.goto(f"{url}/present?study=drawn")
    expect(tab.get_by_role("heading")).to_have_text("The photo", timeout=120_000)
    tab.keyboard.press("ArrowRight")
    expect(tab.get_by_role("heading")).to_have_text("Features")
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#caption")).to_contain_text("From the study drawn")

    tab.locator("input[type=file]").set_input_files(tmp_path / "own.jpg")
    expect(tab.locator("#caption")).to_contain_text("Your photo is not kept")
    expect(tab.locator("#total")).to_contain_text("kcal")
    tab.keyboard.press("n")
    tab.keyboard.type("carrot coins\n")
    expect(tab.locator("#foods")).to_contain_text("carrot coins")
    expect(tab.locator("#total")).to_contain_text("Over")  # its energy is unknown, not zero

    tab.keyboard.press("c")
    expect(tab.locator("video")).to_be_visible()
    tab.keyboard.press("c")
    expect(tab.locator("#caption")).to_contain_text("Your photo is not kept")
    assert stored() == before
    tab.clock.install()
    tab.keyboard.press("l")
    tab.clock.run_for(31_000)
    expect(tab.get_by_role("heading")).to_have_text("The photo")
