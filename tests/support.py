"""Things that several test files need."""

import csv
import io
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

import foodseg
from drawn_meals import FOODS, draw_meal
from foodseg.formats.sources import from_uploads
from foodseg.study.import_plan import ImportOptions, Plan
from foodseg.study.importing import import_plan

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
_NAMED = os.environ.get("FOODSEG_TEST_BROWSER", "chromium-headless-shell")  # half Chromium's time
_BROWSERS = _NAMED, "chromium", "chromium-browser", "google-chrome"
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)

# How a camera stores an upright scene under each EXIF orientation.
AS_STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def draw_study(folder, count, first=0):
    """Photo n is `meal{n}.jpg`, by participant `P{n}`, on day n + 1 of March 2027."""
    for part in ("photos", "masks"):
        (folder / part).mkdir(parents=True)
    manifest = ["photo,participant,taken_at,meal,phase"]
    for n in range(first, first + count):
        photo, mask = draw_meal(n)
        Image.fromarray(photo).save(folder / "photos" / f"meal{n}.jpg", quality=92)
        Image.fromarray(mask).save(folder / "masks" / f"meal{n}.png")
        manifest.append(f"meal{n}.jpg,P{n},2027-03-{n % 28 + 1:02} 12:30,lunch,before")
    classes = ["id,name", "0,background", *(f"{n},{food.name}" for n, food in FOODS.items())]
    (folder / "classes.csv").write_text("\n".join(classes))
    (folder / "manifest.csv").write_text("\n".join(manifest))
    return folder


def analyse_unlabelled_meals(folder):
    shutil.rmtree(draw_study(folder, 6) / "masks")
    foodseg.import_folder("s", folder)
    foodseg.analyze("s")


def encoded(pixels, format="JPEG", **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, format, **options)
    return buffer.getvalue()


def camera_tags(orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Make] = "Telltale"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2027:02:03 18:45:00"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (45.0, 24.0, 0.0)
    return exif.tobytes()


def read_csv(file):
    return list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))


def named_mask(folder, stem):
    """A written mask as an array of food names."""
    names = {int(row["id"]): row["name"] for row in read_csv(folder / "classes.csv")}
    lookup = np.array([names.get(n, "") for n in range(max(names) + 1)])
    return lookup[np.asarray(Image.open(folder / "masks" / f"{stem}.png"))]


def run_python(*arguments, input="", **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, input=input, capture_output=True, text=True, env=os.environ | environment
    )


def run_foodseg(*arguments, **environment):
    return run_python("-m", "foodseg", *arguments, **environment)


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def import_uploads(study, files, defaults):
    return import_plan(study, Plan(from_uploads(files), ImportOptions(defaults)))
