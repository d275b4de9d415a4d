"""What surrounds every page: the style, the choice of study, and its work in progress."""

import getpass
from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from foodseg import names
from foodseg.errors import FoodsegError, SignedOutError, in_words
from foodseg.study.access.actors import current_actor
from foodseg.study.access.rights import INVESTIGATOR, includes, own_role
from foodseg.study.studies import is_drawn, study_names
from foodseg.ui import activity, messages
from foodseg.ui.access.account_menu import show_account
from foodseg.vision.weights import DINO, SIGLIP, has_weights, read_card

_HERE = Path(__file__).parent


def set_up_page() -> None:
    # An emoji or Material page icon would be fetched from another host.
    st.set_page_config(page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=240)
    st.logo(_HERE / "logo.svg", icon_image=_HERE / "icon.svg", size="large")
    st.html(_HERE / "style.css")


def run(pages: Mapping[str, Sequence[tuple[str, str, str | None, str]]]) -> None:
    """Offer the pages that suit the person's role. `foodseg.study` is what enforces it."""
    actor, studies = current_actor(), study_names()
    study = _choose_study(studies)
    role = st.session_state["role"] = own_role(study) if study else INVESTIGATOR * actor.admin
    offered = {
        section: [_page(*page[:3]) for page in its_pages if may(page[3])]
        for section, its_pages in pages.items()
    }
    st.session_state["pages"] = {
        page[0] for each in pages.values() for page in each if may(page[3])
    }
    menu = {section: its_pages for section, its_pages in offered.items() if its_pages}
    if menu and not may(INVESTIGATOR):
        first = next(iter(menu.values()))
        first.append(_leading_to(first[0]))
    page = st.navigation(menu or [st.Page(_no_study, title="No study")], expanded=True)
    if study:
        st.sidebar.selectbox("Current study", studies, key="study", label_visibility="collapsed")
        if st.query_params.get("study") != study:
            st.query_params["study"] = study
    if actor.account_id:
        show_account(actor, role)
    elif name := st.query_params.get("reviewer"):
        st.session_state.setdefault("reviewer", name)
    with st.container(key="activity"):
        messages.show_announcement()
        if study and is_drawn(study):
            st.html('<p class="fs-drawn">The meals of this study are drawn.</p>')
        if study:
            activity.show(study, may(INVESTIGATOR))
    page.run()


def may(role: str) -> bool:
    """Whether to offer something that needs this role in the current study."""
    held = st.session_state.get("role")
    return bool(held and includes(held, role))


def current_study() -> str | None:
    return st.session_state.get("study")


def require_study() -> str:
    if study := current_study():
        return study
    messages.stop_with("There is no study yet. Adding photos starts one.", "upload", "Add photos")


def reviewer() -> str:
    """Without accounts, by their own word, which is kept in the URL as the study is."""
    if (actor := current_actor()).account_id:
        return actor.name
    known = st.session_state.get("reviewer") or st.query_params.get("reviewer") or getpass.getuser()
    typed = st.sidebar.text_input("Your name", known, max_chars=60, help="Saved with each edit.")
    name = st.session_state["reviewer"] = names.tidy(typed) or known
    if st.query_params.get("reviewer") != name:
        st.query_params["reviewer"] = name
    return name


def mention_downloads() -> None:
    if missing := [
        read_card(model).megabytes for model in (DINO, SIGLIP) if not has_weights(model)
    ]:
        st.caption(
            f"The first analysis downloads {sum(missing) / 1000:.1f} GB of models from Hugging "
            "Face. After that, it needs no connection."
        )


def switch_to(study: str) -> None:
    """Takes effect on the next run."""
    st.session_state["next_study"] = study


def explain(error: Exception) -> bool:
    """Show an error that ended a page, if it is one that the user can act on."""
    if isinstance(error, SignedOutError):
        st.html('<p>You are signed out. <a href="/sign-in">Sign in</a></p>')
    elif isinstance(error, FoodsegError | OSError):
        st.error(messages.plain(in_words(error)))
    return isinstance(error, FoodsegError | OSError)


def _page(file: str, title: str, icon: str | None) -> StreamlitPage:
    if icon is None:
        return st.Page(f"pages/{file}.py", title=title, visibility="hidden")
    return st.Page(f"pages/{file}.py", title=title, icon=f":material/{icon}:")


def _leading_to(page: StreamlitPage) -> StreamlitPage:
    """Streamlit's default page loses its own address, and others may send a link to it."""
    return st.Page(lambda: st.switch_page(page), title="Start", default=True, visibility="hidden")


def _no_study() -> None:
    st.info("You are in no study yet. Ask its investigator to give you a role.")


def _choose_study(studies: list[str]) -> str | None:
    """The choice is kept in the URL, so that a reload or a link opens the same study."""
    wishes = st.session_state.pop("next_study", None), current_study(), st.query_params.get("study")
    st.session_state["study"] = next(
        (each for each in (*wishes, *studies) if each in studies), None
    )
    return current_study()
