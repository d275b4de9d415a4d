"""The background process: `python -m foodseg.study.worker`. It ends when it has been idle."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil
from filelock import Timeout

from foodseg import names
from foodseg.errors import FoodsegError, in_words
from foodseg.store.database import reading, writing
from foodseg.store.jobs import open_jobs, update_open_job
from foodseg.store.models import chosen_model
from foodseg.store.schema.base import utc_now
from foodseg.store.schema.experiment import Job, Study
from foodseg.study.accuracy.scoring import score_runs
from foodseg.study.accuracy.validation import validate
from foodseg.study.analysis import analyze
from foodseg.study.demo import making
from foodseg.study.intake.portion_training import train_portions
from foodseg.study.jobs import (
    ANALYZE,
    COMPARE,
    DEMO,
    PORTIONS,
    SCORE,
    TRAIN,
    VALIDATE,
    enqueue,
    worker_lock,
)
from foodseg.study.model_choice import compare
from foodseg.study.training import train

IDLE_SECONDS = 120  # loaded models make the next upload quick, but hold memory
_MAX_STARTS = 3
_REPORT_SECONDS = 0.3
_WORK: dict[str, Callable[..., Any]] = {
    ANALYZE: analyze,
    TRAIN: train,
    COMPARE: compare,
    SCORE: score_runs,
    PORTIONS: train_portions,
    VALIDATE: validate,
    DEMO: making.make,
}


class _Cancelled(BaseException):
    """Not an Exception, so that no library between here and the work can swallow it."""


class _Reporter:
    def __init__(self, job_id: int) -> None:
        self._job_id, self._stage, self._reported_at = job_id, "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage == self._stage and time.monotonic() - self._reported_at < _REPORT_SECONDS:
            return
        self._stage, self._reported_at = stage, time.monotonic()
        with writing() as session:
            if not update_open_job(session, self._job_id, stage=stage, done=done, total=total):
                raise _Cancelled


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    # A reviewer's clicks come first.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
    with suppress(Timeout, KeyboardInterrupt), worker_lock().acquire(timeout=2):
        idle_since = time.monotonic()
        while time.monotonic() - idle_since < IDLE_SECONDS:
            if run_next_job():
                idle_since = time.monotonic()
            else:
                time.sleep(0.2)


def run_next_job() -> bool:
    """Run the oldest open job, which may be one that a dead worker left. False if none is."""
    with reading() as session:
        job = next(iter(open_jobs(session)), None)
        if job is None:
            return False
        study, engine = session.get_one(Study, job.study_id), job.options.get("engine", "")
        before = chosen_model(session, job.study_id, study.engine)
    with suppress(_Cancelled):
        state, message = _attempt(job, study.name)
        with writing() as session:
            ended = update_open_job(
                session, job.id, state=state, message=message, ended_at=utc_now()
            )
            if ended and job.kind == TRAIN and state == "done":
                pair = [m and m.id for m in (chosen_model(session, job.study_id, engine), before)]
                enqueue(session, job.study_id, COMPARE, {"model_ids": pair})
                if engine == session.get_one(Study, job.study_id).engine:
                    enqueue(session, job.study_id, ANALYZE, {"engine": engine})
    return True


def _attempt(job: Job, study: str) -> tuple[str, str]:
    # An analysis that got further is not what kills the worker; one that never does may be.
    starts = 1 if job.kind != TRAIN and job.done else job.starts + 1
    if starts > _MAX_STARTS:
        return "failed", "The work keeps being interrupted; the computer may be short of memory."
    with writing() as session:
        update_open_job(session, job.id, state="running", starts=starts, done=0)
    try:
        report = _WORK[job.kind](study, **job.options, progress=_Reporter(job.id))
    except (FoodsegError, OSError) as error:
        return "failed", in_words(error)
    except Exception:
        logging.exception("A job failed")
        return "failed", "Something went wrong; worker.log in the data folder has the details."
    return "done", f"{report} {names.some_of(report.problems)}".strip()


if __name__ == "__main__":
    main()
