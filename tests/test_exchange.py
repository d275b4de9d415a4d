"""Outlines to and from other tools' formats."""

import base64
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools.coco import COCO
from sqlalchemy import select

import foodseg
from drawn_meals import draw_meal
from foodseg.formats.annotations.polygons import filled, outlines
from foodseg.store.database import reading
from foodseg.store.schema.experiment import PhotoFood
from foodseg.study import food_lists, studies
from support import SHARED, encoded, named_mask

PHOTO = encoded(draw_meal(0)[0])
SQUARE = [[120, 90], [240, 90], [240, 180], [120, 180]]
RICE = np.full((360, 480), "background")
RICE[90:180, 120:240] = "rice"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def truth(study, out, stem):
    foodseg.export(study, out, source="truth")
    return named_mask(out, stem)


def png(value):
    rice = (RICE == "rice")[..., None] if np.ndim(value) else RICE == "rice"
    return encoded((rice * np.array(value)).astype(np.uint8), "PNG")


def coco(segmentation, **image):
    return {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 480, "height": 360} | image],
        "categories": [{"id": 0, "name": "rice"}],
        "annotations": [{"image_id": 7, "category_id": 0, "segmentation": segmentation}],
    }


def labelme(points, kind="polygon", **more):
    shapes = [{"label": "rice", "points": points, "shape_type": kind}]
    return {
        "shapes": shapes,
        "imagePath": "..\\img\\a.jpg",
        "imageWidth": 480,
        "imageHeight": 360,
    } | more


RUNS = [120 * 360 + 90, *[90, 270] * 119, 90, 180 + 240 * 360]
YOLO = "1 0.25 0.25 0.5 0.25 0.5 0.5 0.25 0.5\n"
LAYOUTS = {
    "COCO polygons": {
        "images/a.jpg": PHOTO,
        "annotations/all.json": coco([np.ravel(SQUARE).tolist()]),
    },
    "COCO runs": {"a.jpg": PHOTO, "all.json": coco({"size": [360, 480], "counts": RUNS})},
    "LabelMe": {"img/a.jpg": PHOTO, "json/a.json": labelme(SQUARE)},
    "LabelMe alone": {
        "a.json": labelme(SQUARE[::2], "rectangle", imageData=base64.b64encode(PHOTO).decode())
    },
    "YOLO": {
        "images/train/a.jpg": PHOTO,
        "labels/train/a.txt": YOLO,
        "data.yaml": "names: [no, rice]",
    },
    "YOLO with a list": {
        "images/a.jpg": PHOTO,
        "labels/a.txt": YOLO,
        "classes.txt": "peas\nrice\n",
    },
    "colours": {
        "photos/a.jpg": PHOTO,
        "masks/a.png": png([255, 136, 0]),
        "classes.csv": "Name;Color\nrice;#ff8800",
    },
    "CVAT": {
        "JPEGImages/a.jpg": PHOTO,
        "SegmentationClass/a.png": png([9, 8, 7]),
        "SegmentationObject/a.png": png([1, 2, 3]),
        "labelmap.txt": "# label:color_rgb:parts:actions\nbackground:0,0,0::\nrice:9,8,7::\n",
    },
    "FoodSeg103": {
        "Images/img_dir/train/a.jpg": PHOTO,
        "Images/ann_dir/train/a.png": png(66),
        "ImageSets/train.txt": "a.jpg",
        "Readme.txt": "FoodSeg103",
        "category_id.txt": "0\tbackground\n66  rice\n",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_pixels(layout, tmp_path):
    report = foodseg.import_folder("s", write(tmp_path / "in", LAYOUTS[layout]))
    assert (report.added, report.masks, report.problems) == (1, 1, [])
    assert np.array_equal(truth("s", tmp_path / "out", "a"), RICE)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"c.json": coco([])}, "only a box"),
        ({"c.json": coco({"size": [360, 480], "counts": "12"})}, "do not add up"),
        ({"c.json": coco([[0, 0, 1e12, 0, 5, 5]])}, "far outside"),
        ({"c.json": coco([[0, 0, 9, 0, 5, 5]], width=99)}, "The mask is 99×360"),
        ({"c.json": coco([[0, 0, 9, 0, 5, 5]], file_name="b.jpg")}, "no photo for b.jpg"),
        ({"c.json": {"images": []}}, "'categories' is missing"),
        ({"c.json": "{"}, "not valid JSON"),
        ({"a.json": labelme(SQUARE[:1], "point")}, "is a point"),
        ({"labels/a.txt": "0 .5 .5 .1 .1", "classes.txt": "rice"}, "Line 1 is a box"),
        ({"labels/a.txt": YOLO, "classes.txt": "rice"}, "not among the classes"),
        ({"masks/a.png": png([1, 2, 3]), "classes.csv": "name,r,g,b\nrice,1,2,4"}, "#010203"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_annotation_is_refused_with_the_cause_and_its_photo_goes_in(files, cause, tmp_path):
    report = foodseg.import_folder("s", write(tmp_path / "in", {"photos/a.jpg": PHOTO, **files}))
    assert (report.added, report.masks, len(report.problems)) == (1, 0, 1)
    assert cause in report.problems[0].reason


@given(arrays(bool, (9, 12)))
def test_polygons_fill_to_the_very_mask_that_they_trace(mask):
    again = np.zeros_like(mask)
    for polygon in outlines(mask):
        again |= filled(polygon, (12, 9))
    assert np.array_equal(again, mask)


@pytest.mark.parametrize("format", ["masks", "palette-masks", "coco", "coco-polygons", "labelme"])
def test_export_then_import_gives_the_same_pixels(format, folder, tmp_path):
    noise = np.random.default_rng(0).choice([0, 1, 2, 5], (12, 16)).astype(np.uint8)
    Image.fromarray(noise.repeat(30, 0).repeat(30, 1)).save(folder / "masks" / "meal1.png")
    foodseg.import_folder("s", folder)
    foodseg.export("s", tmp_path / "out", format)
    back = foodseg.import_folder("s", tmp_path / "out")
    assert (back.added, back.masks, back.problems) == (0, 0, [])

    if format.endswith("masks"):
        foodseg.import_folder("other", folder / "photos")
    assert foodseg.import_folder("other", tmp_path / "out").masks == 3
    for stem in ("meal0", "meal1"):
        assert np.array_equal(truth("other", tmp_path / "again", stem), named_mask(folder, stem))


@pytest.mark.parametrize("format", ["coco", "coco-polygons"])
def test_pycocotools_reads_the_export_as_we_do(format, folder, tmp_path):
    foodseg.import_folder("s", folder)
    foodseg.export("s", tmp_path / "out", format)
    read = COCO(tmp_path / "out" / "annotations.json")
    assert len(read.anns) == 6
    for annotation in read.anns.values():
        stem = read.imgs[annotation["image_id"]]["file_name"].removesuffix(".jpg")
        expected = named_mask(folder, stem) == read.cats[annotation["category_id"]]["name"]
        assert np.array_equal(read.annToMask(annotation), expected)


@pytest.mark.parametrize(
    ("folders", "option", "foods"),
    [
        (["fried_rice", "pizza", "bibimbap"], None, ["bibimbap", "fried rice", "pizza"]),
        (["P01", "P02"], None, []),
        (["breakfast", "lunch"], None, []),
        (["ugali", "sukuma"], True, ["sukuma", "ugali"]),
    ],
)
def test_folders_name_foods_only_where_they_look_so_or_are_said_to(
    folders, option, foods, tmp_path
):
    files = {f"{name}/{n}.jpg": encoded(draw_meal(n)[0]) for n, name in enumerate(folders)}
    foodseg.import_folder("s", write(tmp_path / "in", files), food_folders=option)
    listed = food_lists.listed_foods("s")
    assert [food.name for food in listed] == foods
    with reading() as session:
        assert sorted(session.scalars(select(PhotoFood.food))) == [food.number for food in listed]


@pytest.mark.shared
def test_real_labelme_files_match_their_published_masks(tmp_path):
    source = shutil.copytree(SHARED / "formats" / "labelme", tmp_path / "in")
    assert not foodseg.import_folder("s", source).problems
    assert studies.summarise("s").with_masks == 3
    for file in source.glob("*.json"):
        expected = named_mask(SHARED / "lunch" / "train", file.stem)
        assert (truth("s", tmp_path / "out", file.stem) == expected).mean() > 0.99
