"""Accuracy, time and memory on public photos: `python -m benchmarks.accuracy SHARED [SET...]`.

SHARED holds `data/` and the independent scorer `tools/score.py`; docs/benchmarks.md has more.
"""

import json
import subprocess
import sys
from pathlib import Path

import foodseg
from benchmarks.measuring import run, scratch
from benchmarks.reporting import report, report_machine


def segment_and_score(work: str, truth: Path, out: Path, scorer: Path, *options: object) -> None:
    """The engine is given the photos alone: a manifest's dates could give the menu away."""
    one = run("segment", min((truth / "photos").iterdir()), "--out", out / "one", *options)
    every = run("segment", truth / "photos", "--out", out / "all", *options)
    scores = json.loads(subprocess.check_output([sys.executable, scorer, truth, out / "all"]))
    # Worked-out food names are cached by now, so this second run is start-up and one photo.
    again = run("segment", min((truth / "photos").iterdir()), "--out", out / "one", *options)
    report(
        work,
        **scores,
        seconds=every.seconds,
        seconds_a_further_photo=round((every.seconds - again.seconds) / (scores["photos"] - 1), 2),
        seconds_for_one_photo=again.seconds,
        peak_mb=max(one.peak_mb, every.peak_mb),
    )


def main(shared: Path, sets: list[str]) -> None:
    scorer = shared / "tools" / "score.py"
    report_machine()
    for name in sets:
        data = shared / "data" / name
        with scratch() as out:
            if (data / "train").is_dir():
                run("import", name, data / "train")
                report(f"{name}, training", **vars(run("train", name)))
                segment_and_score(f"{name}, trained", data / "test", out, scorer, "--study", name)
                run("import", name, data / "test")
                figures = foodseg.evaluate(name).as_dict()
                report(f"{name}, evaluate", **{k: v for k, v in figures.items() if k != "foods"})
            else:
                foods = "--foods", data / "classes.csv"
                segment_and_score(f"{name}, names only", data, out, scorer, *foods)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["canteen", "lunch"])
