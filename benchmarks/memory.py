"""Peak memory for 200 and for 2,000 photos: `python -m benchmarks.memory STUDY_FOLDER`."""

import sys
from pathlib import Path

from benchmarks.measuring import repeated, run, scratch
from benchmarks.reporting import report, report_machine


def main(source: Path) -> None:
    report_machine()
    for count in (200, 2000):
        with scratch() as out:
            peaks = {
                "import": run("import", "new", repeated(source, count, out / "new", distinct=True))
            }
            # Equal files share their cached features, which spares half an hour and 7 GB of disk.
            run("import", "s", repeated(source, count, out / "equal"))
            peaks |= {command: run(command, "s") for command in ("train", "analyze")}
            report(f"{count} photos", **{f"{k}_peak_mb": cost.peak_mb for k, cost in peaks.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
