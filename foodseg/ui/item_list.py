"""The items found in one photo, numbered as on its overlay."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from foodseg import names
from foodseg.study.photo_views import ItemView
from foodseg.study.presenting import Showing, ShownFood


def show_items(items: Sequence[ItemView]) -> None:
    rows = "".join(_row(number, item) for number, item in enumerate(items, start=1))
    st.html(f'<ol class="fs-items">{rows}</ol>')


def _row(number: int, item: ItemView) -> str:
    others = [
        f"{name} {names.chance(chance)}"
        for name, chance in item.candidates
        if name != item.mark.name
    ]
    hint = "Or" if item.identified else "Nearest on the list"
    sureness = (
        f"{names.chance(item.confidence)} sure" if item.identified and item.confidence else ""
    )
    area = (
        f"{max(item.share, 0.01):.0%} of the food by area" if item.share else "Not in the picture"
    )
    return (
        f'<li><span class="fs-number" style="background:{item.mark.colour};color:{item.mark.ink}">'
        f"{number}</span><div><p><b>{escape(item.mark.name)}</b><span>{sureness}</span></p>"
        f'<p class="fs-details">{area}</p>'
        + (f'<p class="fs-details">{hint}: {escape(", ".join(others))}</p>' if others else "")
        + "</div></li>"
    )


def show_foods(showing: Showing) -> None:
    rows = "".join(
        f'<li><span class="fs-number" style="background:{food.colour}"></span><div><p>'
        f"<b>{escape(food.name)}</b><span>{_amount(food)}</span></p></div></li>"
        for food in showing.foods
    )
    st.html(f'<ol class="fs-items">{rows}</ol>' if rows else "<p>No food was found.</p>")
    st.caption(showing.caption)


def _amount(food: ShownFood) -> str:
    energy = "kcal unknown" if food.kcal is None else f"{food.kcal:,} kcal"
    return energy if food.grams is None else f"{food.grams:,} g · {energy}"
