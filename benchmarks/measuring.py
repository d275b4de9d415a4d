"""Run the `foodseg` command as a user does, and record its time and peak memory."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

URL = "http://127.0.0.1:8597"


@dataclass(frozen=True)
class Cost:
    seconds: float  # from starting the process to its end
    peak_mb: int  # resident, sampled every 20 ms


def run(*arguments: object) -> Cost:
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "foodseg", *map(str, arguments)]
    with psutil.Popen(command, stdout=sys.stderr) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(round(time.perf_counter() - started, 2), peak // 10**6)


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder, which also holds the data folder of the commands run meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FOODSEG_HOME"] = str(Path(folder) / "home")
        yield Path(folder)


@contextmanager
def serving() -> Iterator[None]:
    """The dashboard, from the moment that it answers at URL."""
    port = URL.rpartition(":")[2]
    command = [sys.executable, "-m", "foodseg", "serve", "--port", port]
    headless = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    with subprocess.Popen(command, env=headless, stdout=sys.stderr) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", int(port))):
                    break
                time.sleep(0.02)
            yield
        finally:
            server.terminate()


@contextmanager
def browsing() -> Iterator[Page]:
    """A Chromium tab, with the dashboard running."""
    with serving(), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1366, "height": 900})


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return round(time.perf_counter() - started, 2)


def wait_for(tab: Page, selector: str) -> None:
    """Playwright's own waits look only every half second once they have waited a little."""
    deadline = time.monotonic() + 60
    while not tab.locator(selector).count():
        if time.monotonic() > deadline:
            raise TimeoutError(selector)
        time.sleep(0.03)


def repeated(
    source: Path, count: int, target: Path, distinct: bool = False, originals: int | None = None
) -> Path:
    """A study folder of `count` photos, going round `source` with a new participant each time."""
    photos = sorted((source / "photos").iterdir())[:originals]
    manifest = ["photo,participant"]
    for part in ("photos", "masks"):
        (target / part).mkdir(parents=True)
    for number, photo in zip(range(count), cycle(photos)):
        mark = (
            str(number).encode() if distinct else b""
        )  # after a JPEG's end, so only its hash changes
        (target / "photos" / f"{number}.jpg").write_bytes(photo.read_bytes() + mark)
        shutil.copy(source / "masks" / f"{photo.stem}.png", target / "masks" / f"{number}.png")
        manifest.append(f"{number}.jpg,P{number // len(photos)}")
    shutil.copy(source / "classes.csv", target)
    (target / "manifest.csv").write_text("\n".join(manifest))
    return target
