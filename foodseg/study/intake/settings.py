"""A study's ways of finding a photo's scale, and its limits for a plausible day."""

from pydantic import BaseModel, Field, ValidationError

from foodseg.errors import FoodsegError
from foodseg.store.database import reading
from foodseg.study.access.rights import (
    INVESTIGATOR,
    VIEWER,
    changing,
    study_for,
)


class IntakeSettings(BaseModel, frozen=True, allow_inf_nan=False):
    marker_mm: float | None = Field(
        default=None, ge=5, le=25, description="A marker's square must be 5 to 25 mm."
    )
    plate_mm: float | None = Field(
        default=None, ge=50, le=600, description="A plate must be 50 to 600 mm across."
    )
    mm_per_pixel: float | None = Field(
        default=None,
        gt=0,
        le=20,
        description="Millimetres per pixel must be above 0, and at most 20.",
    )
    least_kcal: int = Field(
        default=500, ge=0, description="The least plausible energy must be 0 or more."
    )
    most_kcal: int = Field(
        default=4000, gt=0, description="The most plausible energy must be above 0."
    )

    def changed(self, **changes: float | None) -> "IntakeSettings":
        try:
            return IntakeSettings.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            field = IntakeSettings.model_fields[str(error.errors()[0]["loc"][0])]
            raise FoodsegError(field.description) from None


def read_settings(study: str) -> IntakeSettings:
    with reading() as session:
        return IntakeSettings(**study_for(session, study, VIEWER).settings)


def change_settings(study: str, **changes: float | None) -> None:
    """Meals that are already accepted keep their amounts."""
    with changing(study, INVESTIGATOR, f"Changed the settings: {changes}") as (_, row):
        row.settings = IntakeSettings(**row.settings).changed(**changes).model_dump()
