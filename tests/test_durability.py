"""The short forms of benchmarks/kills.py and benchmarks/crowd.py, and a full disk."""

import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import foodseg
from benchmarks.kills import kill_often
from benchmarks.measuring import repeated
from drawn_meals import draw_meal
from foodseg.errors import BusyError
from foodseg.store.database import scrub
from foodseg.study import desk
from foodseg.study.revising import save_edit
from foodseg.vision.engines.fusion.engine import Fusion
from review_steps import edit_of, opened, review
from support import draw_study


def test_a_kill_during_each_kind_of_work_loses_nothing(folder, tmp_path):
    counts = kill_often(folder, tmp_path, 4)
    assert all(counts[kind] for kind in ("save", "analysis", "training", "acknowledged edits"))


@pytest.mark.store
def test_ten_reviewers_during_an_import_lose_no_edit(unreviewed, folder, tmp_path):
    more = repeated(folder, 200, tmp_path / "more", distinct=True)

    def edit_on(reviewer):
        made = 0
        while not made or importing.poll() is None:
            review(reviewer % 6 + 1, f"R{reviewer}", note=str(made), accepted=made % 2)
            made += 1
        return made

    with (
        subprocess.Popen([sys.executable, "-m", "foodseg", "import", "s", more]) as importing,
        ThreadPoolExecutor(10) as reviewers,
    ):
        made = sum(reviewers.map(edit_on, range(10)))
    assert importing.returncode == 0
    assert sum(len(desk.history("s", photo, False)) for photo in range(1, 7)) == made > 10
    assert foodseg.check().problems == []


@contextmanager
def no_room_beyond(size):
    """No file can grow past it, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_refuses_an_edit_and_takes_it_later(unreviewed, home, tmp_path):
    more, saved = draw_study(tmp_path / "more", 3, first=20), 0
    scrub()
    room = (home / "foodseg.db").stat().st_size
    with no_room_beyond(room), pytest.raises(BusyError):
        while True:
            save_edit("s", 1, edit := edit_of(opened(), note=str(saved)))
            saved += 1
    with no_room_beyond(1000), pytest.raises((BusyError, OSError)):
        foodseg.import_folder("s", more)
    assert len(desk.history("s", 1, False)) == saved > 0
    save_edit("s", 1, edit)
    assert opened()["photos"][0]["state"]["note"] == str(saved)
    assert foodseg.import_folder("s", more).added == 3
    assert foodseg.check().problems == []
    assert not list(home.rglob("*.part"))


def test_one_failing_photo_stops_neither_analysis_nor_training(
    trained, home, tmp_path, monkeypatch
):
    predict, bad = Fusion.predict, draw_meal(21)[0]

    def failing_on_one(self, photos):
        if any(abs(photo.astype(int) - bad).mean() < 3 for photo in photos):
            raise MemoryError
        return predict(self, photos)

    monkeypatch.setattr(Fusion, "predict", failing_on_one)
    foodseg.import_folder("drawn", draw_study(tmp_path / "more", 3, first=20))
    report = foodseg.analyze("drawn")
    assert (report.photos, [problem.file for problem in report.problems]) == (2, ["meal21.jpg"])
    min(home.glob("photos/*/*")).write_bytes(b"\xff\xd8 cut short")
    report = foodseg.train("drawn")
    assert (report.photos, len(report.problems)) == (11, 1)
