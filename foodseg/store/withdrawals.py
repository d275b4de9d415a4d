"""Remove a participant, and remember just enough to keep them out."""

from collections.abc import Collection

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.store.schema.access import Withdrawal
from foodseg.store.schema.experiment import LearnedPhoto, Model, Photo
from foodseg.store.schema.intake import StoredPortionModel


def bar(session: Session, study_id: int, code: str, hashes: Collection[str]) -> None:
    who = _digest(code)
    for barred in {who, *map(_digest, hashes)}:
        session.merge(Withdrawal(study_id=study_id, barred=barred, participant=who))


def is_barred(session: Session, study_id: int, code_or_hash: str) -> bool:
    query = select(Withdrawal.barred).filter_by(study_id=study_id, barred=_digest(code_or_hash))
    return session.scalar(query.limit(1)) is not None


def unbar(session: Session, study_id: int, code: str) -> None:
    session.execute(delete(Withdrawal).filter_by(study_id=study_id, participant=_digest(code)))


def learned_hashes(session: Session, study_id: int, code: str) -> set[str]:
    """Of the participant's photos that models learned from, which may have been deleted since."""
    query = select(LearnedPhoto.sha256).join(Model).where(Model.study_id == study_id)
    return set(session.scalars(query.where(LearnedPhoto.participant_key == names.key(code))))


def retire_models(session: Session, study_id: int, code: str, hashes: Collection[str]) -> int:
    """Erase those that learned from these photos, once they are deleted, and say how many."""
    theirs = LearnedPhoto.sha256.in_(hashes)
    taught = Model.study_id == study_id, Model.id.in_(select(LearnedPhoto.model_id).where(theirs))
    erased = (
        update(Model).where(*taught, ~Model.retired).values(retired=True, chosen=False, weights=b"")
    )
    count = len(session.scalars(erased.returning(Model.id)).all())
    ours = LearnedPhoto.model_id.in_(select(Model.id).filter_by(study_id=study_id))
    # A picture that someone else shares must still count as learned.
    shared = LearnedPhoto.sha256.in_(select(Photo.sha256).filter_by(study_id=study_id))
    session.execute(delete(LearnedPhoto).where(ours, theirs, ~shared))
    named = LearnedPhoto.participant_key == names.key(code)
    session.execute(update(LearnedPhoto).where(ours, named).values(participant_key=None))
    return count


def retire_portion_models(session: Session, study_id: int) -> int:
    """Delete those that learned from any photo that is gone, and say how many."""
    present = set(session.scalars(select(Photo.name).filter_by(study_id=study_id)))
    stored = session.scalars(select(StoredPortionModel).filter_by(study_id=study_id)).all()
    stale = [model for model in stored if not present >= {c["photo"] for c in model.checks}]
    for model in stale:
        session.delete(model)
    return len(stale)


def _digest(text: str) -> str:
    return names.digest(names.key(text))
