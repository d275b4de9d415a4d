from sqlalchemy import select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.nutrition.food_table import FNDDS, FPED
from foodseg.store import food_tables
from foodseg.store.foods import UNIDENTIFIED_NUMBER
from foodseg.store.schema.experiment import Food, Study


def all_studies(session: Session) -> list[Study]:
    return list(session.scalars(select(Study).order_by(Study.key)))


def find_study(session: Session, name: str) -> Study | None:
    return session.scalar(select(Study).where(Study.key == names.key(name)))


def add_study(session: Session, name: str) -> Study:
    study = Study(name=names.checked(name, "study's name"), key=names.key(name), settings={})
    session.add(study)
    session.flush()
    latest = {
        table.source: table for table in food_tables.all_tables(session) if not table.owner_id
    }
    for source in latest.keys() & {FNDDS, FPED}:
        food_tables.tie(session, study.id, latest[source])
    session.add(
        Food(
            study_id=study.id,
            number=UNIDENTIFIED_NUMBER,
            name=names.UNIDENTIFIED,
            key=names.UNIDENTIFIED,
            listed=False,
            description="",
        )
    )
    return study
