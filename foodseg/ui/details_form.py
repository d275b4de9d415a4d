"""Fields for whose meal a photo shows, and when."""

from datetime import date

import streamlit as st

from foodseg.study.browsing import PHASES, Moment, PhotoDetails, participants

_MEALS = ("breakfast", "lunch", "dinner", "snack")
FIRST_DAY, LAST_DAY = date(1990, 1, 1), date(2100, 1, 1)


def ask_details(study: str | None, known: PhotoDetails, key: str, no_day: str) -> PhotoDetails:
    """`no_day` says what leaving the date empty means."""
    codes = participants(study) if study else []
    with st.grid(4, min_column_width=170):
        participant = _pick_or_type("Participant", codes, known.participant, key)
        meal = _pick_or_type("Meal", list(_MEALS), known.meal, key)
        phase = st.selectbox(
            "Taken",
            [None, *PHASES],
            index=[None, *PHASES].index(known.phase),
            format_func=lambda phase: f"{phase} eating" if phase else "not known",
            key=f"{key}-phase",
        )
        was = known.taken.day if known.taken else None
        limits = min(FIRST_DAY, was or FIRST_DAY), max(LAST_DAY, was or LAST_DAY)
        day = st.date_input("Date", was, *limits, f"{key}-day", no_day, format="YYYY-MM-DD")
    clock = known.taken.clock if known.taken else None
    return PhotoDetails(participant, meal, phase, Moment(day, clock) if day else None)


def _pick_or_type(label: str, options: list[str], known: str | None, key: str) -> str | None:
    # Without a default index the field can be cleared, so the known value goes in by key.
    st.session_state.setdefault(f"{key}-{label}", known)
    return st.selectbox(
        label,
        options if known is None or known in options else [known, *options],
        index=None,
        accept_new_options=True,
        placeholder="Choose or type",
        key=f"{key}-{label}",
    )
