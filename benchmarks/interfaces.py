"""Time Python calls, commands and pages: `python -m benchmarks.interfaces STUDY_FOLDER`.

The study has 20 photos, then 2,000. Only 20 are analysed; the others get copies of their results.
"""

import sqlite3
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

import foodseg
from benchmarks.measuring import (
    URL,
    browsing,
    repeated,
    report,
    report_machine,
    run,
    scratch,
    wait_for,
)

ORIGINALS = 20
READY = {
    "Gallery": '[class*="st-key-card-"] >> nth=19 >> .fs-foods',
    "Studies": "text=Train on them",
    "Review desk": ".pane .tag",
    "Queue": "text=Tick a meal",
    "By food": '[class*="st-key-crop-"] img',
    "Food list": "text=Add the everyday foods",
    "Accuracy": ".heatmaplayer image",
    "Add photos": "text=Latest photos",
}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return round(time.perf_counter() - started, 2)


def open_page(tab: Page, name: str) -> None:
    tab.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    wait_for(tab, READY[name])


def open_photo(tab: Page) -> None:
    tab.locator('[class*="st-key-card-"]').first.click()
    tab.wait_for_function("document.querySelector('img[alt^=Overlay]')?.naturalWidth")


def time_pages() -> dict[str, float]:
    """The median of three visits, after one that loads the browser's scripts."""
    visits: dict[str, list[float]] = {}
    with browsing() as tab:
        tab.goto(URL)
        for name in [*READY] * 4:
            time.sleep(1)
            visits.setdefault(name, []).append(seconds(partial(open_page, tab, name)))
            if name == "Gallery":
                time.sleep(1)
                visits.setdefault("Photo", []).append(seconds(partial(open_photo, tab)))
    return {name: statistics.median(times[1:]) for name, times in visits.items()}


def copy_results(home: Path) -> None:
    """Give each photo the result of the analysed one with the same pixels."""
    with closing(sqlite3.connect(home / "foodseg.db")) as database:
        database.executescript("""
            CREATE TEMP TABLE copies AS
                SELECT new.id AS photo, new.id + 1000000 AS new, p.id AS old, p.run_id AS run
                FROM photos new JOIN photos old USING (sha256)
                JOIN predictions p ON p.photo_id = old.id WHERE new.run_id IS NULL;
            INSERT INTO predictions SELECT new, photo, run, lowest_confidence, created_at
                FROM copies JOIN predictions ON id = old;
            INSERT INTO prediction_maps SELECT new, small_item_map, confidence_map, item_map
                FROM copies JOIN prediction_maps ON prediction_id = old;
            INSERT INTO items SELECT new, position, food, pixels, confidence, candidates, look
                FROM copies JOIN items ON prediction_id = old;
            INSERT INTO tallies SELECT NULL, photo, new, pixels, items, foods, regions
                FROM copies JOIN tallies ON prediction_id = old;
            UPDATE photos SET run_id = (SELECT max(run) FROM copies) WHERE run_id IS NULL;
        """)


def main(source: Path) -> None:
    report_machine()
    with scratch() as out:
        for count in (ORIGINALS, 2000):
            folder = repeated(source, count, out / f"given{count}", originals=ORIGINALS)
            calls = {"import": seconds(partial(foodseg.import_folder, "s", folder))}
            if count == ORIGINALS:
                run("analyze", "s")
            copy_results(out / "home")
            calls["evaluate"] = seconds(partial(foodseg.evaluate, "s"))
            for format in ("masks", "coco"):
                folder = out / f"{format}{count}"
                calls[f"export {format}"] = seconds(partial(foodseg.export, "s", folder, format))
            report(f"{count} photos, Python", **calls)
            commands = {"help": ["--help"], "evaluate": ["evaluate", "s", "--json"]}
            report(f"{count} photos, commands", **{k: run(*v).seconds for k, v in commands.items()})
            report(f"{count} photos, pages", **time_pages())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
