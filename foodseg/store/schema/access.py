"""The access part: who may do what, and what was done."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from foodseg.store.schema.base import NEVER_REUSE_IDS, Base, Created, Id, owned_by


class Account(Base):
    """Never deleted, since reviews and the audit log bear its name."""

    __tablename__ = "accounts"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]  # None where an institution signs the person in
    admin: Mapped[bool]
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]


class Membership(Base):
    __tablename__ = "memberships"

    study_id: Mapped[int] = owned_by("studies", primary_key=True)
    account_id: Mapped[int] = owned_by("accounts", primary_key=True)
    role: Mapped[str]


class SignIn(Base):
    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)  # of the browser's token
    account_id: Mapped[int] = owned_by("accounts")
    expires_at: Mapped[datetime]


class Attempt(Base):
    """A recent try at a password that has not proved right."""

    __tablename__ = "attempts"

    id: Mapped[Id]
    name: Mapped[str]  # a digest: people type passwords into the wrong field
    address: Mapped[str]
    created_at: Mapped[Created]


class AuditEntry(Base):
    """It outlasts its study, and so names no participant and no file."""

    __tablename__ = "audit_entries"

    id: Mapped[Id]
    created_at: Mapped[Created]
    actor: Mapped[str]
    study_id: Mapped[int | None] = mapped_column(
        ForeignKey("studies.id", ondelete="SET NULL"), index=True
    )
    study: Mapped[str | None]
    kind: Mapped[str]
    action: Mapped[str]


class Withdrawal(Base):
    """Digests, by which a later import knows what to leave out."""

    __tablename__ = "withdrawals"

    study_id: Mapped[int] = owned_by("studies", primary_key=True)
    barred: Mapped[str] = mapped_column(primary_key=True)  # their code, or one of their photos
    participant: Mapped[str] = mapped_column(primary_key=True)
