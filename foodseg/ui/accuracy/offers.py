"""Buttons that start the work behind a figure."""

from collections.abc import Sequence

import streamlit as st

from foodseg.study import jobs
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.scoring import runs_to_complete
from foodseg.study.accuracy.sources import CURVE, FOLDS, HALVES
from foodseg.study.accuracy.validation import MAX_ROUNDS
from foodseg.ui import frame
from foodseg.ui.accuracy.widgets import pick

_CURVE_POINTS = 6


def offer_scoring(study: str, evaluations: Sequence[Evaluation], label: str) -> None:
    run_ids = runs_to_complete(evaluations)
    if run_ids and st.button(label, disabled=_cannot_start(study)):
        jobs.start_scoring(study, run_ids)
        st.rerun()


def offer_validation(study: str, engine: str) -> None:
    st.caption(
        "Models are trained on some participants and scored on the others, so that every mask "
        "counts. Each round is one training. The model in use stays as it is."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folds = pick("Split", ["Cross-validation", "Half and half"]) == "Cross-validation"
        rounds = st.number_input("Rounds", 2, MAX_ROUNDS, 5, width=130)
        if st.button("Train and score", type="primary", disabled=_cannot_start(study)):
            jobs.start_validation(study, engine, FOLDS if folds else HALVES, rounds)
            st.rerun()


def offer_curve(study: str, engine: str) -> None:
    st.caption(
        "To measure it, a quarter of the participants are kept aside, and models are trained on "
        "ever more of the others' photos, in the order in which they were reviewed."
    )
    if st.button("Measure the learning curve", disabled=_cannot_start(study)):
        jobs.start_validation(study, engine, CURVE, _CURVE_POINTS)
        st.rerun()


def _cannot_start(study: str) -> bool:
    return not frame.may(INVESTIGATOR) or bool(jobs.activity(study).open)
