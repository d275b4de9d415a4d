"""Move rows between databases of one format."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, func, select, text, true

Row = dict[str, Any]
_AT_ONCE = 200  # rows, some of which hold a mask


def copy_rows(
    source: Connection,
    target: Connection,
    table: Table,
    where: ColumnElement[bool] | None = None,
    change: Callable[[Row], Row | None] = dict,
) -> None:
    """`change` may alter a row, or give None to leave it out."""
    query = select(table).where(true() if where is None else where)
    found = source.execute(query.execution_options(yield_per=_AT_ONCE))
    for batch in found.mappings().partitions():
        if rows := [row for each in batch if (row := change(dict(each)))]:
            target.execute(table.insert(), rows)
    if target.dialect.name == "postgresql" and "id" in table.c:
        last = highest_id(target, table)
        target.execute(select(func.setval(_sequence(table), max(last, 1), last > 0)))


def highest_id(connection: Connection, table: Table) -> int:
    """That it has ever given out."""
    if connection.dialect.name == "postgresql":
        counted = connection.scalar(select(func.pg_sequence_last_value(_sequence(table))))
    else:
        query = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        counted = connection.scalar(query, {"name": table.name})
    return max(counted or 0, connection.scalar(select(func.max(table.c.id))) or 0)


def _sequence(table: Table) -> Any:
    return func.pg_get_serial_sequence(table.name, "id")
