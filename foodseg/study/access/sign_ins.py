"""Sign people in and out. A token is stored only as its digest."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import DeniedError
from foodseg.store import accounts
from foodseg.store.database import reading, writing
from foodseg.store.schema.access import Account, Attempt, SignIn
from foodseg.store.schema.base import utc_now
from foodseg.study.access import passwords
from foodseg.study.access.actors import current_actor
from foodseg.study.access.rights import ACCESS, SIGN_IN, log

LIFETIME = timedelta(hours=12)
_WINDOW = timedelta(minutes=15)
# Wrong passwords in that time. One stranger alone cannot lock an account.
_MOST_TRIES = {("name", "address"): 5, ("name",): 20, ("address",): 50}
_UNKNOWN = "(no such account)"


def has_accounts() -> bool:
    with reading() as session:
        return accounts.any_account(session)


def sign_in(name: str, password: str, address: str) -> str:
    """The token for the browser at `address`."""
    checked = _checked(name, password, address)
    with writing() as session:
        account = session.get_one(Account, checked.id)
        if account.password_hash != checked.password_hash:
            raise DeniedError("The password has just been changed.")
        return _begin(session, account, f"Signed in from {address}")


def sign_in_vouched(email: str, address: str) -> str:
    """For someone whom the institution's sign-in has vouched for."""
    with writing() as session:
        account = accounts.find_account(session, email)
        if account and not account.disabled:
            return _begin(session, account, f"Signed in through the institution from {address}")
        log(session, SIGN_IN, f"Was refused from {address}", actor=names.tidy(email))
    raise DeniedError(f"{email} has no account here; ask an administrator for one.")


def sign_out(token: str) -> None:
    with writing() as session:
        if account := accounts.signed_in(session, token):
            log(session, SIGN_IN, "Signed out", actor=account.name)
        session.execute(delete(SignIn).filter_by(digest=names.digest(token)))


def change_own_password(old: str, new: str, address: str) -> None:
    """It signs the account out everywhere."""
    new_hash, checked = passwords.hashed(new), _checked(current_actor().name, old, address)
    with writing() as session:
        log(session, ACCESS, "Changed their password")
        session.get_one(Account, checked.id).password_hash = new_hash
        accounts.end_sign_ins(session, checked.id)


def forget_attempts(session: Session, name: str) -> None:
    session.execute(delete(Attempt).filter_by(name=names.digest(names.key(name))))


def _checked(name: str, password: str, address: str) -> Account:
    # The try is counted first, so that many at once are throttled too.
    who = {"name": names.digest(names.key(name)), "address": address}
    with writing() as session:
        session.execute(delete(Attempt).where(Attempt.created_at < utc_now() - _WINDOW))
        for columns, most in _MOST_TRIES.items():
            alike = select(func.count(Attempt.id)).filter_by(**{c: who[c] for c in columns})
            if session.execute(alike).scalar_one() >= most:
                raise DeniedError("There were too many wrong passwords; wait 15 minutes.")
        session.add(Attempt(**who))
        account = accounts.find_account(session, name)
    is_right = passwords.is_right(password, account.password_hash if account else None)
    with writing() as session:
        if account and is_right and not account.disabled:
            session.execute(delete(Attempt).filter_by(**who))
            return account
        log(
            session,
            SIGN_IN,
            f"Was refused from {address}",
            actor=account.name if account else _UNKNOWN,
        )
    raise DeniedError("The name or the password is wrong.")


def _begin(session: Session, account: Account, action: str) -> str:
    token, now = secrets.token_urlsafe(32), utc_now()
    session.execute(delete(SignIn).where(SignIn.expires_at < now))
    session.add(
        SignIn(digest=names.digest(token), account_id=account.id, expires_at=now + LIFETIME)
    )
    log(session, SIGN_IN, action, actor=account.name)
    return token
