import os
import shutil

import pytest
from huggingface_hub import constants as hub
from hypothesis import HealthCheck, settings

import foodseg
from foodseg.study import jobs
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
