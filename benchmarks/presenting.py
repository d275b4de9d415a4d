"""The demo, and the presenter's screen: `python -m benchmarks.presenting PHOTO...`."""

import statistics
import sys
import time
from functools import partial

from playwright.sync_api import Page

from benchmarks.measuring import URL, browsing, run, scratch, seconds, wait_for
from benchmarks.reporting import report, report_machine

NAMES = "arancini", "lamb tagine", "borscht", "pad see ew", "injera"


def show(tab: Page, photo: str) -> None:
    """Up to its calories, after the stages have flashed by."""
    tab.locator("input[type=file]").set_input_files(photo)
    wait_for(tab, "#caption:has-text('Your photo is not kept')")


def add(tab: Page, name: str) -> None:
    tab.locator("#name").fill(name)
    tab.keyboard.press("Enter")
    wait_for(tab, f"#sentence:has-text('{name}')")


def main(photos: list[str]) -> None:
    report_machine()
    with scratch():
        report("foodseg demo", seconds=run("demo").seconds)
        shown, added = [], []
        with browsing() as tab:
            tab.goto(f"{URL}/present?study=demo")
            wait_for(tab, "#stages button")
            for photo, name in zip(photos, NAMES, strict=False):
                tab.keyboard.press("Escape")
                wait_for(tab, "#caption:has-text('A drawn meal')")
                shown.append(seconds(partial(show, tab, photo)))
                time.sleep(1)
                added.append(seconds(partial(add, tab, name)))
    for work, times in (("a visitor's photo", shown), ("a typed name", added)):
        report(work, median_seconds=statistics.median(times), slowest=max(times))


if __name__ == "__main__":
    main(sys.argv[1:])
