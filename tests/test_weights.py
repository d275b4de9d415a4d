"""Downloads run against a hub of our own on this computer."""

import pytest

import foodseg
from foodseg import FoodsegError
from foodseg.vision.weights import DINO, SIGLIP, read_card, weights_folder
from hubs import local_hub
from support import run_foodseg, run_python

FETCH = "from foodseg.vision.weights import *; print(weights_folder(DINO, print))"


@pytest.fixture
def hub(monkeypatch):
    with local_hub(
        lambda path: path.encode().ljust(3 * 10**6 * path.endswith("safetensors"))
    ) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


def test_the_doctor_fetches_all_that_is_missing(hub, tmp_path):
    def doctor(*options):
        return run_foodseg("doctor", *options, HF_HUB_CACHE=str(tmp_path)).stdout

    assert "4 models" in (before := doctor()) and "Data folder: " in before and hub.requests == []
    assert doctor("--fetch").endswith("Everything works with no network.\n")


def test_a_model_is_downloaded_once_with_progress(hub, tmp_path):
    for_ever = {"HF_HUB_ETAG_TIMEOUT": str(10**9), "HF_HOME": str(tmp_path / "new")}
    first = run_python("-c", FETCH, HF_HUB_CACHE=str(tmp_path), **for_ever)
    assert "Downloading facebook/dinov2-small (MB) 3 3" in first.stdout
    assert {path.rpartition("/")[2] for path in hub.requests} == set(read_card(DINO).files)
    hub.requests.clear()
    again = run_python("-c", FETCH, HF_HUB_CACHE=str(tmp_path))
    assert again.stdout.splitlines() == first.stdout.splitlines()[-1:]
    assert hub.requests == []


def test_with_cached_models_a_whole_analysis_opens_no_connection(hub, folder, tmp_path):
    for model in (DINO, SIGLIP):
        weights_folder(model)
    (tmp_path / "foods.csv").write_text("name\nsome dish that needs the text model")
    program = """
import sys, foodseg
calls = "socket.connect", "socket.getaddrinfo"
sys.addaudithook(lambda event, _: event in calls and print(event))
print(foodseg.segment(*sys.argv[1:]))
"""
    photo = folder / "photos" / "meal0.jpg"
    done = run_python("-c", program, photo, tmp_path / "out", tmp_path / "foods.csv")
    assert (done.stdout, hub.requests) == ("Analysed 1 photo.\n", [])


def test_no_weights_is_a_clear_message_and_no_result(hub, folder, tmp_path):
    hub.status = 404
    done = run_foodseg("segment", folder, "--out", tmp_path / "out", HF_HUB_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("The model facebook/dinov2-small (88 MB) is not")
    assert not (tmp_path / "out").exists()


def test_weights_come_from_a_named_folder_and_damaged_ones_are_refused(
    folder, tmp_path, monkeypatch
):
    for model in (DINO, SIGLIP):
        (tmp_path / model).mkdir()
        for file in read_card(model).files:
            (tmp_path / model / file).symlink_to(weights_folder(model) / file)
    (tmp_path / DINO / "model.safetensors").unlink()
    (tmp_path / DINO / "model.safetensors").write_bytes(b"half a download")
    real = weights_folder(DINO) / "model.safetensors"
    monkeypatch.setenv("FOODSEG_WEIGHTS", str(tmp_path))
    photo = folder / "photos" / "meal0.jpg"
    with pytest.raises(FoodsegError, match="damaged"):
        foodseg.segment(photo, tmp_path / "out")
    (tmp_path / DINO / "model.safetensors").write_bytes(real.read_bytes())
    assert foodseg.segment(photo, tmp_path / "out").photos == 1
