"""The one way to a study. Each role may do all that the one before it may."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from foodseg import names
from foodseg.errors import DeniedError
from foodseg.store import accounts, studies
from foodseg.store.database import reading, writing
from foodseg.store.schema.access import AuditEntry
from foodseg.store.schema.experiment import Study
from foodseg.study.access.actors import actor_in

ROLES = VIEWER, REVIEWER, INVESTIGATOR = "viewer", "reviewer", "investigator"
KINDS = SIGN_IN, ACCESS, EDIT, EXPORT, DELETION = "sign-in", "access", "edit", "export", "deletion"


def study_for(session: Session, name: str, role: str) -> Study:
    """To an outsider, a study that exists looks like one that does not."""
    study = studies.find_study(session, name)
    if study and (held := role_in(session, study)):
        if not includes(held, role):
            raise DeniedError(f"That is for the study's {role}s; you are one of its {held}s.")
        return study
    known = ", ".join(each.name for each in visible_studies(session))
    hint = f"the studies are: {known}" if known else "import a folder to create one"
    raise DeniedError(f"There is no study “{names.shortened(name, 200)}”; {hint}.")


def role_in(session: Session, study: Study) -> str | None:
    actor = actor_in(session)
    return (
        INVESTIGATOR if actor.admin else accounts.roles_of(session, actor.account_id).get(study.id)
    )


def includes(held: str, role: str) -> bool:
    return ROLES.index(held) >= ROLES.index(role)


def visible_studies(session: Session) -> list[Study]:
    actor = actor_in(session)
    roles = {} if actor.admin else accounts.roles_of(session, actor.account_id)
    return [study for study in studies.all_studies(session) if actor.admin or study.id in roles]


def require_admin(session: Session) -> None:
    if not actor_in(session).admin:
        raise DeniedError("That is for administrators.")


def own_role(study: str) -> str:
    with reading() as session:
        return str(role_in(session, study_for(session, study, VIEWER)))


def log(
    session: Session, kind: str, action: str, study: Study | None = None, actor: str | None = None
) -> None:
    """Add to the audit log, in the transaction of the thing that it tells of."""
    session.add(
        AuditEntry(
            actor=actor or actor_in(session).name,
            study_id=study and study.id,
            study=study and study.name,
            kind=kind,
            action=names.tidy(action),
        )
    )


@contextmanager
def changing(
    study: str, role: str, action: str, kind: str = EDIT
) -> Iterator[tuple[Session, Study]]:
    """A transaction that needs a role, and is logged unless it fails."""
    with writing() as session:
        row = study_for(session, study, role)
        log(session, kind, action, row)
        yield session, row


def allow_export(study: str, what: str) -> None:
    with changing(study, INVESTIGATOR, f"Exported {what}", EXPORT):
        pass
