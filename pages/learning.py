import streamlit as st

from foodseg.names import counted
from foodseg.study import jobs, model_choice, studies
from foodseg.study.accuracy.exhibits.comparisons import paired_differences
from foodseg.ui import frame
from foodseg.ui.accuracy.widgets import show
from foodseg.ui.messages import rerun_saying, stop_with

HOLD_OUT = 20

st.title("Learning")
study = frame.require_study()
summary = studies.summarise(study)
choices, in_use = model_choice.choices(study)
if not summary.with_masks and len(choices) == 1:
    stop_with("foodseg learns from accepted meals and imported masks.", "review", "Review meals")
busy = bool(jobs.activity(study).open)

st.write(
    f"In use: **{in_use}**. There are true masks of {counted(summary.with_masks, 'photo')}. "
    "Corrections already help similar meals at the review desk; training makes them stick."
)
with st.container(horizontal=True, vertical_alignment="center"):
    train = st.button("Train a new model", type="primary", disabled=busy or not summary.with_masks)
    hold_out = st.checkbox(f"Keep {HOLD_OUT}% of participants aside to measure accuracy", True)
if train:
    jobs.start_training(study, HOLD_OUT if hold_out else 0)
    st.rerun()

if others := [choice for choice in choices if choice != in_use]:
    st.subheader("Compare", anchor=False)
    other = st.selectbox("With", others, width=480)
    comparison = model_choice.comparison(study, (in_use.id, other.id))
    photos = counted(comparison.photos, "photo")
    if comparison.sides:
        ours = comparison.sides[0]
        photos = counted(ours.photos, "photo")
        st.write(f"On {photos} by participants whom neither has learned from.")
        if ours.reviewed:
            st.warning(
                "Their truth was made by correcting suggestions. That favours whichever of the "
                "two made them, most of all in overlap."
            )
        show(paired_differences(*comparison.sides))
    elif not comparison.photos:
        st.info("Between them they have learned from everyone who has masks, so no score is fair.")
    elif st.button(f"Compare them on {photos} that neither has seen", disabled=busy):
        jobs.start_comparison(study, (in_use.id, other.id))
        st.rerun()
    if st.button(f"Use {other.label.lower()} instead", disabled=busy):
        model_choice.use(study, other.id)
        jobs.start_analysis(study)
        rerun_saying(f"Now using {other.label.lower()}. Reviewed work stays as it is.")
