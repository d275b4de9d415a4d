"""Times of the accuracy page, command and report: `python -m benchmarks.accuracy_page`."""

import statistics
import time
from functools import partial

from playwright.sync_api import Page

import foodseg
from benchmarks.interfaces import open_page, seconds
from benchmarks.invented import invent_study
from benchmarks.measuring import URL, browsing, report, report_machine, run, scratch, wait_for

FOODS = 100
TABS = {
    "Foods": "text=(AP >> nth=0",
    "Outlines": ".errorbar >> nth=0",
    "Review budget": ".shapelayer path >> nth=0",
    "People and days": ".ytick:has-text('P') >> nth=0",
    "Worst photos": "[alt^='Found in'] >> nth=3",
    "Methods": "text=Train and score",
}


def click(tab: Page, role: str, name: str, ready: str) -> None:
    tab.get_by_role(role, name=name, exact=True).click()  # type: ignore[arg-type]
    wait_for(tab, ready)


def click_a_cell(tab: Page) -> None:
    tab.locator(".scatterlayer .point").nth(9).click(force=True)
    wait_for(tab, "[alt^='Found in']")


def time_page() -> dict[str, float]:
    """The median of five visits, after one that loads the browser's scripts."""
    visits: dict[str, list[float]] = {}
    with browsing() as tab:
        steps = {
            "page": partial(open_page, tab, "Accuracy"),
            "all foods": partial(click, tab, "radio", "All", f".ytick >> nth={FOODS}"),
            "a cell's photos": partial(click_a_cell, tab),
            **{name: partial(click, tab, "tab", name, ready) for name, ready in TABS.items()},
        }
        for _ in range(6):
            tab.goto(f"{URL}/foods")
            # Plotly's script is read once for each load of the site.
            visits.setdefault("page, after a reload", []).append(_after_a_pause(tab, steps["page"]))
            open_page(tab, "Food list")
            for name, step in steps.items():
                visits.setdefault(name, []).append(_after_a_pause(tab, step))
                tab.keyboard.press("Escape")
    return {name: statistics.median(times[1:]) for name, times in visits.items()}


def _after_a_pause(tab: Page, step: partial[None]) -> float:
    tab.get_by_test_id("stSidebarNav").wait_for()
    time.sleep(1.2)
    return seconds(step)


def main() -> None:
    report_machine()
    for photos in (200, 10_000):
        with scratch() as out:
            invent_study("s", photos, FOODS)
            foodseg.evaluate("s")
            report(
                f"{photos} photos",
                python=seconds(lambda: foodseg.evaluate("s").as_dict()),
                command=run("evaluate", "s", "--json").seconds,
                report=run("export", "s", out / "report", "--format", "report").seconds,
                **time_page(),
            )


if __name__ == "__main__":
    main()
