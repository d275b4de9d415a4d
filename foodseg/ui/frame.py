"""What surrounds every page: the style, the choice of study, and its work in progress."""

from pathlib import Path

import streamlit as st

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
