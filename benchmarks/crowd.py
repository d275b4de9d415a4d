"""Ten browsers review during an import and an analysis: `python -m benchmarks.crowd FOLDER`.

Set FOODSEG_DATABASE_URL to an empty PostgreSQL database to try that instead of SQLite.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, Request, expect
from sqlalchemy import func, select

import foodseg
from benchmarks.measuring import URL, browsing, repeated, scratch
from benchmarks.reporting import report
from foodseg.store import meals
from foodseg.store.database import reading, writing
from foodseg.store.schema.review import Revision
from foodseg.study import studies
from foodseg.study.access import team

REVIEWERS, MEALS_EACH = 10, 6
_PASSWORD = "only for this benchmark"


def signed_in(browser: Browser, name: str, failures: list[str], saves: list[float]) -> Page:
    def finished(request: Request) -> None:
        if "/desk/edit" in request.url:
            saves.append(request.timing["responseEnd"])

    tab = browser.new_context(viewport={"width": 1000, "height": 700}).new_page()
    tab.on("response", lambda r: failures.append(r.url) if r.status >= 500 else None)
    tab.on("requestfinished", finished)
    tab.goto(f"{URL}/review?study=s")
    tab.get_by_label("Name").fill(name)
    tab.get_by_label("Password").fill(_PASSWORD)
    tab.keyboard.press("Enter")
    expect(tab.locator(".pane .tag").first).to_be_visible()
    return tab


def review_a_meal(tabs: list[Page]) -> None:
    """Three edits in each tab, sent without waiting for the others."""
    shown = [tab.locator(".pane img").get_attribute("alt") or "" for tab in tabs]
    for key in ("!", "!", "Enter"):
        for tab in tabs:
            tab.keyboard.press(key)
    for tab, name in zip(tabs, shown, strict=True):
        expect(tab.get_by_alt_text(name, exact=True)).to_have_count(0)
        expect(tab.get_by_text("All saved")).to_be_visible()


def main(source: Path) -> None:
    expect.set_options(timeout=120_000)
    failures: list[str] = []
    saves: list[float] = []
    with scratch() as out:
        foodseg.import_folder("s", repeated(source, REVIEWERS * MEALS_EACH, out / "first"))
        (more := repeated(source, 5000, out / "more", distinct=True)).joinpath(
            "manifest.csv"
        ).unlink()
        people = [f"Reviewer {n}" for n in range(REVIEWERS)]
        team.add_account("Admin", _PASSWORD)
        for name in people:
            team.add_account(name, _PASSWORD)
            team.set_role("s", name, "reviewer")
        with writing() as session:
            meals.assign(
                session, {n + 1: people[n // MEALS_EACH] for n in range(REVIEWERS * MEALS_EACH)}
            )
        with browsing() as first:
            assert first.context.browser
            tabs = [signed_in(first.context.browser, name, failures, saves) for name in people]
            command = [sys.executable, "-m", "foodseg"]
            work = [
                subprocess.Popen([*command, *arguments], stdout=sys.stderr)
                for arguments in (["import", "s", str(more)], ["analyze", "s"])
            ]
            while not studies.summarise("s").analysed:
                time.sleep(0.5)
            for _ in range(MEALS_EACH):
                review_a_meal(tabs)
            still_running, summary = [each.poll() is None for each in work], studies.summarise("s")
            for each in work:
                each.terminate()
        with reading() as session:
            saved = session.scalar(select(func.count(Revision.id)).where(~Revision.set_aside))
        report(
            f"{REVIEWERS} browsers",
            edits_made=3 * REVIEWERS * MEALS_EACH,
            edits_saved=saved,
            failed_requests=len(failures),
            median_save_ms=round(statistics.median(saves)),
            slowest_save_ms=round(max(saves)),
            import_and_analysis_still_running=still_running,
            photos=summary.photos,
            analysed=summary.analysed,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
