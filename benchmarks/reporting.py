"""Print what was measured, a line of JSON at a time."""

import json
import os
import platform
import subprocess
import sys
from importlib.metadata import version


def report(work: str, **figures: object) -> None:
    print(json.dumps({"work": work, **figures}), flush=True)


def report_machine() -> None:
    asked = "from foodseg.vision.hardware import Hardware; print(Hardware.detect())"
    hardware = subprocess.check_output([sys.executable, "-c", asked], text=True).strip()
    report(
        "machine",
        cores=os.cpu_count(),
        system=platform.machine(),
        torch=version("torch"),
        hardware=hardware,
    )
