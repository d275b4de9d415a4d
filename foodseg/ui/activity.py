"""A study's background work: its progress, a way to cancel it, and how it ended."""

from collections.abc import Callable

import streamlit as st

from foodseg.study import jobs
from foodseg.ui.messages import plain, rerun_saying

REFRESH_SECONDS = 1


def show(study: str, manages: bool) -> None:
    activity = jobs.activity(study)
    if activity.open:
        _follow(study, manages)
    elif manages and (ended := activity.last_ended) and ended.state == "failed":
        _show_failure(study, ended.id, ended.message)


def live(study: str, draw: Callable[[str], None]) -> None:
    """Draw part of a page, and keep redrawing it while the study has work under way."""
    st.fragment(draw, run_every=REFRESH_SECONDS if jobs.activity(study).open else None)(study)


@st.fragment(run_every=REFRESH_SECONDS)
def _follow(study: str, manages: bool) -> None:
    activity = jobs.activity(study)
    if not activity.open:
        if (ended := activity.last_ended) and ended.state == "done":
            rerun_saying(ended.message)
        st.rerun()
    job = activity.open[0]
    text = job.stage or "Waiting to start"
    if job.total:
        text += f": {job.done:,} of {job.total:,}"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        share = min(job.done / (job.total or 1), 1.0)
        st.progress(share, f"{plain(text)} :gray[· You can close this tab; the work goes on.]")
        if manages and st.button("Cancel"):
            jobs.cancel(study)
            rerun_saying("Cancelled. What was finished is kept.")


def _show_failure(study: str, job_id: int, message: str) -> None:
    if st.session_state.get("dismissed_job") == job_id:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(plain(message))
        if st.button("Try again"):
            jobs.retry(study)
            st.rerun()
        if st.button("Dismiss", type="tertiary"):
            st.session_state["dismissed_job"] = job_id
            st.rerun()
