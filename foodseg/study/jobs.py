"""Ask for work in the background. The queue is in the database, so it outlasts every process."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy.orm import Session

from foodseg.locations import PRIVATE, data_folder
from foodseg.store import discarding, jobs
from foodseg.store.database import reading
from foodseg.store.schema.base import utc_now
from foodseg.store.schema.experiment import Job
from foodseg.study.access.rights import (
    INVESTIGATOR,
    VIEWER,
    changing,
    study_for,
)
from foodseg.vision.engines import DEFAULT_ENGINE

ANALYZE, TRAIN, COMPARE, SCORE, VALIDATE = "analyze", "train", "compare", "score", "validate"
PORTIONS, DEMO = "portions", "demo"


@dataclass(frozen=True)
class Activity:
    open: list[Job]  # the first is running, or next to run
    last_ended: Job | None


def start_analysis(study: str) -> None:
    with reading() as session:
        engine = study_for(session, study, VIEWER).engine
    submit(study, ANALYZE, {"engine": engine})


def start_training(study: str, hold_out: float, engine: str = DEFAULT_ENGINE) -> None:
    """A comparison with the model in use follows. One of the same engine then takes its place."""
    submit(study, TRAIN, {"engine": engine, "hold_out": hold_out})


def start_comparison(study: str, model_ids: Sequence[int | None]) -> None:
    submit(study, COMPARE, {"model_ids": list(model_ids)})


def start_scoring(study: str, run_ids: Sequence[int]) -> None:
    submit(study, SCORE, {"run_ids": list(run_ids)})


def start_validation(study: str, engine: str, design: str, rounds: int) -> None:
    submit(study, VALIDATE, {"engine": engine, "design": design, "rounds": rounds})


def start_portion_training(study: str) -> None:
    submit(study, PORTIONS, {})


def retry(study: str) -> None:
    """Ask again for the work that ended last."""
    with reading() as session:
        job = jobs.last_ended_job(session, study_for(session, study, INVESTIGATOR).id)
    if job:
        submit(study, job.kind, job.options)


def cancel(study: str) -> None:
    """Stop the study's work. What is finished stays."""
    with changing(study, INVESTIGATOR, "Cancelled background work") as (session, row):
        for job in jobs.open_jobs(session, row.id):
            job.state, job.ended_at = "cancelled", utc_now()


def activity(study: str) -> Activity:
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        found = Activity(jobs.open_jobs(session, study_id), jobs.last_ended_job(session, study_id))
    if found.open:
        worker_process.ensure_running()
    return found


def resume() -> None:
    """Carry on with whatever was unfinished when foodseg last stopped."""
    discarding.purge()
    with reading() as session:
        unfinished = jobs.open_jobs(session)
    if unfinished:
        worker_process.ensure_running()


def enqueue(session: Session, study_id: int, kind: str, options: dict[str, Any]) -> None:
    """Asking twice queues once. A running analysis does not count: it may lack new photos."""
    waiting = [job for job in jobs.open_jobs(session, study_id) if job.state == "queued"]
    if not any((job.kind, job.options) == (kind, options) for job in waiting):
        session.add(Job(study_id=study_id, kind=kind, options=options, state="queued"))


def worker_lock() -> FileLock:
    """Held by the one worker. The system frees it however that process ends."""
    return FileLock(data_folder() / "worker.lock", mode=PRIVATE)


def submit(study: str, kind: str, options: dict[str, Any]) -> None:
    with changing(study, INVESTIGATOR, f"Started background work: {kind}") as (session, row):
        enqueue(session, row.id, kind, options)
    worker_process.ensure_running()


class _WorkerProcess:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def ensure_running(self) -> None:
        with self._starting:
            if self._child and self._child.poll() is None:
                return
            try:
                with worker_lock().acquire(timeout=0):
                    pass
            except Timeout:
                return
            (file := data_folder() / "worker.log").touch(PRIVATE)
            with file.open("ab") as output:
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "foodseg.study.worker"],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )

    def stop(self) -> None:
        """Its job stays open, and is resumed at the next start."""
        with self._starting:
            if self._child:
                self._child.terminate()
                self._child.wait()


worker_process = _WorkerProcess()
