import streamlit as st

from foodseg.study.importing import ImportReport
from foodseg.ui.messages import plain

_LINES_WITHOUT_SCROLLING = 6


def show_report(report: ImportReport) -> None:
    """The outcome, then every skipped file with its cause."""
    (st.warning if report.problems else st.success)(plain(report))
    if lines := [*(f"Skipped {problem}" for problem in report.problems), *report.notes]:
        long = len(lines) > _LINES_WITHOUT_SCROLLING
        st.container(border=True, height=200 if long else "content").text("\n".join(lines))
