"""Who is acting: someone who has signed in to the dashboard, or else this computer's user."""

import getpass
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from foodseg.errors import SignedOutError
from foodseg.store import accounts
from foodseg.store.database import reading

_read_token: Callable[[], str] | None = None


@dataclass(frozen=True)
class Actor:
    name: str
    admin: bool = True
    account_id: int | None = None  # None for this computer's user, who can read the files anyway


def identify_by(read_token: Callable[[], str] | None) -> None:
    """From now on, if there are accounts, nothing in this process acts without a valid token."""
    global _read_token
    _read_token = read_token


def actor_in(session: Session) -> Actor:
    if _read_token:
        if (token := _read_token()) and (account := accounts.signed_in(session, token)):
            return Actor(account.name, account.admin, account.id)
        if accounts.any_account(session):
            raise SignedOutError("You are signed out; reload the page to sign in.")
    return Actor(f"{getpass.getuser()} (at the computer)")


def current_actor() -> Actor:
    with reading() as session:
        return actor_in(session)


def author_in(session: Session, declared: str) -> str:
    """Without accounts, people go by the name that they give."""
    actor = actor_in(session)
    return actor.name if actor.account_id else declared
