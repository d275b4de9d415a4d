"""The ways to begin, and a study's way from its food list to an export."""

from typing import Any

import streamlit as st

from foodseg.names import counted
from foodseg.study import food_lists, studies
from foodseg.study.access import audit
from foodseg.study.access.actors import current_actor
from foodseg.study.access.rights import EXPORT
from foodseg.ui import frame, study_dialogs
from foodseg.ui.messages import errors_shown, link_to


def show_ways() -> None:
    admin = current_actor().admin
    with st.grid(3, min_column_width=240):
        with st.card("Try your own photo", icon=":material/photo_camera:"):
            st.write("See the foods and calories in one meal. Nothing is stored.")
            if st.button("Try a photo"):
                st.switch_page("pages/try_photo.py")
        with st.card("Open the demo study", icon=":material/auto_awesome:"):
            st.write("Drawn meals fill every page, in about a minute. Or fetch 300 real ones.")
            with st.container(horizontal=True, vertical_alignment="center"):
                _offer_demo(
                    "Open the demo",
                    "drawn",
                    admin,
                    type="secondary" if frame.current_study() else "primary",
                )
                _offer_demo("Download FoodSeg103", "FoodSeg103", admin, type="tertiary")
        with st.card("Start a study", icon=":material/science:"):
            st.write("List its foods, add participants' photos, and review what is found.")
            if st.button("Start a study", disabled=not admin):
                study_dialogs.create()


def show_checklist(study: str) -> None:
    summary, foods = studies.summarise(study), len(food_lists.listed_foods(study))
    # Page, what to do, whether it is done, and how it stands.
    steps = (
        (
            "foods",
            "List the foods",
            foods,
            counted(foods, "food") if foods else "Optional; a short list gives better names",
        ),
        (
            "upload",
            "Add photos",
            summary.photos,
            f"{counted(summary.photos, 'photo')}; {summary.analysed:,} analysed",
        ),
        (
            "review",
            "Review meals",
            summary.reviewed,
            f"{summary.reviewed:,} of {counted(summary.photos, 'photo')} reviewed",
        ),
        (
            "accuracy",
            "See the accuracy",
            summary.with_masks and summary.analysed,
            "Measured on reviewed or imported outlines",
        ),
        (
            "intake",
            "Export intake",
            audit.entries(study, EXPORT, 1),
            "Items and daily totals, with ASA24's columns",
        ),
    )
    with st.container(key="checklist", gap="xsmall"):
        for page, step, is_done, standing in steps:
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(width=230):
                    link_to(page, step, "check_circle" if is_done else "radio_button_unchecked")
                st.caption(standing)


def _offer_demo(label: str, kind: str, enabled: bool, **look: Any) -> None:
    if st.button(label, disabled=not enabled, **look):
        from foodseg.study.demo.making import start_demo  # it imports all that a study can do

        with errors_shown():
            frame.switch_to(start_demo(kind))
            st.rerun()
