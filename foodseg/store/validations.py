"""Validations and their rounds."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from foodseg.store.schema.accuracy import Round, Validation
from foodseg.store.schema.experiment import Model, Run


def finished(session: Session, study_id: int) -> list[Validation]:
    """Latest first."""
    query = select(Validation).filter_by(study_id=study_id, finished=True)
    return list(session.scalars(query.order_by(Validation.id.desc())))


def runs_of(session: Session, validation_id: int) -> list[Run]:
    query = select(Run).join(Round).where(Round.validation_id == validation_id)
    return list(session.scalars(query.order_by(Round.number)))


def begin(
    session: Session, study_id: int, engine: str, design: str, fingerprint: str
) -> Validation:
    """Continue the same one if there is any. Else drop the unfinished ones that it replaces."""
    alike = select(Validation).filter_by(study_id=study_id, engine=engine, design=design)
    if same := session.scalar(alike.filter_by(fingerprint=fingerprint)):
        return same
    for stale in session.scalars(alike.filter_by(finished=False)).all():
        model_ids = [run.model_id for run in runs_of(session, stale.id)]
        session.execute(delete(Model).where(Model.id.in_(model_ids)))
        session.delete(stale)
    validation = Validation(
        study_id=study_id, engine=engine, design=design, fingerprint=fingerprint
    )
    session.add(validation)
    session.flush()
    return validation
