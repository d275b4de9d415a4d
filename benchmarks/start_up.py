"""Cold starts, and the import of large photos: `python -m benchmarks.start_up STUDY_FOLDER`."""

import shutil
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image
from playwright.sync_api import sync_playwright

import foodseg
from benchmarks.measuring import URL, run, scratch, seconds, serving, wait_for
from benchmarks.reporting import report, report_machine

PHOTOS = 48


def first_page() -> float:
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        with serving():
            tab.goto(URL)
            wait_for(tab, "h1")
            return round(time.perf_counter() - began, 2)


def phone_photos(originals: list[Path], folder: Path, orientation: int) -> Path:
    """12 megapixels, with grain that brings each to a phone's 3 MB."""
    folder.mkdir()
    grain = np.random.default_rng(0).integers(0, 12, (3000, 4000, 1), np.uint8)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    for number, original in enumerate(originals[:4]):
        pixels = np.asarray(Image.open(original).resize((4000, 3000))).clip(0, 243) + grain
        Image.fromarray(pixels).save(file := folder / f"{number}.jpg", quality=92, exif=exif)
        for copy in range(1, PHOTOS // 4):  # bytes after its end change only its hash
            file.with_stem(f"{number}-{copy}").write_bytes(file.read_bytes() + bytes([copy]))
    return folder


def main(source: Path) -> None:
    report_machine()
    photos = sorted((source / "photos").iterdir())
    with scratch() as out:
        report("--help", seconds=statistics.median(run("--help").seconds for _ in range(5)))
        one = [run("segment", photos[0], "--out", out / "one").seconds for _ in range(3)]
        report("one photo from a cold command", seconds=statistics.median(one))
        for name, orientation in (("upright", 1), ("sideways", 6)):
            folder = phone_photos(photos, out / name, orientation)
            taken = seconds(partial(foodseg.import_folder, name, folder))
            report(f"import, 12 megapixels, {name}", photos_a_second=round(PHOTOS / taken, 1))
        report(
            "from start to the first page",
            seconds=statistics.median(first_page() for _ in range(3)),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
