import streamlit as st

from foodseg.names import counted
from foodseg.study import jobs, model_choice, studies
from foodseg.study.accuracy.exhibits.comparisons import paired_differences
from foodseg.ui import frame
from foodseg.ui.accuracy.widgets import show
from foodseg.ui.messages import rerun_saying, stop_with
from foodseg.vision.engines import ENGINES

HOLD_OUT = 20

st.title("Learning")
study = frame.require_study()
summary = studies.summarise(study)
choices, in_use = model_choice.choices(study)
if not summary.with_masks + summary.with_lists and len(choices) == 1:
    advice = "foodseg learns from accepted meals, imported masks, and lists of each photo's foods."
    stop_with(advice, "review", "Review meals")
busy = bool(jobs.activity(study).open)

lists = f", and lists of the foods in {summary.with_lists:,} more" if summary.with_lists else ""
st.write(
    f"In use: **{in_use}**. There are true masks of {counted(summary.with_masks, 'photo')}{lists}. "
    "Corrections already help similar meals at the review desk; training makes them stick."
)
engine = st.radio("Engine", ENGINES, captions=[facts.summary for facts in ENGINES.values()])
labelled = summary.with_masks + summary.with_lists * ENGINES[engine].from_lists
with st.container(horizontal=True, vertical_alignment="center"):
    train = st.button("Train a new model", type="primary", disabled=busy or not labelled)
    hold_out = st.checkbox(
        f"Keep {HOLD_OUT}% of participants aside to measure accuracy", bool(summary.with_masks)
    )
if train:
    jobs.start_training(study, HOLD_OUT if hold_out else 0, engine)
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
    if st.button(f"Use {other.label} instead", disabled=busy):
        model_choice.use(study, other.id)
        jobs.start_analysis(study)
        rerun_saying(f"Now using {other.label}. Reviewed work stays as it is.")
