"""The database's three linked parts. A change here needs a migration in db/migrations."""

from foodseg.store.schema import accuracy, experiment, image, intake, nutrition, review
from foodseg.store.schema.base import Base

__all__ = ["Base", "accuracy", "experiment", "image", "intake", "nutrition", "review"]
