"""Which rows belong to some studies, by following the schema's own references."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Table, select, true

from foodseg.store.schema import Base
from foodseg.store.schema.access import Account, AuditEntry, Membership
from foodseg.store.schema.experiment import Photo, Study
from foodseg.store.schema.image import Image
from foodseg.store.schema.intake import StudyTable
from foodseg.store.schema.nutrition import FoodTable

Selection = dict[Table, ColumnElement[bool]]  # a row comes after those that it refers to
_PASSING = "sign_ins", "attempts", "jobs", "discarded"  # of one running server


def selection(
    study_id: int | None, accounts: bool, except_tables: Collection[int] = ()
) -> Selection:
    """Of one study or of all. `except_tables` are food tables to leave out."""
    roots = dict.fromkeys((Study, Image, FoodTable, AuditEntry), true())
    chosen: dict[str, ColumnElement[bool]] = {
        kind.__tablename__: all for kind, all in roots.items()
    }
    if study_id:
        chosen = {
            "studies": Study.id == study_id,
            "images": Image.sha256.in_(select(Photo.sha256).filter_by(study_id=study_id)),
            "food_tables": FoodTable.id.in_(
                select(StudyTable.table_id).filter_by(study_id=study_id)
            ),
            "audit_entries": AuditEntry.study_id == study_id,
        }
    chosen["food_tables"] &= FoodTable.id.not_in(except_tables)
    left_out = {*_PASSING, *(() if accounts else (Account.__tablename__, Membership.__tablename__))}
    found: Selection = {}
    for table in Base.metadata.sorted_tables:
        if table.name not in left_out:
            found[table] = chosen[table.name] if table.name in chosen else _owned(table, found)
    return found


def _owned(table: Table, found: Selection) -> ColumnElement[bool]:
    owners = [
        key for key in table.foreign_keys if key.ondelete == "CASCADE" and not key.parent.nullable
    ]
    if not owners:
        return true()
    key = min(owners, key=lambda key: (key.column.table.name != "studies", key.parent.name))
    return key.parent.in_(select(key.column).where(found[key.column.table]))
