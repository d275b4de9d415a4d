"""A study's people, the installation's accounts, and the audit log."""

from functools import partial

import pandas as pd
import streamlit as st

from foodseg.study.access import audit, team
from foodseg.study.access.rights import KINDS, ROLES
from foodseg.ui.access.account_menu import ask_new_password
from foodseg.ui.messages import errors_shown, plain, rerun_saying

_ROLES_IN_WORDS = (
    "A **viewer** sees photos and results. A **reviewer** also corrects them. An **investigator** "
    "also imports, trains, exports, deletes and gives roles. Administrators may do everything."
)
_SHOWN_ENTRIES = 1000


def show_members(study: str) -> None:
    st.write(_ROLES_IN_WORDS)
    for name, role in team.members(study).items():
        with st.container(horizontal=True, vertical_alignment="center", width=640):
            st.markdown(f"**{plain(name)}**", width="stretch")
            chosen = st.selectbox(
                plain(f"Role of {name}"), ROLES, ROLES.index(role),
                key=f"role-{study}-{name}-{role}", label_visibility="collapsed", width=170,
            )  # fmt: skip
            removed = st.button("Remove", f"remove-{name}", type="tertiary")
        if removed or chosen != role:
            team.set_role(study, name, None if removed else chosen)
            rerun_saying("Saved.")
    with st.form("member", clear_on_submit=True, width=640):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("An account's name")
            role = st.selectbox("Role", ROLES, 1, width=170)
            added = st.form_submit_button("Add to the study", type="primary")
        if added:
            with errors_shown():
                team.set_role(study, name, role)
                rerun_saying("Added.")


def show_accounts() -> None:
    people = team.people()
    if not people:
        st.write(
            "There are no accounts, so foodseg answers on this computer only, and asks nobody to "
            "sign in. To work as a team, add your own account first; it is an administrator's."
        )
    for person in people:
        with st.container(horizontal=True, vertical_alignment="center", width=760):
            st.markdown(
                f"**{plain(person.name)}** :gray[· {plain(person.standing)}]", width="stretch"
            )
            if st.button("Change", f"account-{person.name}", type="tertiary"):
                st.dialog(plain(person.name))(_change_account)(person)
    if st.button("Add an account", icon=":material/person_add:"):
        _add_account(is_first=not people)


@st.dialog("Add an account")
def _add_account(is_first: bool) -> None:
    by_institution = not is_first and st.toggle("The institution signs them in, by email address")
    with st.form("account", border=False):
        name = st.text_input("Email address" if by_institution else "Name")
        password = None if by_institution else ask_new_password()
        admin = st.checkbox("An administrator", is_first, disabled=is_first)
        if st.form_submit_button("Add", type="primary"):
            with errors_shown():
                team.add_account(name, password() if password else None, admin)
                rerun_saying("Added. Next, give them a role in a study.")


def _change_account(person: team.Person) -> None:
    st.caption("Each of these signs them out.")
    with errors_shown(), st.container(horizontal=True):
        if st.button("Enable" if person.disabled else "Disable"):
            team.set_disabled(person.name, not person.disabled)
            rerun_saying("Saved.")
        if st.button("No longer an administrator" if person.admin else "Make an administrator"):
            team.set_admin(person.name, not person.admin)
            rerun_saying("Saved.")
    with st.form("password", border=False):
        password = ask_new_password()
        if st.form_submit_button("Set the password"):
            with errors_shown():
                team.set_password(person.name, password())
                rerun_saying("Saved.")


def show_audit(study: str | None, admin: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox("Kind", KINDS, None, placeholder="Every kind", width=200)
        if admin and study and st.toggle("Every study, and sign-ins"):
            study = None
        st.download_button(
            "Download it all", partial(audit.as_csv, study), "audit.csv", on_click="ignore"
        )
    table = pd.DataFrame(audit.entries(study, kind, _SHOWN_ENTRIES), columns=audit.COLUMNS)
    st.dataframe(table.drop(columns=["Study"] * bool(study)), hide_index=True, row_height=30)
