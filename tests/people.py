"""Accounts, and acting as one."""

from contextlib import contextmanager

from foodseg.study.access import actors, sign_ins, team

PASSWORD = "correct horse battery"


def add_people(study, **roles):
    """The administrator Ada, and the named people."""
    if not sign_ins.has_accounts():
        team.add_account("Ada", PASSWORD)
    for name, role in roles.items():
        team.add_account(name, PASSWORD)
        team.set_role(study, name, role)


def token_of(name):
    return sign_ins.sign_in_vouched(name, "a test") if name else ""


@contextmanager
def acting_as(name):
    """As the dashboard's process would. None is signed out."""
    token = token_of(name)
    actors.identify_by(lambda: token)
    try:
        yield
    finally:
        actors.identify_by(None)


def sign_in(tab, name, password=PASSWORD):
    tab.get_by_role("heading", name="Sign in").wait_for()
    tab.get_by_label("Name").fill(name)
    tab.get_by_label("Password").fill(password)
    tab.get_by_role("button", name="Sign in").click()
