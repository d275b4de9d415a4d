"""Scale, grams and their learning, on scenes whose true sizes are known."""

import math

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from drawn_meals import draw_meal
from foodseg.formats.marker_sheet import marker_pdf
from foodseg.nutrition.portion_model import Plate, PortionModel, Sighting, learn_portions
from foodseg.study.intake.estimating import marker_scale
from foodseg.vision.marker import find_marker, white_balanced
from foodseg.vision.measuring import even_scale, extent_of

DOTS = 4  # a millimetre of the table
DISC_MM = 50  # radius


def photograph(tilt, turn, seed=0, light=(1, 1, 1)):
    """A table with a marker of 15 mm squares and a disc 160 mm from it, and the disc's mask."""
    rng = np.random.default_rng(seed)
    table = np.full((500 * DOTS, 500 * DOTS, 3), (150, 120, 90), np.uint8)
    card = np.pad(np.indices((4, 5)).sum(axis=0) % 2, 1, constant_values=1)
    card = (25 + 195 * card).repeat(15 * DOTS, 0).repeat(15 * DOTS, 1)
    table[205 * DOTS :, 118 * DOTS :][: len(card), : card.shape[1]] = card[..., None]
    disc = cv2.circle(
        np.zeros_like(table[..., 0]), (330 * DOTS, 250 * DOTS), DISC_MM * DOTS, 255, -1
    )
    table[disc > 0] = 60, 140, 40
    pose = Rotation.from_euler("zx", [turn, tilt], degrees=True).as_matrix()
    pose[:, 2] = 0, 0, 480
    centred = [[1 / DOTS, 0, -250], [0, 1 / DOTS, -250], [0, 0, 1]]
    view = np.array([[2000, 0, 1280], [0, 2000, 960], [0, 0, 1]]) @ pose @ centred
    photo, mask = (
        cv2.resize(
            cv2.warpPerspective(each, view, (2560, 1920)), (1280, 960), interpolation=cv2.INTER_AREA
        )
        for each in (table, disc)
    )
    noisy = cv2.GaussianBlur(photo, (0, 0), 0.8) * light + rng.normal(0, 3, photo.shape)
    return noisy.clip(0, 255).astype(np.uint8), mask > 127


@pytest.mark.parametrize("tilt", [0, 15, 30, 45])
def test_the_marker_gives_the_scale_within_3_per_cent_at_a_tilt(tilt):
    for turn in (0, 70, 160, 265):
        photo, disc = photograph(tilt, turn, seed=turn)
        area, _ = extent_of(disc, marker_scale(photo, 15).to_mm)
        assert math.sqrt(100 * area / math.pi) == pytest.approx(DISC_MM, rel=0.03)


def test_the_marker_takes_the_colour_out_of_the_light():
    warm, disc = photograph(20, 0, light=(1.1, 1, 0.7))
    colour = white_balanced(warm)[disc].mean(axis=0)
    assert colour / colour[1] == pytest.approx(np.divide((60, 140, 40), 140), abs=0.02)
    plain = draw_meal(0)[0]
    assert white_balanced(plain) is plain
    faint = (128 + (photograph(0, 0)[0].astype(float) - 128) / 6).astype(np.uint8)
    assert find_marker(faint) is None


def test_the_printed_marker_is_found_at_its_size(monkeypatch):
    pages, save = [], Image.Image.save
    monkeypatch.setattr(
        Image.Image, "save", lambda page, *a, **k: (pages.append(page), save(page, *a, **k))
    )
    pdf = marker_pdf(20)
    assert pdf.startswith(b"%PDF")
    assert b"/MediaBox [ 0 0 538.58" in pdf  # 190 mm
    scan = np.asarray(pages[0].convert("RGB").reduce(5))
    extent = extent_of(np.ones(scan.shape[:2], bool), marker_scale(scan, 20).to_mm)
    assert extent.area_cm2 == pytest.approx(19 * 25.5, rel=0.01)


def test_a_discs_area_and_inset_are_those_of_geometry():
    disc = np.hypot(*np.ogrid[-150:150, -200:200]) < 100
    assert extent_of(disc, even_scale((800, 600), 0.25)) == pytest.approx(
        (25 * math.pi, 5 / 3), 0.02
    )
    assert extent_of(disc & False, even_scale((800, 600), 0.25)) is None


def plates(count, noise, seed=0):
    """Food 2 weighs twice its guess and food 3 half. Only each plate's total is known."""
    rng, made = np.random.default_rng(seed), []
    for number in range(count):
        guesses = rng.uniform(20, 200, 2)
        seen = [Sighting(food, g, 1, g, 1, None) for food, g in zip((2, 3), guesses, strict=True)]
        grams = guesses @ (2, 0.5) * rng.lognormal(0, noise)
        made.append(Plate(seen, grams, 3 * grams, {}, b"%d" % number))
    return made


def test_each_foods_factor_is_learned_from_totals_alone():
    model = PortionModel.from_bytes(learn_portions(plates(400, 0.05))[0].to_bytes())
    grams, kcal = model.estimate([Sighting(food, 100, 1, 100, 1, None) for food in (2, 3)])
    assert grams[0] > 2 * grams[1]
    assert grams.sum() == pytest.approx(250, rel=0.05)
    assert kcal.sum() == pytest.approx(750, rel=0.05)


def test_the_range_holds_most_new_plates_and_no_plate_checks_itself():
    given = plates(150, 0.3)
    model, unseen = learn_portions(given)
    shares = np.array([p.grams / model.estimate(p.sightings)[0].sum() for p in plates(300, 0.3, 1)])
    assert ((model.limits[0] < shares) & (shares < model.limits[1])).mean() == pytest.approx(
        0.8, abs=0.07
    )
    given[0] = Plate(given[0].sightings, 9999, 9999, {}, given[0].owner)
    assert learn_portions(given)[1][0].tolist() == unseen[0].tolist()
