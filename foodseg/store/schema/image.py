"""The image part: pictures by content, whichever studies use them."""

from datetime import datetime

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import Base, Id


class Image(Base):
    __tablename__ = "images"

    sha256: Mapped[str] = mapped_column(primary_key=True)  # of the file as it was imported
    width: Mapped[int]  # upright
    height: Mapped[int]
    orientation: Mapped[int]  # the EXIF orientation that was applied
    taken_at: Mapped[datetime | None]  # the camera's local time
    mm_per_pixel: Mapped[float | None]
    # Left, top, right and bottom, as shares. Kept in case the file must be made again.
    blacked_out: Mapped[list[list[float]]] = mapped_column(JSON, default=list, server_default="[]")

    @property
    def edition(self) -> str:
        """It changes whenever the stored pixels do."""
        return f"{self.sha256[:12]}-{len(self.blacked_out)}"


class Discarded(Base):
    """A picture whose files are still to be deleted."""

    __tablename__ = "discarded"

    id: Mapped[Id]
    sha256: Mapped[str]
