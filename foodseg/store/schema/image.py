"""The image part: pictures by content, whichever studies use them."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import Base


class Image(Base):
    __tablename__ = "images"

    sha256: Mapped[str] = mapped_column(primary_key=True)  # of the file as it was imported
    width: Mapped[int]  # upright
    height: Mapped[int]
    orientation: Mapped[int]  # the EXIF orientation that was applied
    taken_at: Mapped[datetime | None]  # the camera's local time
    mm_per_pixel: Mapped[float | None]
