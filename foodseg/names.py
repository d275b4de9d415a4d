"""How names are tidied and compared, and how counts are put into words."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, date, datetime

from foodseg.errors import FoodsegError

BACKGROUND = "background"
UNIDENTIFIED = "unidentified food"
MAX_NAME_LENGTH = 200
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub(" ", name)).split())


def key(name: str) -> str:
    """Names with one key are the same name."""
    return tidy(name).casefold()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def checked(name: str, what: str) -> str:
    """Tidy a name that will be stored, and refuse an empty or overlong one."""
    name = tidy(name)
    if not name:
        raise FoodsegError(f"The {what} is empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise FoodsegError(
            f"The {what} “{shortened(name)}” is longer than {MAX_NAME_LENGTH} characters."
        )
    return name


def shortened(name: str, most: int = 32) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def natural_key(name: str) -> str:
    """Sorts P2 before P10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key(name))


def day_in_words(day: date | None) -> str | None:
    return f"{day.day} {day:%b %Y}" if day else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(things: Sequence[object], most: int = 5) -> str:
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more


def per_cent(figure: float | None) -> str:
    return "no data" if figure is None else f"{figure:.1f}%"


def chance(probability: float) -> str:
    """Rounding must not claim certainty."""
    return "<1%" if probability < 0.01 else f"{min(probability, 0.99):.0%}"


def local(stored: datetime) -> datetime:
    """Times are stored in UTC."""
    return stored.replace(tzinfo=UTC).astimezone()
