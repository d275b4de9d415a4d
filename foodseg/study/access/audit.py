"""Read the audit log. Nothing in foodseg changes or removes an entry."""

from sqlalchemy import select

from foodseg import names
from foodseg.formats.tables import csv_bytes
from foodseg.store.database import reading, writing
from foodseg.store.schema.access import AuditEntry
from foodseg.study.access import rights

COLUMNS = "When", "Who", "Study", "Kind", "What"


def entries(study: str | None, kind: str | None = None, most: int | None = None) -> list[list[str]]:
    """Latest first, in local time. Without a study, all of them."""
    query = select(AuditEntry.__table__).order_by(AuditEntry.id.desc()).limit(most)
    with reading() as session:
        if study is None:
            rights.require_admin(session)
        else:
            query = query.filter_by(
                study_id=rights.study_for(session, study, rights.INVESTIGATOR).id
            )
        return [
            [
                names.local(e.created_at).isoformat(" ", "seconds"),
                e.actor,
                e.study or "",
                e.kind,
                e.action,
            ]
            for e in session.execute(query.filter_by(kind=kind) if kind else query)
        ]


def as_csv(study: str | None) -> bytes:
    rows = entries(study)
    with writing() as session:
        row = rights.study_for(session, study, rights.INVESTIGATOR) if study else None
        rights.log(session, rights.EXPORT, "Exported the audit log", row)
    return csv_bytes(COLUMNS, rows)
