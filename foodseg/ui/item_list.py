"""The items found in one photo, numbered as on its overlay."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from foodseg import names
from foodseg.study.photo_views import ItemView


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
