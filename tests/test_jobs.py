import psutil
import pytest
from sqlalchemy import select

import foodseg
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Prediction
from foodseg.study import jobs, studies, worker
from support import draw_study, wait_until


@pytest.fixture
def waiting(trained, tmp_path):
    """The trained study, with 16 more photos to analyse."""
    foodseg.import_folder("drawn", draw_study(tmp_path / "more", 16, first=20))


def predictions():
    with reading() as session:
        return set(session.execute(select(Prediction.id, Prediction.created_at)))


def test_a_killed_analysis_resumes_without_redoing_photos(waiting):
    jobs.start_analysis("drawn")
    wait_until(lambda: studies.summarise("drawn").waiting < 15)
    for child in psutil.Process().children():
        if "foodseg.study.worker" in child.cmdline():
            child.kill()
            wait_until(lambda child=child: child.status() == psutil.STATUS_ZOMBIE)
    finished, left = predictions(), studies.summarise("drawn").waiting
    assert left > 0

    jobs.resume()
    wait_until(lambda: not jobs.activity("drawn").open)
    assert jobs.activity("drawn").last_ended.message.startswith(f"Analysed {left} photo")
    assert finished < predictions()
    assert len(predictions()) == 25


def test_cancelling_keeps_what_is_finished_and_frees_the_worker(waiting, folder):
    foodseg.import_folder("next", folder / "photos" / "meal0.jpg")
    jobs.start_analysis("drawn")
    jobs.start_analysis("next")
    wait_until(lambda: studies.summarise("drawn").waiting < 15)
    jobs.cancel("drawn")
    wait_until(lambda: jobs.activity("next").last_ended)
    assert jobs.activity("drawn").last_ended.state == "cancelled"
    assert 0 < studies.summarise("drawn").waiting < 15
    assert studies.summarise("next").analysed == 1


def test_training_is_followed_by_an_analysis_and_asking_twice_queues_once(folder):
    foodseg.import_folder("s", folder)
    with jobs.worker_lock():  # this test is the worker
        jobs.start_training("s", hold_out=20)
        jobs.start_training("s", hold_out=20)
        assert [worker.run_next_job() for _ in range(4)] == [True, True, True, False]
    summary = studies.summarise("s")
    assert (summary.learned_from, summary.analysed, summary.waiting) == (2, 3, 0)


def test_a_failure_is_kept_as_a_sentence_and_can_be_retried(folder, tmp_path, monkeypatch):
    foodseg.import_folder("s", folder)
    monkeypatch.setenv("FOODSEG_WEIGHTS", str(tmp_path / "nowhere"))
    with jobs.worker_lock():
        jobs.start_analysis("s")
        worker.run_next_job()
        ended = jobs.activity("s").last_ended
        assert (ended.state, ended.message[:22]) == ("failed", "FOODSEG_WEIGHTS is set")
        jobs.retry("s")
        assert [job.kind for job in jobs.activity("s").open] == ["analyze"]
    assert studies.summarise("s").analysed == 0
