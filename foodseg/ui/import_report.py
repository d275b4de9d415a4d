from collections.abc import Sequence

import streamlit as st

from foodseg.errors import Problem
from foodseg.study.importing import ImportReport
from foodseg.ui.messages import plain

_LINES_WITHOUT_SCROLLING = 6


def show_report(report: ImportReport) -> None:
    """The outcome, then every skipped file with its cause."""
    (st.warning if report.problems else st.success)(plain(report))
    show_remarks(report.problems, report.notes)


def show_remarks(problems: Sequence[Problem], notes: Sequence[str]) -> None:
    if lines := [*(f"Skipped {problem}" for problem in problems), *notes]:
        long = len(lines) > _LINES_WITHOUT_SCROLLING
        st.container(border=True, height=200 if long else "content").text("\n".join(lines))
