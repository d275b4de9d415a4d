"""Confirm or change which table food each of a study's foods is."""

import math

import streamlit as st

from foodseg.names import counted
from foodseg.study.intake import matching
from foodseg.study.intake.matching import FoodMatch
from foodseg.ui.messages import plain, rerun_saying, stop_with

_A_PAGE = 12


def show_matches(study: str) -> None:
    matches = matching.food_matches(study)
    if not matches:
        stop_with("No food has been listed or found yet.", "upload", "Add photos")
    waiting, pages = (
        sum(not each.facts.entry for each in matches),
        math.ceil(len(matches) / _A_PAGE),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{counted(waiting, 'food')} to match.** Until then their nutrients are unknown."
            if waiting
            else "Every food has a match.",
            width="stretch",
        )
        page = st.pagination(pages, width=330, key=f"matches-{pages}") if pages > 1 else 1
    shown = matches[(page - 1) * _A_PAGE : page * _A_PAGE]
    with st.container(gap="xsmall"):
        for match in shown:
            _show_row(study, match)
    suggested = {each.number: each.suggestion for each in shown if each.suggestion}
    if len(suggested) > 1 and st.button(f"Confirm these {len(suggested)} suggestions"):
        matching.confirm(study, suggested)
        rerun_saying("Confirmed.")


def _show_row(study: str, match: FoodMatch) -> None:
    facts, suggestion = match.facts, match.suggestion
    name, found, buttons = st.columns([3, 6, 2], vertical_alignment="center")
    name.markdown(
        f"**{plain(facts.name)}**"
        + f" :gray[· {counted(match.items, 'recent item')}]" * bool(match.items)
    )
    if facts.entry:
        kcal = facts.entry.per_100_g.get("KCAL")
        details = (
            facts.source,
            "" if kcal is None else f"{kcal:,.0f} kcal in 100 g",
            "confirmed" if facts.confirmed else "built in",
        )
        found.markdown(
            f"{plain(facts.entry.name)} :gray[· {plain(' · '.join(filter(None, details)))}]"
        )
    else:
        found.markdown(
            f":orange[Perhaps:] {plain(suggestion.name)}"
            if suggestion
            else ":orange[No suggestion]"
        )
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if suggestion:
            choice = {match.number: suggestion}
            st.button(
                "Confirm",
                f"confirm-{match.number}",
                on_click=matching.confirm,
                args=(study, choice),
            )
        if st.button("Search", f"search-{match.number}", type="tertiary"):
            st.dialog(plain(f"What is {facts.name}?"), width="medium")(_search)(study, match)


def _search(study: str, match: FoodMatch) -> None:
    typed = st.text_input("Words or a code", match.facts.name)
    options = matching.search_tables(study, typed)
    if not options:
        st.info("Nothing fits. Try other words, or add a table.")
    with st.container(gap=None):
        for option in options:
            label = f"{plain(option.name)} :gray[{plain(option.source)}]"
            if st.button(label, f"option-{option.source}-{option.code}", type="tertiary"):
                matching.confirm(study, {match.number: option})
                rerun_saying(f"{match.facts.name} is now {option.name}.")
    if match.facts.confirmed and st.button("Take the match back"):
        matching.confirm(study, {match.number: None})
        st.rerun()
