"""A real Dask scheduler, with two worker processes."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client
from sqlalchemy import select

import foodseg
from foodseg import FoodsegError
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Item, Photo, Prediction, PredictionMaps, Study
from support import draw_study, free_port


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Its address, and its workers, which have no data folder."""
    port = free_port()
    dask, local = (
        [sys.executable, "-m", "dask"],
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    worker = [
        "worker",
        f"127.0.0.1:{port}",
        "--nthreads",
        "1",
        "--no-nanny",
        "--local-directory",
        tmp_path,
    ]
    with ExitStack() as stack, monkeypatch.context() as patch:
        patch.setenv("FOODSEG_HOME", str(tmp_path / "unused"))
        processes = []
        for command in (["scheduler", "--port", str(port)], worker, worker):
            processes.append(stack.enter_context(subprocess.Popen([*dask, *command, *local])))
            stack.callback(processes[-1].kill)
        patch.undo()
        with Client(f"127.0.0.1:{port}", timeout=60) as client:
            client.wait_for_workers(2)
        yield f"127.0.0.1:{port}", processes[1:]
    assert not (tmp_path / "unused").exists()


def results_of(study):
    facts = (
        Photo.name,
        PredictionMaps.item_map,
        PredictionMaps.confidence_map,
        Item.food,
        Item.confidence,
    )
    query = (
        select(*facts)
        .select_from(Study)
        .join(Photo)
        .join(Prediction)
        .join(PredictionMaps)
        .join(Item)
    )
    with reading() as session:
        return sorted(map(tuple, session.execute(query.where(Study.name == study))))


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(trained, cluster, tmp_path):
    address, workers = cluster
    foodseg.import_folder("drawn", draw_study(tmp_path / "more", 26, first=20))
    foodseg.backup(tmp_path / "study.zip")
    foodseg.restore(tmp_path / "study.zip", name="alone")

    def kill_one(stage, done, total):
        if 0 < done < total:
            workers[0].kill()

    report = foodseg.analyze("drawn", progress=kill_one, cluster=address)
    assert (report.photos, report.problems, workers[0].wait(5)) == (26, [], -9)
    assert foodseg.analyze("alone").photos == 26
    assert results_of("drawn") == results_of("alone")


def test_an_address_that_is_none_is_one_sentence(folder):
    foodseg.import_folder("s", folder)
    with pytest.raises(FoodsegError, match="No Dask scheduler answers"):
        foodseg.analyze("s", cluster="nothing://here")
