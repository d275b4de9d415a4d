from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from foodseg.store.schema.experiment import Job

IS_OPEN = Job.state.in_(("queued", "running"))


def open_jobs(session: Session, study_id: int | None = None) -> list[Job]:
    """In the order in which they run."""
    query = select(Job).where(IS_OPEN).order_by(Job.id)
    return list(session.scalars(query.filter_by(study_id=study_id) if study_id else query))


def last_ended_job(session: Session, study_id: int) -> Job | None:
    query = select(Job).where(Job.study_id == study_id, ~IS_OPEN)
    return session.scalar(query.order_by(Job.ended_at.desc(), Job.id.desc()).limit(1))


def update_open_job(session: Session, job_id: int, **values: Any) -> bool:
    """False if the job has been cancelled, or its study deleted."""
    query = update(Job).where(Job.id == job_id, IS_OPEN).values(values)
    return session.scalar(query.returning(Job.id)) is not None
