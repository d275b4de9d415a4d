"""From a knob to the redrawn stages: `python -m benchmarks.knobs LUNCH_TRAIN [HOME]`.

HOME is a data folder whose only study has every engine trained. Without it, one is made.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.measuring import URL, browsing, repeated, run, scratch
from benchmarks.reporting import report, report_machine
from foodseg.vision.engines import ENGINES

# Resolves in the first frame in which the picture has been replaced and decoded.
_WATCH = """([event, alt]) => {
  const picture = () => document.querySelector(`img[alt="${alt}"]`), before = picture().src;
  window.timing = new Promise((done) => addEventListener(event, () => {
    const started = performance.now();
    const look = () => picture()?.complete && picture().src !== before
      ? done(performance.now() - started) : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true }));
}"""
SLIDERS = {
    "fusion": {"Threshold": "Result", "Segments in a heap": "One hypothesis"},
    "multilevel": {"Segments in a region": "Its names"},
    "cam-ncut": {"Threshold": "Result", "Pull of the seeds": "Result", "Eigenvectors": "Result"},
}


def milliseconds(tab: Page, stage: str, act: Callable[[int], None]) -> int:
    times = []
    for turn in range(5):
        time.sleep(0.6)
        tab.evaluate(_WATCH, ["pointerup", stage])
        act(turn)
        times.append(tab.evaluate("timing"))
    return round(statistics.median(times))


def drag(tab: Page, label: str, turn: int) -> None:
    slider = tab.get_by_test_id("stSlider").filter(has_text=label)
    box = slider.bounding_box()
    assert box
    across = (0.2, 0.9, 0.08, 0.7, 0.35)[turn] * box["width"]
    tab.mouse.click(box["x"] + across, box["y"] + box["height"] - 20)


def click_seed(tab: Page, turn: int) -> None:
    tab.get_by_alt_text("Seeds").click(position={"x": 60 + 30 * turn, "y": 40 + 70 * (turn % 2)})


def main(source: Path, home: str | None) -> None:
    report_machine()
    with scratch() as out:
        if home:
            os.environ["FOODSEG_HOME"] = home
        else:
            run("import", "s", repeated(source, 30, out / "given"))
            for engine in ENGINES:
                run("train", "s", "--engine", engine)
        with browsing() as tab:
            tab.goto(f"{URL}/how_it_works")
            for engine, sliders in SLIDERS.items():
                tab.get_by_role("radio", name=engine).click()
                tab.get_by_text(list(sliders)[-1]).first.wait_for(timeout=120_000)
                time.sleep(3)
                times = {k: milliseconds(tab, v, partial(drag, tab, k)) for k, v in sliders.items()}
                if "seed" in ENGINES[engine].knobs:
                    times["Seed"] = milliseconds(tab, "Result", partial(click_seed, tab))
                report(engine, **times)


if __name__ == "__main__":
    main(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))
