"""Which browser's sign-in the running code serves."""

from contextvars import ContextVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

COOKIE = "foodseg"
token: ContextVar[str] = ContextVar("token", default="")


def current_token() -> str:
    # A page runs on a thread of its own. It keeps the token, in case its tab is closed midway.
    if not token.get() and get_script_run_ctx(suppress_warning=True):
        token.set(st.context.cookies.get(COOKIE, ""))
    return token.get()
