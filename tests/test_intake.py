"""From reviewed meals to days and exports."""

import re
from datetime import date, time

import cv2
import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

import foodseg
from browsing_steps import choose, go_to, press
from desk_steps import PEAS as ON_THE_PEAS
from desk_steps import Reviewer
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.formats import asa24
from foodseg.nutrition.builtin import builtin_codes, builtin_entries
from foodseg.study import browsing, food_lists
from foodseg.study.accuracy.exhibits.portions import WeighedCheck
from foodseg.study.browsing import Moment, PhotoDetails
from foodseg.study.intake import matching, meals
from foodseg.study.intake.days import read_intake
from foodseg.study.intake.exhibits import IntakeView
from foodseg.study.revising import save_edit
from review_steps import BEANS, CARROTS, PEAS, edit_of, opened, review
from support import draw_study, encoded, named_mask, read_csv, run_foodseg

A_PEA_PORTION = builtin_entries()[builtin_codes()["peas"]]


def accept(meal, position=0, changes=None, **state):
    """`changes` are fields of items, by their food."""
    found = opened(meal)
    photo = found["photos"][position]
    items = [item | (changes or {}).get(item["food"], {}) for item in photo["state"]["items"]]
    edit = edit_of(found | {"photos": [photo]}, items=items, **{"accepted": True} | state)
    save_edit("s", photo["id"], edit)


def servings(unreviewed=False):
    return {serving.food: serving for _, _, serving in read_intake("s", unreviewed).rows}


def put_on(photo, day, meal, participant="P0"):
    taken = Moment(date(2027, 3, day), time(23, 30))
    browsing.set_photo_details("s", photo, PhotoDetails(participant, meal, None, taken))


@pytest.mark.store
def test_each_scale_gives_its_amount_and_an_accepted_one_stays(unreviewed):
    accept(1)
    usual = servings()[PEAS]
    assert (usual.served, usual.source) == (A_PEA_PORTION.usual_grams, "usual portion")
    foodseg.change_settings("s", mm_per_pixel=0.7)
    review(1, note="A note changes nothing", accepted=True)
    assert servings()[PEAS] == usual

    meals.reopen_amounts("s")
    by_camera = servings()[PEAS]
    assert by_camera.source == "area, by the fixed camera"
    assert 30 < by_camera.served < 110  # a heap 8 cm across
    assert by_camera.low < by_camera.served < by_camera.high
    accept(1, ruler={"ends": [[0, 0.5], [0.5, 0.5]], "mm": 240 * 0.7})
    assert (servings()[PEAS].served, servings()[PEAS].source) == (
        by_camera.served,
        "area, by a measured length",
    )
    accept(1, changes={PEAS: {"grams": 80, "measure": "0.5 × 1 cup", "eaten": 25}})
    meals.reopen_amounts("s")
    assert (servings()[PEAS].eaten, servings()[PEAS].source) == (20, "0.5 × 1 cup")
    with pytest.raises(FoodsegError, match="5 to 25 mm"):
        foodseg.change_settings("s", marker_mm=float("nan"))


def test_leftovers_are_matched_on_a_turned_plate_and_can_be_corrected(unreviewed, tmp_path):
    photo, mask = draw_meal(0)
    top_half = np.arange(len(mask))[:, None] < np.median(np.nonzero(mask == 1)[0])
    photo[cv2.dilate(((mask == 2) | ((mask == 1) & top_half)).view(np.uint8), None) > 0] = (
        238,
        238,
        235,
    )
    (given := tmp_path / "given").mkdir()
    (given / "after.jpg").write_bytes(encoded(photo[::-1, ::-1].copy()))
    (given / "manifest.csv").write_text(
        "photo,participant,taken_at,meal,phase\nafter.jpg,P0,2027-03-01 13:00,lunch,after"
    )
    foodseg.import_folder("s", given)
    for other in range(2, 7):
        browsing.delete_photo("s", other)
    assert servings(True)[PEAS].eaten is None  # not analysed, so not none
    foodseg.analyze("s")
    found = servings(True)
    assert found[PEAS].share_eaten == pytest.approx(0.5, abs=0.12)
    assert found[CARROTS].share_eaten > 0.85

    accept(1, changes={PEAS: {"grams": 100}})
    assert read_intake("s").left_out == {"not reviewed": 1}
    accept(1, 1, {PEAS: {"grams": 30}})
    assert servings()[PEAS].eaten == 70
    accept(1, 1, {PEAS: {"food": BEANS, "confirmed": True}})
    assert servings()[PEAS].eaten == 100
    assert "not counted: kidney beans" in read_intake("s").rows[0][1].remarks[0]
    accept(1, 1, unusable="Blurred", accepted=False)
    assert servings()[PEAS].eaten is None


@pytest.mark.store
def test_items_sum_to_totals_and_what_is_unknown_stays_empty(unreviewed, tmp_path):
    food_lists.edit_foods("s", [food_lists.StudyFood(BEANS, "=beans", "")])
    put_on(4, 1, "dinner")
    put_on(3, 4, "lunch", "007")
    put_on(6, 4, "dinner", "007")
    for meal in (1, 2, 3):
        accept(meal, changes={PEAS: {"grams": 150}, BEANS: {"grams": 50}})
    accept(4)
    done = run_foodseg("export", "s", tmp_path, "--format", "items")
    assert (
        "Left out: 2 meals not reviewed. Energy is unknown, and left empty, for 2 days."
        in done.stdout
    )
    assert foodseg.export_intake("s", tmp_path, "totals").rows == 3
    items, totals = (
        pd.read_csv(tmp_path / f"{n}.csv", dtype={"UserName": str}) for n in ("items", "totals")
    )
    assert (list(items), list(totals)) == (list(asa24.ITEMS), list(asa24.TOTALS))
    assert totals[["UserName", "RecallStatus", "NumFoods", "DataComp"]].values.tolist() == [
        ["007", 5, 2, 2],
        ["P0", 2, 4, 1],
        ["P1", 2, 2, 2],
    ]
    ours = items[items["UserName"] == "P0"]
    assert ours[["Occ_No", "Occ_Name"]].values.tolist() == [[1, 3], [1, 3], [2, 4], [2, 4]]
    assert set(ours["Occ_Time"]) == {"03/01/2027 12:30", "03/01/2027 23:30"}
    assert pytest.approx(1.5 * A_PEA_PORTION.per_100_g["KCAL"]) in ours["KCAL"].tolist()
    for code in ("KCAL", "PROT", "TFAT", "CARB"):
        assert totals[code].tolist() == pytest.approx(
            [np.nan, ours[code].sum(), np.nan], nan_ok=True
        )
    assert totals["IRON"].isna().all()
    assert (
        "=beans: not matched to a food table" in read_csv(tmp_path / "totals-days.csv")[2]["Lacks"]
    )
    cells = [
        cell for row in openpyxl.load_workbook(tmp_path / "items.xlsx")["Items"] for cell in row
    ]
    assert {cell.data_type for cell in cells if cell.value in ("=beans", "007")} == {"s"}
    assert foodseg.export_intake("s", tmp_path / "all.csv", "items", unreviewed=True).rows == 12


def test_days_are_flagged_and_scored(unreviewed, tmp_path):
    codes = "KCAL,SFAT,MFAT,PFAT,SODI," + ",".join(list(asa24.EVERY)[65:])
    rows = "".join(
        f"\n{name},100,1,2,1,50" + ",0" * 37 for name in ("peas", "carrots", "kidney beans")
    )
    (tmp_path / "ours.csv").write_text(f"name,{codes}{rows}")
    foodseg.import_nutrients(tmp_path / "ours.csv", "s")
    matching.confirm(
        "s",
        {
            m.number: matching.search_tables("s", m.facts.name)[0]
            for m in matching.food_matches("s")
        },
    )
    for photo, (day, meal) in enumerate(
        [(1, "lunch"), (1, "dinner"), (2, "lunch"), (2, "Dinner"), (4, "lunch")], 1
    ):
        put_on(photo, day, meal)
        accept(
            photo, changes={n: {"grams": 1500 if day == 2 else 200} for n in (PEAS, CARROTS, BEANS)}
        )
    intake = read_intake("s")
    assert intake.totals["KCAL"].tolist() == [800, 6000, 400]
    assert intake.flags == [
        [],
        ["over 4,000 kcal"],
        ["no photos for 1 day before", "under 500 kcal"],
    ]
    browsing.delete_photo("s", 6)
    assert read_intake("s").flags[2][0] == "no dinner"
    view = IntakeView(intake, None)
    # Full marks for fatty acids, sodium, refined grains and sugars; 9% of energy is saturated fat.
    assert view.mean_hei() == (40 + 10 * 7 / 8, 3)
    assert view.participant_table().table.iloc[0, :5].tolist() == ["P0", 3, 3, 2, 2400]


def test_train_learns_portions_from_weights_alone(unreviewed, tmp_path):
    """A gram is 20 pixels of what was found: names alone miss parts of drawn foods."""
    foodseg.export("s", tmp_path / "found")
    areas = [(named_mask(tmp_path / "found", f"meal{n}") != "background").sum() for n in range(6)]
    rows = [f"meal{n}.jpg;stew;{area / 20:.1f};100" for n, area in enumerate(areas)]
    rows += [f"meal{n}.jpg;Orange juice;900;400" for n in range(3)]  # never learned as food
    (tmp_path / "weights.csv").write_text(
        "\n".join(["photo;food;grams;kcal", *rows, "gone.jpg;stew;1;1"])
    )
    report = foodseg.import_folder("s", tmp_path / "weights.csv")
    assert (report.weighed, report.notes) == (6, ["Weighed, but not in the study: gone.jpg."])
    assert str(foodseg.train("s")) == "Learned portions from 6 weighed photos."
    errors = WeighedCheck.of("s").summary().table
    assert errors.iloc[0, :3].tolist() == ["Mass", "Learned, cross-validated", 6]
    assert errors["Error"][0] < 15
    new = draw_study(tmp_path / "new", 1, first=20)
    foodseg.segment(new / "photos", tmp_path / "out", study="s")
    found = pd.read_csv(tmp_path / "out" / "items.csv")
    assert found["grams"].sum() == pytest.approx(found["pixels"].sum() / 20, rel=0.15)
    assert found["kcal"].sum() == pytest.approx(100, rel=0.3)


@pytest.mark.browser
def test_amounts_at_the_desk_reach_the_intake_page_and_its_export(unreviewed, tab, url):
    ann = Reviewer(tab, url)
    ann.click(ON_THE_PEAS)
    amount, nutrients = tab.locator(".item.picked .amount"), tab.get_by_label("Eaten in this meal")
    expect(amount).to_contain_text("usual portion")
    ann.press("*")
    for end in ((68, 180), (412, 180)):
        ann.click(end)
    tab.get_by_label("Millimetres").fill("240")
    ann.press("Enter")
    expect(amount).to_have_text(re.compile(r"^≈ \d+ g · \d+ kcal$"))
    before = nutrients.inner_text()
    ann.press("#")
    tab.get_by_label("Household measure").select_option("1 cup")
    tab.get_by_label("How many").fill("2")
    tab.get_by_label("Per cent eaten").fill("50")
    ann.press("Enter")
    cup = A_PEA_PORTION.cup_grams
    expect(amount).to_contain_text(f"{2 * cup:.0f} g · 50% eaten")
    expect(nutrients).not_to_have_text(before)
    ann.press("Enter")
    expect(tab).to_have_url(re.compile("meal=2"))
    ann.wait()
    assert (servings()[PEAS].eaten, servings()[PEAS].source) == (cup, "2 × 1 cup")

    accept(2)
    go_to(tab, "Intake")
    expect(tab.get_by_test_id("stMetric").first).to_contain_text("Mean of 1 of 2 days")
    tab.get_by_role("link", name="Match 1 food").click()
    tab.get_by_role("button", name="Search").first.click()
    tab.get_by_role("dialog").get_by_role("button", name="Beans, NFS").first.click()
    expect(tab.get_by_text("Every food has a match.")).to_be_visible()
    go_to(tab, "Portions")
    tab.get_by_role("spinbutton", name="Side of a square").fill("12")
    tab.keyboard.press("Enter")
    with tab.expect_download() as download:
        press(tab, "Print 12 mm markers")
    assert download.value.path().read_bytes().startswith(b"%PDF")
    go_to(tab, "Intake")
    expect(tab.get_by_test_id("stMetric").first).to_contain_text("Mean of 2 of 2 days")
    choose(tab, "Participant", "P0")
    expect(tab.get_by_test_id("stMetric").first).to_contain_text("Mean of 1 of 1 day")
    tab.get_by_role("tab", name="Diet quality").click()
    expect(tab.get_by_text("need USDA's full tables")).to_be_visible()
    press(tab, "Export")
    with tab.expect_download() as download:
        press(tab, "Items as csv")
    assert len(read_csv(download.value.path())) == 4
