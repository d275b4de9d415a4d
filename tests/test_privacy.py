import io
import os

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from safetensors.numpy import load
from sqlalchemy import select

import foodseg
from app import PAGES
from browsing_steps import choose, go_to, press
from desk_steps import Reviewer
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.store import files
from foodseg.store.database import reading
from foodseg.store.schema import Base
from foodseg.store.schema.experiment import Model, Photo
from foodseg.study import browsing, desk, jobs, model_choice, privacy, studies
from foodseg.study.browsing import PhotoDetails
from people import add_people, sign_in
from review_steps import review
from servers import SERVE, serving
from support import ROOT, encoded, import_uploads, run_foodseg, wait_until

CORNER = privacy.Box(left=0, top=0, right=0.25, bottom=0.25)


def hash_of(photo_id):
    with reading() as session:
        return session.get_one(Photo, photo_id).sha256


def corner(jpeg):
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)))
    return pixels[: len(pixels) // 5, : len(pixels) // 5].max()


@pytest.mark.store
def test_a_withdrawal_leaves_no_trace_and_retires_what_learned_from_them(trained, home, tmp_path):
    browsing.set_photo_details("drawn", 2, PhotoDetails("Zq-0042", "lunch"))
    review(2, study="drawn", note="Her kitchen in Wrenbury", accepted=True)
    review(7, study="drawn", accepted=True)
    (home / "backups").mkdir()
    (home / "backups" / "format-0004.db").write_text("Zq-0042")
    sha256 = hash_of(2)
    assert len(list(home.rglob(f"{sha256}.*"))) == 3
    assert str(foodseg.withdraw("drawn", "zq-0042")).endswith(
        "removed 1 photo, and retired 1 model."
    )

    with reading() as session:
        rows = str([session.execute(select(t)).all() for t in Base.metadata.sorted_tables]).encode()
        assert session.scalars(select(Model.weights)).all() == [b""]
    stored = [file for file in home.rglob("*") if file.is_file()]
    everything = b"".join([rows, *(f.name.encode() + f.read_bytes() for f in stored)]).lower()
    for trace in (sha256, "zq-0042", "wrenbury", "meal1.jpg"):
        assert trace.encode() not in everything
    assert [choice.id for choice in model_choice.choices("drawn")[0]] == [None]
    with pytest.raises(FoodsegError, match="retired"):
        model_choice.use("drawn", 1)
    summary = studies.summarise("drawn")
    assert (summary.photos, summary.reviewed, summary.learned_from) == (8, 1, 0)
    assert foodseg.check().problems == []


@pytest.mark.store
def test_a_withdrawn_participant_stays_out_until_readmitted(folder):
    foodseg.import_folder("s", folder)
    shared = [("meal1.jpg", (folder / "photos" / "meal1.jpg").read_bytes())]
    import_uploads("s", shared, PhotoDetails("Her husband"))
    foodseg.withdraw("s", "P1")
    assert foodseg.import_folder("s", folder).withdrawn == 1
    assert import_uploads("s", shared, PhotoDetails()).withdrawn == 1
    assert browsing.participants("s") == ["Her husband", "P0", "P2"]
    assert foodseg.check().problems == []
    with pytest.raises(FoodsegError, match="no participant"):
        foodseg.withdraw("s", "P9")
    assert run_foodseg("withdraw", "s", "P1", "--readmit").returncode == 0
    assert foodseg.import_folder("s", folder).added == 1


def test_a_model_that_never_saw_them_stays_and_one_that_is_learning_is_not_kept(trained, home):
    assert foodseg.withdraw("drawn", "P7").models == 0
    with reading() as session:
        assert "outliner/reduce.weight" in load(session.scalar(select(Model.weights)))
    sha256 = hash_of(1)

    def withdraw_midway(stage, done, total):
        if stage == "Learning outlines" and done == total:
            foodseg.withdraw("drawn", "P0")

    with pytest.raises(FoodsegError, match="deleted during training"):
        foodseg.train("drawn", progress=withdraw_midway)
    assert studies.summarise("drawn").learned_from == 0
    assert not list(home.rglob(f"{sha256}.*"))


def test_nothing_is_unpickled():
    source = "".join(file.read_text() for file in (ROOT / "foodseg").rglob("*.py"))
    assert not [
        way for way in ("import pickle", "joblib", "torch.load", "allow_pickle") if way in source
    ]


@pytest.mark.store
def test_what_is_blacked_out_stays_black(trained, trained_home, home, tmp_path):
    foodseg.backup(tmp_path / "before.zip")
    sha256 = hash_of(1)
    assert corner(files.photo_bytes(sha256)) > 50
    privacy.black_out("drawn", 1, CORNER)
    assert not list(home.glob(f"features/*/{sha256}*"))
    files.file_of("photos", sha256).unlink()
    foodseg.import_folder("drawn", trained_home / "train")
    foodseg.restore(tmp_path / "before.zip", "drawn", "restored")
    foodseg.export("restored", tmp_path / "out", "coco")
    exported = (tmp_path / "out" / "photos" / "meal0.jpg").read_bytes()
    for jpeg in (exported, *(files.photo_bytes(sha256, kind) for kind in files.KINDS)):
        assert corner(jpeg) < 5
    assert np.asarray(Image.open(io.BytesIO(exported)))[200:].mean() > 100


@pytest.mark.browser
def test_black_out_at_the_desk_and_withdraw_on_the_page(unreviewed, tab, url):
    reviewer = Reviewer(tab, url)
    reviewer.button("Black out").click()
    reviewer.drag((110, 90), (-20, -5))
    source = tab.locator(".pane img").get_attribute("src")
    reviewer.button("Black out for good").click()
    expect(tab.locator(".pane img")).not_to_have_attribute("src", source)
    assert corner(desk.picture("s", 1, "full")) < 5
    go_to(tab, "Studies")
    press(tab, "Withdraw a participant")
    choose(tab, "Participant", "P3")
    tab.get_by_role("textbox", name="Type their code").fill("p3")
    press(tab, "Withdraw for good")
    expect(tab.get_by_text("Withdrew a participant: removed 1 photo.")).to_be_visible()


def test_data_files_are_private_even_in_an_open_folder(folder, home, tmp_path):
    home.mkdir(mode=0o755)
    before = os.umask(0)
    try:
        foodseg.import_folder("s", folder)
        foodseg.train("s")
        foodseg.backup(home / "backup.zip")
        jobs.start_scoring("s", [])
    finally:
        os.umask(before)
    assert [file for file in home.rglob("*") if file.stat().st_mode & 0o077] == []
    (home / "foodseg.db").chmod(0o644)
    assert "Other users can open it" in str(foodseg.check().problems)


WATCH = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[-1][0] if isinstance(arguments[-1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in (None, "127.0.0.1", "0.0.0.0", "localhost"):
        with open(os.environ["ASKED"], "a") as asked:
            print(event, host, file=asked)
        raise OSError("stopped by the test")

sys.addaudithook(watch)
"""


@pytest.mark.browser
def test_neither_server_nor_worker_nor_browser_asks_another_host(trained, tab, tmp_path):
    """The hook stops any request before it is made. `tab` does the same for the browser."""
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    (tmp_path / "new.jpg").write_bytes(encoded(draw_meal(40)[0]))
    asked = tmp_path / "asked"
    add_people("drawn")
    command = *SERVE[:-1], "--host", "0.0.0.0", "--port"
    with serving(*command, PYTHONPATH=str(tmp_path), ASKED=str(asked)) as server:
        assert server.status("/", Origin="http://other.example") == 403
        tab.goto(f"{server.url}/upload")
        sign_in(tab, "Ada")
        tab.locator("input[type=file]").set_input_files(tmp_path / "new.jpg")
        press(tab, "Add and analyse")
        wait_until(lambda: studies.summarise("drawn").analysed == 10)
        for file, title, icon, _ in (page for pages in PAGES.values() for page in pages):
            if icon and file not in ("start", "review", "how_it_works"):
                go_to(tab, title)
                expect(tab.get_by_role("heading", name=title, level=1)).to_be_visible()
        policy = tab.request.get(server.url).headers["content-security-policy"]
    assert policy.startswith("default-src 'self' ")
    assert not asked.exists()
