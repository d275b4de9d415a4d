"""Time pages and commands on invented studies: `python -m benchmarks.scale [PHOTOS...]`."""

import statistics
import sys
import time
from functools import partial

from playwright.sync_api import Page

from benchmarks.invented import invent_study
from benchmarks.measuring import URL, browsing, run, scratch, seconds, wait_for
from benchmarks.reporting import report, report_machine

# What each page draws last.
READY = {
    "Gallery": '[class*="st-key-card-"] >> nth=23 >> .fs-foods',
    "Studies": "text=Withdraw a participant",
    "Queue": "text=Tick a meal",
    "By food": '[class*="st-key-crop-"] >> nth=9',
    "Intake": ".barlayer .point",
    "Food list": "text=Add the everyday foods",
    "Nutrients": "text=Every food has a match",
    "Portions": "text=Estimate them again",
    "Learning": "text=Train a new model",
    "Team": "text=Add an account",
    "Accuracy": ".heatmaplayer image",
    "Add photos": '[class*="st-key-card-"] >> nth=7 >> .fs-foods',
    "Review desk": ".pane .tag",
}


def open_page(tab: Page, name: str) -> None:
    tab.get_by_test_id("stSidebarNav").get_by_role("link", name=name).dispatch_event("click")
    wait_for(tab, READY[name])


def open_photo(tab: Page) -> None:
    tab.locator('[class*="st-key-card-"] a').first.dispatch_event("click")
    wait_for(tab, "img[alt^=Overlay]")


def time_pages() -> dict[str, float]:
    """The median of three visits, after one that loads the browser's scripts."""
    visits: dict[str, list[float]] = {}
    with browsing() as tab:
        tab.route("**/desk/ready?*", lambda route: route.fulfill(json={}))  # no model is loaded
        tab.goto(URL)
        for name in [*READY] * 4:
            time.sleep(0.4)
            visits.setdefault(name, []).append(seconds(partial(open_page, tab, name)))
            if name == "Gallery":
                time.sleep(0.4)
                visits.setdefault("A photo", []).append(seconds(partial(open_photo, tab)))
    return {name: statistics.median(times[1:]) for name, times in visits.items()}


def main(sizes: list[int]) -> None:
    report_machine()
    for photos in sizes:
        with scratch() as out:
            invent_study("s", photos)
            report(f"{photos:,} photos, pages", **time_pages())
            commands: dict[str, list[object]] = {
                "analyze, with nothing new": ["analyze", "s"],
                "evaluate": ["evaluate", "s", "--json"],
                "report": ["export", "s", out / "report", "--format", "report"],
                "totals": ["export", "s", out / "totals.csv", "--format", "totals"],
                "items": ["export", "s", out / "items.csv", "--format", "items"],
                "masks": ["export", "s", out / "masks"],
                "backup": ["backup", out / "backup.zip"],
                "check": ["check"],
                "withdraw": ["withdraw", "s", "P1", "--yes"],
            }
            report(
                f"{photos:,} photos, commands", **{k: run(*v).seconds for k, v in commands.items()}
            )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 10_000, 100_000])
