"""Say things on a page. Whatever a user typed stays text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from foodseg.errors import FoodsegError, in_words
from foodseg.progress import Progress

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji, icons, links and arrows are found after escapes are undone; a word joiner hides them.
_BEYOND_ESCAPES = re.compile(r":(?=[\w/+-]+:|//)|@|www(?=\.)|[-<>~](?=[-=>])", re.IGNORECASE)


def plain(text: object) -> str:
    """Escape Markdown, which Streamlit reads in every label and message."""
    return _PUNCTUATION.sub(r"\\\g<0>", _BEYOND_ESCAPES.sub("\\g<0>\u2060", str(text)))


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a failure in place, and carry on with the rest of the page."""
    try:
        yield
    except (FoodsegError, OSError) as error:
        st.error(plain(in_words(error)))


@contextmanager
def progress_shown() -> Iterator[Progress]:
    """A bar that is there only while some work reports to it."""
    place = st.empty()
    try:
        yield lambda stage, done, total: place.progress(done / max(total, 1), plain(stage))
    finally:
        place.empty()


def rerun_saying(message: str) -> NoReturn:
    st.session_state["announcement"] = message
    st.rerun()


def show_announcement() -> None:
    if message := st.session_state.pop("announcement", None):
        st.toast(plain(message), icon=":material/check:")


def stop_with(advice: str, page: str, label: str) -> NoReturn:
    """End a page that has nothing to show, with what to do next."""
    st.info(advice)
    link_to(page, label, "arrow_forward")
    st.stop()


def link_to(page: str, label: str, icon: str | None = None, **query: str) -> None:
    """Nothing is shown if the page is not for this person."""
    if page in st.session_state["pages"]:
        icon = icon and f":material/{icon}:"
        st.page_link(f"pages/{page}.py", label=label, icon=icon, query_params=query or None)
