import os
import shutil
from urllib.parse import urlsplit

import pytest
from huggingface_hub import constants as hub
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

import foodseg
from foodseg.study import jobs
from servers import SERVE, serving
from support import CHROMIUM, SHARED, draw_study

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
expect.set_options(timeout=30_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("needs the public photos in ../shared/data")
    if item.get_closest_marker("browser") and not CHROMIUM:
        pytest.skip("needs Chromium or Chrome on PATH, or named by FOODSEG_TEST_BROWSER")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Share the downloaded models with the user, and nothing else."""
    os.environ["HF_HUB_CACHE"] = hub.HF_HUB_CACHE
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOODSEG_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    jobs.worker_process.stop()


@pytest.fixture
def folder(tmp_path):
    """A study folder of three drawn meals, with masks."""
    return draw_study(tmp_path / "given", 3)


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory):
    """The study `drawn`: trained on photos 0 to 5, and analysed, photos 6 to 8 too."""
    place = tmp_path_factory.mktemp("trained")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOODSEG_HOME", str(place / "home"))
        foodseg.import_folder("drawn", draw_study(place / "train", 6))
        foodseg.train("drawn")
        foodseg.import_folder("drawn", draw_study(place / "test", 3, first=6))
        foodseg.analyze("drawn")
    return place


@pytest.fixture
def trained(trained_home, home):
    """A copy of that study to change at will. Gives the folder of its three unseen photos."""
    shutil.copytree(trained_home / "home", home)
    return trained_home / "test"


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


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
    with serving(*SERVE) as server:
        yield server.url


@pytest.fixture(scope="session")
def unreviewed_home(tmp_path_factory):
    """The study `s`: meals 0 to 5 without their masks, analysed from the foods' names."""
    place = tmp_path_factory.mktemp("unreviewed")
    shutil.rmtree(draw_study(place / "given", 6) / "masks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOODSEG_HOME", str(place / "home"))
        foodseg.import_folder("s", place / "given")
        foodseg.analyze("s")
    return place / "home"


@pytest.fixture
def unreviewed(unreviewed_home, home):
    """A copy of that study. Photo n and its meal have the id n + 1."""
    shutil.copytree(unreviewed_home, home)
