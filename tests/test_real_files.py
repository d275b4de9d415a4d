"""The files that people really bring."""

import csv
import io
import unicodedata
import zipfile
from datetime import date, datetime, time

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageCms
from playwright.sync_api import expect

import foodseg
from browsing_steps import press
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.formats.dates import Moment
from foodseg.formats.food_lists import read_food_list
from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.manifests import Manifest
from foodseg.formats.masks import encode_mask
from foodseg.formats.photos import decode_photo
from foodseg.formats.sources import from_uploads
from foodseg.formats.tables import csv_bytes
from foodseg.formats.weights import Weights
from foodseg.study import browsing, studies
from foodseg.study.browsing import PhotoDetails
from foodseg.study.exporting import FORMATS
from foodseg.study.import_plan import ImportOptions, Plan
from foodseg.study.importing import import_plan
from support import AS_STORED, camera_tags, encoded, import_uploads, named_mask, run_foodseg

PHOTO, MASK = draw_meal(0)
CLASSES = "classes.csv", b"id,name\n1,peas\n2,carrots"


def imported_masks(study, files, out, **options):
    report = import_plan(study, Plan(from_uploads([CLASSES, *files]), ImportOptions(**options)))
    if report.masks:
        foodseg.export(study, out, source="truth")
    return report, [np.asarray(Image.open(file)) for file in sorted(out.glob("masks/*"))]


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
@pytest.mark.parametrize("shape", ["oblong", "square"])
def test_masks_fit_in_all_orientations_whether_drawn_before_or_after_turning(
    shape, format, tmp_path
):
    photo, mask = (each[:, 60:420] if shape == "square" else each for each in (PHOTO, MASK))
    files = []
    for orientation, stored in AS_STORED.items():
        data = encoded(stored(photo).copy(), format, exif=camera_tags(orientation))
        for when, drawn in (("after", mask), ("before", stored(mask).copy())):
            name = f"{orientation}-{when}"
            files += [
                (f"{name}/photos/{name}.JPG", data),
                (f"{name}/masks/{name}.png", encode_mask(drawn)),
            ]
    manifest = csv_bytes(
        ["photo", "participant"], [[name.split("/")[2]] * 2 for name, _ in files[::2]]
    )
    report, masks = imported_masks("s", [*files, ("manifest.csv", manifest)], tmp_path / "out")
    assert (report.problems, len(masks)) == ([], 16)
    assert all(np.array_equal(each, mask) for each in masks)


def test_a_mask_that_fits_either_way_is_asked_about(tmp_path):
    blank = encoded(np.full_like(PHOTO, 128), exif=camera_tags(3))
    files = [("photos/a.jpg", blank), ("masks/a.png", encode_mask(MASK))]
    assert "fits it either way" in str(imported_masks("s", files, tmp_path / "out")[0].problems)
    (mask,) = imported_masks("s", files, tmp_path / "out", masks_drawn="unturned")[1]
    assert np.array_equal(mask, np.rot90(MASK, 2))


@pytest.mark.parametrize(
    ("mode", "format"), [("CMYK", "JPEG"), ("L", "JPEG"), ("LA", "PNG"), ("P", "PNG")]
)
def test_other_colour_modes_keep_their_look(mode, format):
    buffer, original = io.BytesIO(), Image.fromarray(PHOTO).convert(mode)
    original.save(buffer, format, quality=95)
    decoded = np.asarray(decode_photo(buffer.getvalue()).image, int)
    assert np.abs(decoded - original.convert("RGB")).mean() < 2


def test_a_wide_gamut_photo_is_brought_to_srgb():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = bytearray(profile.replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be")))
    display_p3 = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.292, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, primary in display_p3.items():
        start = int.from_bytes(profile[profile.index(tag) + 4 :][:4]) + 8
        profile[start : start + 12] = np.round(np.multiply(primary, 65536)).astype(">i4").tobytes()
    srgb_red_in_p3 = np.full((20, 20, 3), (234, 51, 35), np.uint8)
    image = decode_photo(encoded(srgb_red_in_p3, "PNG", icc_profile=bytes(profile))).image
    assert np.abs(np.subtract(image.getpixel((0, 0)), (255, 0, 0))).max() < 8


def test_a_48_megapixel_photo_without_a_time_goes_in():
    report = import_uploads(
        "s", [("a.jpg", encoded(np.full((6000, 8000), 99, np.uint8)))], PhotoDetails()
    )
    assert (report.added, browsing.find_photo("s", "1").details) == (1, PhotoDetails())


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_a_zip_from_macos_keeps_its_names():
    """They are decomposed, and in UTF-8 without the flag that says so."""
    name = unicodedata.normalize("NFD", "Crème 飯.JPEG").encode()
    stand_in = "x" * len(name)
    files = {f"a/{stand_in}": encoded(PHOTO), f"__MACOSX/a/._{stand_in}": "", "a/.DS_Store": ""}
    data = zipped(files | {"a/Manifest.CSV": "photo;participant\nCrème 飯.jpeg;007"})
    report = import_uploads("s", [("a.zip", data.replace(stand_in.encode(), name))], PhotoDetails())
    assert (str(report), report.notes, browsing.participants("s")) == (
        "Added 1 photo.",
        [],
        ["007"],
    )


@pytest.mark.parametrize("name", ["../a.jpg", "a/../../a.jpg", "..\\a.jpg"])
def test_a_zip_with_a_path_that_leaves_it_is_refused(name):
    report = import_uploads("s", [("a.zip", zipped({name: encoded(PHOTO)}))], PhotoDetails())
    assert (report.added, "leaves its folder" in str(report.problems)) == (0, True)


def test_a_file_or_a_sheet_past_the_limits_is_refused(tmp_path):
    with (tmp_path / "a.jpg").open("wb") as file:
        file.truncate(201 * 10**6)
    assert "larger than 200 MB" in str(foodseg.import_folder("s", tmp_path / "a.jpg").problems)
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        workbook.add_worksheet().write("Z1000000", "name")
    with pytest.raises(FoodsegError, match="stray one far out"):
        read_food_list(buffer.getvalue(), "foods.xlsx")


@st.composite
def saved(draw, header, rows):
    """A table as some spreadsheet program might save it: its bytes, and its extension."""
    delimiter = draw(st.sampled_from([",", ";", "\t", "xlsx"]))
    spelling = draw(
        st.sampled_from([str.lower, str.upper, lambda name: name.replace("_", " ").title()])
    )
    table = [*draw(st.sampled_from([[], [["Week 12"], []]])), list(map(spelling, header))]
    for row in rows:
        table += [row, *[[""] * len(header)] * draw(st.integers(0, 1))]
    if delimiter == "xlsx":
        options = {"strings_to_formulas": False, "default_date_format": "d/m/yy h:mm"}
        with xlsxwriter.Workbook(buffer := io.BytesIO(), options) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
        return buffer.getvalue(), "xlsx"
    dates = draw(
        st.sampled_from(
            ["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M", "%b %d, %Y %I:%M %p", "%d-%b-%Y %H:%M:%S"]
        )
    )

    def text(cell):
        if isinstance(cell, float):
            return str(cell).replace(".", "," if delimiter == ";" else ".")
        return cell.strftime(dates) if isinstance(cell, datetime) else cell

    writer = csv.writer(
        lines := io.StringIO(),
        delimiter=delimiter,
        lineterminator=draw(st.sampled_from(["\r\n", "\n"])),
    )
    writer.writerows(map(text, row) for row in table)
    return lines.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig"]))), "csv"


NAMES = st.sampled_from(
    ["007", "1e3", "NA", "Zoë", "飯", 'pie, "home-made"; 1|2', "=1+1", "<b>x</b>", "1/2"]
)
SOME_NAMES = st.lists(NAMES, min_size=1, max_size=4, unique=True)
AMOUNTS = st.integers(0, 9000).map(lambda n: n / 100)
TIMES = st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)).map(
    lambda t: t.replace(second=0, microsecond=0)
)


@given(st.data(), st.lists(st.tuples(NAMES, TIMES), min_size=1, max_size=4))
def test_a_manifest_reads_the_same_however_it_is_saved(data, rows):
    table = [[f"{n}.jpg", *row] for n, row in enumerate(rows)]
    content, kind = data.draw(saved(["photo", "participant", "taken_at"], table))
    entries = Manifest(content, f"manifest.{kind}").entries.values()
    assert [(e.details.participant, e.details.taken.day) for e in entries] == [
        (who, t.date()) for who, t in rows
    ]
    assert [e.details.taken.clock or time.min for e in entries] == [t.time() for _, t in rows]


@given(st.data(), SOME_NAMES)
def test_so_do_foods_weights_and_nutrients(data, foods):
    rows = [[food, data.draw(AMOUNTS)] for food in foods]
    content, kind = data.draw(saved(["name", "protein"], rows))
    assert [food.name for food in read_food_list(content, f"foods.{kind}")] == foods
    (table,) = read_food_tables(from_uploads([(f"own.{kind}", content)]))
    assert [[entry.name, entry.per_100_g["PROT"]] for entry in table.entries] == rows
    content, kind = data.draw(saved(["photo", "food", "grams"], [["a.jpg", *row] for row in rows]))
    assert [
        list(each[:2]) for each in Weights(content, f"weights.{kind}").by_photo["a.jpg"]
    ] == rows


@settings(max_examples=8)
@pytest.mark.parametrize("format", FORMATS)
@given(foods=SOME_NAMES, blocks=arrays(np.uint8, (6, 8), elements=st.integers(0, 4)))
def test_any_mask_and_names_come_back_from_an_export(format, tmp_path_factory, foods, blocks):
    mask = np.kron(blocks % (len(foods) + 1), np.ones((3, 3), np.uint8))
    place = tmp_path_factory.mktemp("trip")
    files = [("classes.csv", csv_bytes(["id", "name"], enumerate(foods, start=1)))]
    files += [("photos/é.jpg", encoded(PHOTO[:18, :24])), ("masks/é.png", encode_mask(mask))]
    import_uploads(there := f"{place.name} a", files, PhotoDetails())
    import_uploads(back := f"{place.name} b", files[1:2], PhotoDetails())
    foodseg.export(there, place / "out", format)
    assert foodseg.import_folder(back, place / "out").problems == []
    foodseg.export(back, place / "again")
    written = ["background", *(food.replace("=", "'=") for food in foods)]
    assert np.array_equal(named_mask(place / "again", "é"), np.array(written)[mask])


@given(
    st.sampled_from(["classes.csv", "masks/meal0.png", "a.json", "manifest.csv", "weights.csv"]),
    st.data(),
)
def test_a_damaged_file_of_any_kind_gives_a_message_and_no_crash(name, data):
    coco = (
        '{"images":[{"id":1,"file_name":"b.jpg"}],"categories":[{"id":1,"name":"a"}],"annotations":'
    )
    coco += '[{"image_id":1,"category_id":1,"segmentation":{"size":[18,24],"counts":[9,400,23]}}]}'
    files = dict([CLASSES]) | {
        "photos/meal0.jpg": encoded(PHOTO[:18, :24]),
        "photos/b.jpg": encoded(PHOTO[:18, 1:25]),
        "masks/meal0.png": encode_mask(MASK[:18, :24]),
        "a.json": coco.encode(),
        "manifest.csv": b"photo,participant,taken_at\nmeal0.jpg,7,2027-01-31 12:30",
        "weights.csv": b"photo,food,grams\nmeal0.jpg,peas,12.5",
    }
    at, noise = (
        data.draw(st.integers(0, len(files[name]))),
        data.draw(st.text('09-,"[]{}e.\n\0é', max_size=3)),
    )
    files[name] = files[name][:at] + noise.encode() + files[name][at + 1 :]
    try:
        report = import_uploads("s", files.items(), PhotoDetails())
        assert report.added + report.already_there == 2
    except FoodsegError as error:
        assert str(error).endswith(".")


@pytest.fixture
def doubtful(folder):
    (folder / "manifest.csv").write_text(
        "photo;participant;taken_at\nmeal0.jpg;007;03/04/2027 12:30"
    )
    return folder


def test_the_command_previews_and_asks_about_day_and_month(doubtful):
    assert "add --day-first or --month-first" in run_foodseg("import", "s", doubtful).stderr
    shown = run_foodseg("import", "s", doubtful, "--month-first", "--preview").stdout
    assert "007" in shown and "4 Mar 2027" in shown and "3 photos, 1 participant, 3 masks" in shown
    assert studies.study_names() == []
    foodseg.import_folder("s", doubtful, day_first=True)
    assert browsing.find_photo("s", "1").details.taken == Moment(date(2027, 4, 3), time(12, 30))


@pytest.mark.browser
def test_the_page_does_so_too(doubtful, tab, url):
    tab.goto(f"{url}/upload")
    tab.locator("input[type=file]").set_input_files(
        [doubtful / "manifest.csv", doubtful / "photos/meal0.jpg"]
    )
    expect(tab.get_by_text("could have the day or the month first")).to_be_visible()
    expect(tab.get_by_role("button", name="Add and analyse")).to_have_count(0)
    tab.get_by_text("Day first").click()
    expect(tab.get_by_text("Found 1 photo, 1 participant.")).to_be_visible()
    assert studies.study_names() == []
    press(tab, "Add and analyse")
    expect(tab.get_by_text("007 · 3 Apr 2027 · 12:30")).to_be_visible()
