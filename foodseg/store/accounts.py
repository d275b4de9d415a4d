"""Accounts, their roles and their sign-ins."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.store.schema.access import Account, Membership, SignIn
from foodseg.store.schema.base import utc_now


def any_account(session: Session) -> bool:
    return session.scalar(select(Account.id).limit(1)) is not None


def all_accounts(session: Session) -> list[Account]:
    return list(session.scalars(select(Account).order_by(Account.key)))


def find_account(session: Session, name: str) -> Account | None:
    return session.scalar(select(Account).filter_by(key=names.key(name)))


def get_account(session: Session, name: str) -> Account:
    if account := find_account(session, name):
        return account
    raise FoodsegError(f"There is no account “{names.shortened(name, 80)}”.")


def signed_in(session: Session, token: str) -> Account | None:
    query = select(Account).join(SignIn).where(SignIn.digest == names.digest(token))
    return session.scalar(query.where(SignIn.expires_at > utc_now(), ~Account.disabled))


def end_sign_ins(session: Session, account_id: int) -> None:
    session.execute(delete(SignIn).filter_by(account_id=account_id))


def roles_of(session: Session, account_id: int | None) -> dict[int, str]:
    """By study."""
    query = select(Membership.study_id, Membership.role).filter_by(account_id=account_id)
    return {row.study_id: row.role for row in session.execute(query)}


def members_of(session: Session, study_id: int) -> list[tuple[Account, str]]:
    query = select(Account, Membership.role).join(Membership).where(Membership.study_id == study_id)
    return [(account, role) for account, role in session.execute(query.order_by(Account.key))]
