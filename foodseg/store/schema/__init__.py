"""The database's three linked parts. A change here needs a migration in db/migrations."""

from foodseg.store.schema import experiment, image, nutrition, review
from foodseg.store.schema.base import Base

__all__ = ["Base", "experiment", "image", "nutrition", "review"]
