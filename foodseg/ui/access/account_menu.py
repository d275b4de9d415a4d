"""Who is signed in, in the sidebar."""

from collections.abc import Callable

import streamlit as st

from foodseg.errors import FoodsegError
from foodseg.study.access import sign_ins
from foodseg.study.access.actors import Actor
from foodseg.study.access.passwords import SHORTEST
from foodseg.ui.messages import errors_shown, plain

_SIGN_OUT = (
    '<form method="post" action="/sign-out"><button class="fs-link">Sign out</button></form>'
)


def show_account(actor: Actor, role: str | None) -> None:
    standing = "administrator" if actor.admin else role
    with st.sidebar.container(gap="xxsmall"):
        st.caption(plain(" · ".join(filter(None, (actor.name, standing)))))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(_SIGN_OUT, width="content")
            if st.button("Password", type="tertiary"):
                _change_password()


@st.dialog("Change your password")
def _change_password() -> None:
    with st.form("own-password", border=False):
        old = st.text_input("Present password", type="password", autocomplete="current-password")
        new = ask_new_password()
        if st.form_submit_button("Change it and sign out", type="primary"):
            with errors_shown():
                sign_ins.change_own_password(old, new(), st.context.ip_address or "127.0.0.1")
                st.rerun()


def ask_new_password() -> Callable[[], str]:
    """In a form. Call the result once it is submitted."""
    label = f"New password, of {SHORTEST} characters or more"
    first, second = (st.text_input(each, type="password") for each in (label, "The same again"))

    def confirmed() -> str:
        if first != second:
            raise FoodsegError("The two passwords differ.")
        return first

    return confirmed
