"""The gallery's filters. They last for the session, and a photo's page steps through them."""

import streamlit as st

from foodseg.study import browsing
from foodseg.study.browsing import PhotoFilter
from foodseg.ui.details_form import FIRST_DAY, LAST_DAY

_ORDERS = {"Latest added": False, "Least sure": True}


def ask_filter(study: str) -> PhotoFilter:
    with st.container(horizontal=True):
        participant = _any_or_one(study, "Participant", browsing.participants(study), "Everyone")
        days = st.date_input(
            "Dates",
            [],
            FIRST_DAY,
            LAST_DAY,
            format="YYYY-MM-DD",
            width=250,
            key=f"filter-days-{study}",
            persist_state="session",
        )
        food = _any_or_one(study, "Food", browsing.found_foods(study), "Any food")
        lowest, highest = st.slider(
            "Confidence",
            0,
            100,
            (0, 100),
            step=5,
            format="%d%%",
            help="Photos with an item, of the chosen food if any, in this range.",
            key=f"filter-confidence-{study}",
            persist_state="session",
        )
        order = st.selectbox("First", list(_ORDERS), key="filter-order", persist_state="session")
    wanted = PhotoFilter(
        participant=participant,
        first_day=days[0] if days else None,
        last_day=days[-1] if days else None,
        food=food,
        confidence=None if (lowest, highest) == (0, 100) else (lowest / 100, highest / 100),
        least_sure_first=_ORDERS[order],
    )
    st.session_state[f"wanted-{study}"] = wanted
    return wanted


def last_filter(study: str) -> PhotoFilter:
    return st.session_state.get(f"wanted-{study}", PhotoFilter())


def _any_or_one(study: str, label: str, options: list[str], anything: str) -> str | None:
    key = f"filter-{label}-{study}"
    return st.selectbox(
        label, options, index=None, placeholder=anything, key=key, persist_state="session"
    )
