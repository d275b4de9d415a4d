"""Time the review desk in Chromium: `python -m benchmarks.desk STUDY_FOLDER`.

Times are taken in the page, from the key or click to the frame after the result is drawn.
"""

import shutil
import statistics
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

import foodseg
from benchmarks.measuring import URL, browsing, run, scratch
from benchmarks.reporting import report, report_machine
from foodseg.study import jobs

MEALS = 9
LOOK_MS = 2500  # a reviewer looks at a meal before acting
_WATCH = """([event, selector]) => {
  const root = [...document.querySelectorAll('*')].find((e) => e.shadowRoot).shadowRoot;
  const before = root.querySelector(selector);
  window.timing = new Promise((done) => addEventListener(event, ({ timeStamp }) => {
    const check = () => {
      const now = root.querySelector(selector);
      const isDrawn = now && now !== before && now.complete !== false;
      if (isDrawn) setTimeout(() => done(performance.now() - timeStamp));
      else requestAnimationFrame(check);
    };
    requestAnimationFrame(check);
  }, { once: true, capture: true }));
}"""


def time_meals(tab: Page) -> dict[str, int]:
    times: dict[str, list[float]] = {"outline_ms": [], "next_meal_ms": []}
    for _ in range(MEALS):
        tab.wait_for_timeout(LOOK_MS)
        tab.keyboard.press("6")
        box = tab.locator(".tag").first.bounding_box()
        assert box
        tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        tab.mouse.down()
        tab.evaluate(_WATCH, ["pointerup", ".item.picked"])
        tab.mouse.up()
        times["outline_ms"].append(tab.evaluate("timing"))
        tab.wait_for_timeout(500)
        tab.evaluate(_WATCH, ["keydown", ".pane img"])
        tab.keyboard.press("Enter")
        times["next_meal_ms"].append(tab.evaluate("timing"))
    return {name: round(statistics.median(values)) for name, values in times.items()}


def main(source: Path) -> None:
    report_machine()
    photos = sorted((source / "photos").iterdir())
    with scratch() as out:
        for study, size in (("640×480", (640, 480)), ("12 megapixels", (4000, 3000))):
            (out / study).mkdir()
            shutil.copy(source / "classes.csv", out / study)
            for photo in photos[: 2 * MEALS + 1]:
                Image.open(photo).resize(size).save(out / study / photo.name, quality=90)
            foodseg.import_folder(study, out / study)
            run("analyze", study)
        foodseg.import_folder("background", source / "photos")
        with browsing() as tab:
            for busy in (False, True):
                if busy:
                    jobs.start_analysis("background")
                for study in ("640×480", "12 megapixels"):
                    tab.goto(f"{URL}/review?study={study}")
                    tab.wait_for_timeout(10_000)  # the models load
                    report(study + ", during an analysis" * busy, **time_meals(tab))
            assert jobs.activity("background").open, "the analysis ended too soon"
            jobs.cancel("background")
            jobs.worker_process.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
