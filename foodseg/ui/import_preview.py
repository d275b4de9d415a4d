"""How uploaded files will be read, and the questions that they leave open."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from foodseg.errors import DateOrderError
from foodseg.formats.sources import from_uploads
from foodseg.study.browsing import PhotoDetails
from foodseg.study.import_plan import ImportOptions, Plan
from foodseg.ui.import_report import show_remarks
from foodseg.ui.messages import plain

_ORDERS = {True: "Day first: 03/04 is 3 April", False: "Month first: 03/04 is March 4"}
_DRAWN = {None: "Tell from each photo", "upright": "Upright", "unturned": "As stored, unturned"}
_SHOWN_ROWS = 500


def ask_plan(files: Sequence[UploadedFile], defaults: PhotoDetails, key: str) -> Plan | None:
    """None while a question is open. A faulty table raises."""
    sources = from_uploads((file.name, file.getvalue()) for file in files)
    options = ImportOptions(defaults, masks_drawn=st.session_state.get(f"{key}-drawn"))
    try:
        plan = Plan(sources, options)
    except DateOrderError as doubt:
        st.warning(plain(doubt))
        answer = st.radio("Its dates have the", _ORDERS, None, _ORDERS.__getitem__, f"{key}-order")
        if answer is None:
            return None
        plan = Plan(sources, replace(options, day_first=answer))
    preview = plan.preview()
    st.write(f"{preview.summary} Nothing is stored until you add them.")
    if len(preview.columns) > 1:
        rows = [{name: row[name] for name in preview.columns} for row in preview.rows[:_SHOWN_ROWS]]
        st.dataframe(rows, hide_index=True, row_height=30, height=min(30 * len(rows) + 38, 250))
    show_remarks(preview.problems, preview.notes)
    if plan.annotations.by_photo or plan.annotations.without_photo:
        label = "On sideways or upside-down photos, outlines were drawn"
        st.selectbox(label, _DRAWN, 0, _DRAWN.__getitem__, f"{key}-drawn", width=380)
    return plan
