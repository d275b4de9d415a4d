"""A food table, as it is read from a file or from the database."""

from dataclasses import dataclass, field

FNDDS, FPED = "FNDDS", "FPED"
USUAL = "Quantity not specified"  # FNDDS's name for a food's usual portion
_CUP_ML = 236.6


@dataclass
class Entry:
    code: str
    name: str
    synonyms: str = ""
    per_100_g: dict[str, float] = field(default_factory=dict)  # what is absent is unknown
    portions: dict[str, float] = field(default_factory=dict)  # grams, by household measure

    @property
    def usual_grams(self) -> float | None:
        return self.portions.get(USUAL)

    @property
    def cup_grams(self) -> float | None:
        return next((grams for name, grams in self.portions.items() if _is_plain_cup(name)), None)

    @property
    def density(self) -> float | None:
        """Grams a millilitre as it lies, air included."""
        return self.cup_grams and self.cup_grams / _CUP_ML


@dataclass
class Table:
    source: str  # FNDDS, FPED, or the name of someone's own
    release: str
    entries: list[Entry]
    notes: list[str] = field(default_factory=list)  # on what was not read


def _is_plain_cup(measure: str) -> bool:
    return measure.startswith("1 cup") and not any(
        word in measure for word in ("yield", "dry", "mashed", "unpopped", "with bone", "melted")
    )
