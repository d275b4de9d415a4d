"""The nutrition part: food tables by source and release. An unknown amount has no row."""

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import Base, Created, Id, owned_by


class FoodTable(Base):
    __tablename__ = "food_tables"
    __table_args__ = (UniqueConstraint("source", "release"),)

    id: Mapped[Id]
    source: Mapped[str]
    release: Mapped[str]
    digest: Mapped[str] = mapped_column(server_default="")  # of its content
    owner_id: Mapped[int | None]  # the study that added it; None if it is for every study
    created_at: Mapped[Created]


class TableFood(Base):
    __tablename__ = "table_foods"
    __table_args__ = (UniqueConstraint("table_id", "code"),)

    id: Mapped[Id]
    table_id: Mapped[int] = owned_by("food_tables")
    code: Mapped[str]
    name: Mapped[str]
    synonyms: Mapped[str] = mapped_column(server_default="")


class Nutrient(Base):
    __tablename__ = "nutrients"
    __table_args__ = (UniqueConstraint("table_id", "name"),)

    id: Mapped[Id]
    table_id: Mapped[int] = owned_by("food_tables")
    name: Mapped[str]
    unit: Mapped[str]


class NutrientAmount(Base):
    __tablename__ = "nutrient_amounts"

    table_food_id: Mapped[int] = owned_by("table_foods", primary_key=True)
    nutrient_id: Mapped[int] = owned_by("nutrients", primary_key=True)
    per_100_g: Mapped[float]


class Portion(Base):
    __tablename__ = "portions"

    id: Mapped[Id]
    table_food_id: Mapped[int] = owned_by("table_foods", index=True)
    description: Mapped[str]
    grams: Mapped[float]
