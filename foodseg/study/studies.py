"""Create, summarise and delete studies."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from foodseg.errors import FoodsegError
from foodseg.store import discarding, models, photos, runs, studies
from foodseg.store.database import reading, writing
from foodseg.store.schema.experiment import REVIEWED, Photo, PhotoFood, Study
from foodseg.store.schema.intake import Weight
from foodseg.store.truths import HAS_TRUTH, IS_USABLE
from foodseg.study.access.rights import (
    DELETION,
    EDIT,
    INVESTIGATOR,
    VIEWER,
    changing,
    log,
    require_admin,
    study_for,
    visible_studies,
)
from foodseg.study.setups import current_setup

_IS_ANALYSED = Photo.run_id.is_not(None)


@dataclass(frozen=True)
class StudySummary:
    participants: int
    photos: int
    with_masks: int
    weighed: int
    with_lists: int  # of foods, and no mask
    analysed: int
    waiting: int  # not yet analysed with today's model and food list
    reviewed: int
    learned_from: int


def study_names() -> list[str]:
    with reading() as session:
        return [study.name for study in visible_studies(session)]


def create_study(name: str) -> str:
    """Returns the name as stored."""
    with writing() as session:
        require_admin(session)
        if existing := studies.find_study(session, name):
            raise FoodsegError(f"There is already a study called “{existing.name}”.")
        return new_study(session, name).name


def new_study(session: Session, name: str) -> Study:
    require_admin(session)
    study = studies.add_study(session, name)
    log(session, EDIT, "Created the study", study)
    return study


def delete_study(study: str) -> None:
    with changing(study, INVESTIGATOR, "Deleted the study", DELETION) as (session, row):
        session.flush()
        session.delete(row)
        discarding.discard_unused_images(session)
    discarding.purge()


def is_drawn(study: str) -> bool:
    with reading() as session:
        return study_for(session, study, VIEWER).is_drawn


def has_masks(study: str) -> bool:
    with reading() as session:
        return photos.any_photo(session, study_for(session, study, VIEWER).id, HAS_TRUTH)


def count_analysed(study: str) -> int:
    with reading() as session:
        return photos.count_photos(session, study_for(session, study, VIEWER).id, _IS_ANALYSED)


def summarise(study: str) -> StudySummary:
    with reading() as session:
        row = study_for(session, study, VIEWER)
        study_id, setup = row.id, current_setup(session, row.id, row.engine)
        run = runs.find_run(session, study_id, setup.fingerprint)
        total = photos.count_photos(session, study_id)
        current = photos.count_photos(session, study_id, Photo.run_id == run.id) if run else 0
        return StudySummary(
            participants=len(photos.participant_codes(session, study_id)),
            photos=total,
            with_masks=photos.count_photos(session, study_id, HAS_TRUTH),
            weighed=photos.count_with(session, study_id, Weight.photo_id, IS_USABLE),
            with_lists=photos.count_with(
                session, study_id, PhotoFood.photo_id, IS_USABLE, ~HAS_TRUTH
            ),
            analysed=photos.count_photos(session, study_id, _IS_ANALYSED),
            waiting=total - current,
            reviewed=photos.count_photos(session, study_id, Photo.review.in_(REVIEWED)),
            learned_from=models.count_learned(session, setup.model.id) if setup.model else 0,
        )
