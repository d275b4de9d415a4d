import os
import shutil
import uuid
from urllib.parse import urlsplit

import pytest
from filelock import FileLock
from huggingface_hub import constants as hub
from hypothesis import HealthCheck, Phase, settings
from playwright.sync_api import expect, sync_playwright

import foodseg
import postgres
from foodseg.store.database import scrub
from foodseg.study import jobs
from servers import serving_forked
from support import CHROMIUM, SHARED, analyse_unlabelled_meals, draw_study

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
expect.set_options(timeout=30_000)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("store"):
        metafunc.parametrize("database", ["sqlite", "postgresql"], indirect=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("needs the public photos in ../shared/data")
    if item.get_closest_marker("browser") and not CHROMIUM:
        pytest.skip("needs Chromium or Chrome on PATH, or named by FOODSEG_TEST_BROWSER")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Share the downloaded models with the user, and nothing else."""
    os.environ["HF_HUB_CACHE"] = hub.HF_HUB_CACHE
    os.environ["XDG_CACHE_HOME"] = str(shared_folder(tmp_path_factory) / "cache")


@pytest.fixture(scope="session")
def postgres_server():
    if not postgres.PROGRAMS:
        pytest.skip("needs PostgreSQL's initdb, on PATH or where Debian puts it")
    with postgres.running_server() as server:
        yield server


@pytest.fixture(autouse=True)
def database(request, monkeypatch):
    if getattr(request, "param", "sqlite") == "sqlite":
        yield "sqlite"
        return
    server = request.getfixturevalue("postgres_server")
    with postgres.empty_database(server, f"test_{uuid.uuid4().hex}") as url:
        monkeypatch.setenv("FOODSEG_DATABASE_URL", url)
        yield "postgresql"


@pytest.fixture(scope="session", autouse=True)
def never_the_users_database():
    os.environ.pop("FOODSEG_DATABASE_URL", None)


def copy_home(original, home):
    shutil.copytree(original, home)
    if "FOODSEG_DATABASE_URL" in os.environ:
        foodseg.restore(home / "foodseg.db")
        for file in home.glob("foodseg.db*"):
            file.unlink()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, database):
    monkeypatch.setenv("FOODSEG_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    jobs.worker_process.stop()


@pytest.fixture
def folder(tmp_path):
    """A study folder of three drawn meals, with masks."""
    return draw_study(tmp_path / "given", 3)


def shared_folder(tmp_path_factory):
    root = tmp_path_factory.getbasetemp()
    return root.parent if "PYTEST_XDIST_WORKER" in os.environ else root


def built_once(tmp_path_factory, build):
    """A folder that every test process shares, with a data folder in it."""
    place = shared_folder(tmp_path_factory) / f"shared-{build.__name__}"
    with FileLock(f"{place}.lock"), pytest.MonkeyPatch.context() as patch:
        if not place.exists():
            patch.setenv("FOODSEG_HOME", str(place / "home"))
            build(place)
            scrub()
    return place


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory):
    """The study `drawn`: trained on photos 0 to 5, and analysed, photos 6 to 8 too."""

    def trained(place):
        foodseg.import_folder("drawn", draw_study(place / "train", 6))
        foodseg.train("drawn")
        scrub()
        shutil.copytree(place / "home", place / "just-trained")
        foodseg.import_folder("drawn", draw_study(place / "test", 3, first=6))
        foodseg.analyze("drawn")

    return built_once(tmp_path_factory, trained)


@pytest.fixture
def trained(trained_home, home):
    """A copy of that study to change at will. Gives the folder of its three unseen photos."""
    copy_home(trained_home / "home", home)
    return trained_home / "test"


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*quiet, *camera, "--disable-gpu"]
        )


@pytest.fixture
def new_tab(browser):
    """Each is another person's. Whatever a test does, no script may fail or ask another host."""
    faults = []

    def is_elsewhere(url):
        return urlsplit(url).hostname != "127.0.0.1"

    def open_tab(**options):
        context = browser.new_context(viewport={"width": 1366, "height": 900}, **options)
        context.route(is_elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.message))
        return tab

    yield open_tab
    for context in browser.contexts:
        context.close()
    assert faults == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def url():
    with serving_forked() as url:
        yield url


@pytest.fixture(scope="session")
def unreviewed_home(tmp_path_factory):
    """The study `s`: meals 0 to 5 without their masks, analysed from the foods' names."""

    def unreviewed(place):
        patch.setenv("FOODSEG_PRECISION", "float32")  # int8 can miss a drawn heap
        analyse_unlabelled_meals(place / "given")

    with pytest.MonkeyPatch.context() as patch:
        return built_once(tmp_path_factory, unreviewed) / "home"


@pytest.fixture
def unreviewed(unreviewed_home, home):
    """A copy of that study. Photo n and its meal have the id n + 1."""
    copy_home(unreviewed_home, home)
