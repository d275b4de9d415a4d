"""How an exhibit, and a scored photo, look on a page."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from foodseg.names import day_in_words
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits import Exhibit
from foodseg.study.accuracy.pictures import TruePhoto, truth_beside_prediction
from foodseg.ui import frame
from foodseg.ui.messages import errors_shown, link_to, plain

_BARS = "Accuracy", "Precision", "Overlap"
_PLOTLY = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"],
    "toImageButtonOptions": {"format": "svg"},
}
_PAIRS_A_PAGE = 4
_TALLEST = 50  # rows of a table that is shown whole


def show(exhibit: Exhibit, key: str = "", **chart_options: Any) -> None:
    key = key or exhibit.title
    show_heading(exhibit, key)
    if exhibit.table.empty:
        st.info("There is no data for this.")
    elif exhibit.draw:
        st.plotly_chart(
            exhibit.draw(), config=_PLOTLY, key=key, alt=exhibit.reading, **chart_options
        )
    else:
        st.dataframe(
            exhibit.table,
            column_config=_columns(exhibit),
            hide_index=True,
            height="content" if len(exhibit.table) <= _TALLEST else 640,
            row_height=30,
            placeholder="no data",
        )


def _columns(exhibit: Exhibit) -> dict[str, Any]:
    fractions = exhibit.table.select_dtypes(float)
    in_tenths = fractions.equals(fractions.round(1))
    number = st.column_config.NumberColumn(format="%.1f" if in_tenths else "%.3f")
    bar = st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100, color="blue")
    return {name: bar if name in _BARS else number for name in fractions}


def show_heading(exhibit: Exhibit, key: str) -> None:
    with st.container(horizontal=True):
        with st.container(gap=None):
            st.subheader(exhibit.title, anchor=False)
            st.caption(plain(exhibit.reading))
        download(exhibit, key)


def download(exhibit: Exhibit, key: str, label: str = "CSV") -> None:
    if not frame.may(INVESTIGATOR):
        return
    st.download_button(
        label,
        partial(exhibit.csv, frame.require_study()),
        exhibit.file_name,
        "text/csv",
        key=f"csv-{key}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_pairs(evaluation: Evaluation, photos: Sequence[TruePhoto], key: str) -> None:
    pages = math.ceil(len(photos) / _PAIRS_A_PAGE)
    page = st.pagination(pages, key=f"pairs-{key}-{pages}") if pages > 1 else 1
    for photo in photos[(page - 1) * _PAIRS_A_PAGE : page * _PAIRS_A_PAGE]:
        with st.container(key=f"pair-{photo.id}", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                details = photo.participant, photo.meal, day_in_words(photo.day)
                where = plain(" · ".join(filter(None, details)))
                st.markdown(f"**{plain(photo.name)}** :gray[{where}]", width="stretch")
                link = {"study": evaluation.study, "meal": str(photo.meal_id)}
                link_to("review", "Review", "rate_review", **link)
            with errors_shown():
                pair = truth_beside_prediction(evaluation, photo)
                left, right = st.columns(2, gap="xsmall")
                left.image(pair.truth, "Truth", "stretch", alt=f"Truth of {photo.name}")
                right.image(pair.found, "Found", "stretch", alt=f"Found in {photo.name}")


def pick(label: str, options: Sequence[str]) -> str:
    return st.segmented_control(
        label, options, default=options[0], required=True, key=f"pick-{label}"
    )
