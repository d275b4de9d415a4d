"""What surrounds every page: the style, the choice of study, and its work in progress."""

import getpass
from pathlib import Path

import streamlit as st

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.study.studies import study_names
from foodseg.ui import activity, messages

_HERE = Path(__file__).parent


def set_up_page() -> None:
    # An emoji or Material page icon would be fetched from another host.
    st.set_page_config(page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=240)
    st.logo(_HERE / "logo.svg", icon_image=_HERE / "icon.svg", size="large")
    st.html(_HERE / "style.css")


def draw() -> None:
    _choose_study()
    if name := st.query_params.get("reviewer"):
        st.session_state.setdefault("reviewer", name)
    with st.container(key="activity"):
        messages.show_announcement()
        if study := current_study():
            activity.show(study)


def current_study() -> str | None:
    return st.session_state.get("study")


def require_study() -> str:
    if study := current_study():
        return study
    messages.stop_with("There is no study yet. Adding photos starts one.", "upload", "Add photos")


def reviewer() -> str:
    """Who is at the keyboard, by their own word. It is kept in the URL, as the study is."""
    known = st.session_state.get("reviewer") or st.query_params.get("reviewer") or getpass.getuser()
    typed = st.sidebar.text_input("Your name", known, max_chars=60, help="Saved with each edit.")
    name = st.session_state["reviewer"] = names.tidy(typed) or known
    if st.query_params.get("reviewer") != name:
        st.query_params["reviewer"] = name
    return name


def switch_to(study: str) -> None:
    """Takes effect on the next run."""
    st.session_state["next_study"] = study


def explain(error: Exception) -> bool:
    """Show an error that ended a page, if it is one that the user can act on."""
    if isinstance(error, FoodsegError):
        st.error(messages.plain(error))
    return isinstance(error, FoodsegError)


def _choose_study() -> None:
    """The choice is kept in the URL, so that a reload or a link opens the same study."""
    studies = study_names()
    wishes = st.session_state.pop("next_study", None), current_study(), st.query_params.get("study")
    chosen = next((wish for wish in (*wishes, *studies) if wish in studies), None)
    st.session_state["study"] = chosen
    if chosen:
        st.sidebar.selectbox("Current study", studies, key="study")
        if st.query_params.get("study") != chosen:
            st.query_params["study"] = chosen
