"""Manage accounts, and give them roles in studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.store import accounts
from foodseg.store.database import reading, writing
from foodseg.store.schema.access import Account, Membership
from foodseg.study.access import passwords, rights
from foodseg.study.access.actors import actor_in
from foodseg.study.access.rights import ACCESS, INVESTIGATOR, ROLES, log, require_admin, study_for
from foodseg.study.access.sign_ins import forget_attempts


@dataclass(frozen=True)
class Person:
    name: str
    admin: bool
    disabled: bool
    roles: dict[str, str]  # by study

    @property
    def standing(self) -> str:
        roles = [f"{role} in {study}" for study, role in self.roles.items()]
        held = ["administrator"] if self.admin else roles or ["in no study"]
        return "disabled" if self.disabled else ", ".join(held)


def people() -> list[Person]:
    with reading() as session:
        require_admin(session)
        name_of = {study.id: study.name for study in rights.visible_studies(session)}
        return [
            Person(
                account.name,
                account.admin,
                account.disabled,
                {name_of[n]: role for n, role in accounts.roles_of(session, account.id).items()},
            )
            for account in accounts.all_accounts(session)
        ]


def add_account(name: str, password: str | None, admin: bool = False) -> Person:
    """Without a password, the institution signs it in. The first is an administrator's."""
    name = names.checked(name, "account's name")
    password_hash = None if password is None else passwords.hashed(password)
    with writing() as session:
        require_admin(session)
        if taken := accounts.find_account(session, name):
            raise FoodsegError(f"There is already an account “{taken.name}”.")
        admin = admin or not accounts.any_account(session)
        log(session, ACCESS, f"Added the {'administrator' if admin else 'account'} {name}")
        session.add(
            Account(name=name, key=names.key(name), password_hash=password_hash, admin=admin)
        )
    return Person(name, admin, False, {})


def set_password(name: str, password: str) -> None:
    password_hash = passwords.hashed(password)
    with _altering(name, "Set the password of") as account:
        account.password_hash = password_hash


def set_disabled(name: str, disabled: bool) -> None:
    with _altering(name, "Disabled" if disabled else "Enabled") as account:
        account.disabled = disabled


def set_admin(name: str, admin: bool) -> None:
    with _altering(name, f"{'Gave' if admin else 'Withdrew'} administrator's rights:") as account:
        account.admin = admin


def members(study: str) -> dict[str, str]:
    """Each one's role."""
    with reading() as session:
        found = accounts.members_of(session, study_for(session, study, INVESTIGATOR).id)
        return {account.name: role for account, role in found if not account.disabled}


def set_role(study: str, name: str, role: str | None) -> None:
    """None takes the account out of the study."""
    if role not in (*ROLES, None):
        raise FoodsegError(f"There is no role “{role}”; choose from {', '.join(ROLES)}.")
    with writing() as session:
        row, account = study_for(session, study, INVESTIGATOR), accounts.get_account(session, name)
        log(
            session, ACCESS, f"Gave {account.name} {f'the role {role}' if role else 'no role'}", row
        )
        if held := session.get(Membership, (row.id, account.id)):
            if not (role and rights.includes(role, held.role)):
                accounts.end_sign_ins(session, account.id)  # an open page holds what it was shown
            session.delete(held)
            session.flush()
        if role:
            session.add(Membership(study_id=row.id, account_id=account.id, role=role))


@contextmanager
def _altering(name: str, action: str) -> Iterator[Account]:
    """It is signed out everywhere, and may try its password afresh."""
    with writing() as session:
        require_admin(session)
        account, by_account = accounts.get_account(session, name), actor_in(session).account_id
        log(session, ACCESS, f"{action} {account.name}")
        yield account
        others = (
            each for each in accounts.all_accounts(session) if each.admin and not each.disabled
        )
        if by_account and not any(others):
            raise FoodsegError("That would leave nobody to administer foodseg.")
        accounts.end_sign_ins(session, account.id)
        forget_attempts(session, account.name)
