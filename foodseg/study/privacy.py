"""Withdraw a participant, and black out part of a photo. Neither can be undone."""

import shutil
from dataclasses import dataclass

from pydantic import BaseModel, model_validator
from sqlalchemy import delete, select

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.locations import home
from foodseg.store import discarding, files, photos, withdrawals
from foodseg.store.database import scrub, writing
from foodseg.store.jobs import IS_OPEN
from foodseg.store.models import chosen_model
from foodseg.store.schema.experiment import Job, Participant, Photo, Study
from foodseg.study.access.rights import DELETION, INVESTIGATOR, REVIEWER, changing, log, study_for
from foodseg.study.review_states import Share
from foodseg.vision.engines import DEFAULT_ENGINE, ENGINES


@dataclass(frozen=True)
class WithdrawalReport:
    photos: int
    models: int  # retired

    def __str__(self) -> str:
        retired = f", and retired {names.counted(self.models, 'model')}" * bool(self.models)
        return f"Withdrew a participant: removed {names.counted(self.photos, 'photo')}{retired}."


class Box(BaseModel):
    left: Share
    top: Share
    right: Share
    bottom: Share

    @model_validator(mode="after")
    def _has_area(self) -> "Box":
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("it is empty")
        return self


def withdraw(study: str, participant: str) -> WithdrawalReport:
    """Remove all that is theirs, and retire the models that learned from it."""
    key = names.key(participant)
    with writing() as session:
        row = study_for(session, study, INVESTIGATOR)
        theirs = photos.photo_files(session, row.id, Participant.key == key)
        hashes = {p.sha256 for p in theirs} | withdrawals.learned_hashes(session, row.id, key)
        if not hashes and not withdrawals.is_barred(session, row.id, key):
            raise FoodsegError(f"“{row.name}” has no participant “{participant}”.")
        withdrawals.bar(session, row.id, key, hashes)
        session.execute(delete(Participant).filter_by(study_id=row.id, key=key))
        session.execute(delete(Job).where(Job.study_id == row.id, ~IS_OPEN))  # they name files
        retired = withdrawals.retire_models(session, row.id, key, hashes)
        retired += withdrawals.retire_portion_models(session, row.id)
        if not (ENGINES[row.engine].by_name or chosen_model(session, row.id, row.engine)):
            row.engine = DEFAULT_ENGINE
        discarding.discard_unused_images(session)
        report = WithdrawalReport(len(theirs), retired)
        log(session, DELETION, str(report), row)
    discarding.purge()
    if (before_upgrades := home() / "backups").exists():
        shutil.rmtree(before_upgrades)
    scrub()
    return report


def readmit(study: str, participant: str) -> None:
    """Let a withdrawn participant's photos be imported again."""
    with changing(study, INVESTIGATOR, "Readmitted a participant") as (session, row):
        if not withdrawals.is_barred(session, row.id, participant):
            raise FoodsegError(f"No participant “{participant}” has been withdrawn.")
        withdrawals.unbar(session, row.id, participant)


def black_out(study: str, photo_id: int, box: Box) -> str:
    """Paint over the stored picture, in every study that has it. Gives its new edition."""
    with writing() as session:
        image = photos.get_photo(session, study_for(session, study, REVIEWER).id, photo_id).image
        image.blacked_out = [*image.blacked_out, [box.left, box.top, box.right, box.bottom]]
        for copy in session.scalars(select(Photo).filter_by(sha256=image.sha256)).all():
            its_study = session.get_one(Study, copy.study_id)
            log(session, DELETION, f"Blacked out part of photo {copy.id}", its_study)
        files.black_out(image.sha256, image.blacked_out)
        return image.edition
