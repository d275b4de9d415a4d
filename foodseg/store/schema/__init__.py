"""The database's linked parts. A change here needs a migration in db/migrations."""

from foodseg.store.schema import access, accuracy, experiment, image, intake, nutrition, review
from foodseg.store.schema.base import Base

__all__ = ["Base", "access", "accuracy", "experiment", "image", "intake", "nutrition", "review"]
