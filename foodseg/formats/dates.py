"""A column of dates in any common spelling. Day and month are never guessed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from dateutil import parser

from foodseg.errors import DateOrderError
from foodseg.formats.tables import Row

# Dotted dates are day-first everywhere; slashes and dashes go either way.
_NUMERIC = re.compile(r"(?<![\d:/.-])(\d{1,2})([/.-])\s?(\d{1,2})\2\s?\d{2,4}(?!\d)")
_EXIF_DATE = re.compile(r"^(\d{4}):(\d\d):(\d\d)")
_UNLIKE_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)


@dataclass(frozen=True)
class Moment:
    """Local time as written. A date alone is not midnight."""

    day: date
    clock: time | None


def read_moments(
    rows: Sequence[Row], column: str, day_first: bool | None = None
) -> list[Moment | None]:
    """`day_first` is a person's answer, for a column whose own dates do not settle it."""
    day_first = _is_day_first(rows, column, day_first)
    return [_moment(row, column, day_first) if row[column] else None for row in rows]


def _is_day_first(rows: Sequence[Row], column: str, answer: bool | None) -> bool:
    proofs: dict[bool, Row] = {}
    doubtful = None
    for row in rows:
        if found := _NUMERIC.search(row[column]):
            first, second = int(found[1]), int(found[3])
            if first > 12 or second > 12 or found[2] == ".":
                proofs.setdefault(second <= 12, row)
            elif first != second:
                doubtful = doubtful or row
    if len(proofs) == 2:
        raise proofs[False].error(
            f"“{proofs[False][column]}” has the month first but “{proofs[True][column]}” "
            "has the day first; write dates as 2027-01-31."
        )
    if doubtful and not proofs and answer is None:
        raise DateOrderError(
            *doubtful.error(
                f"“{doubtful[column]}” could have the day or the month first; "
                "say which, or write dates as 2027-01-31."
            ).args
        )
    return True in proofs if proofs else bool(answer)


def _moment(row: Row, column: str, day_first: bool) -> Moment:
    text = _EXIF_DATE.sub(r"\1-\2-\3", row[column])
    day_first = day_first and bool(_NUMERIC.search(text))
    unreadable = row.error(f"“{row[column]}” is not a full date; write it as 2027-01-31 12:30.")
    if not _NUMERIC.search(text) and not re.search(r"(19|20)\d\d|[A-Za-z]{3}", text):
        raise unreadable
    try:
        # Whatever differs between the two readings was not in the text.
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
            for default in _UNLIKE_DEFAULTS
        )
    except (ValueError, OverflowError):
        raise unreadable from None
    if one.date() != other.date():
        raise unreadable
    return Moment(one.date(), one.time() if one.hour == other.hour else None)
