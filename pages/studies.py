import streamlit as st

from foodseg.names import counted
from foodseg.study import food_lists, jobs, studies
from foodseg.ui import activity, frame, study_dialogs
from foodseg.ui.messages import plain

HOLD_OUT = 20

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Studies")
    if st.button("New study", icon=":material/add:"):
        study_dialogs.create()
study = frame.current_study()
if not study:
    st.info("A study holds participants' photos and a list of foods. Start with **New study**.")
    st.stop()

summary = studies.summarise(study)
busy = bool(jobs.activity(study).open)
st.subheader(plain(study), anchor=False)


def show_counts(study: str) -> None:
    counts = studies.summarise(study)
    with st.grid(4, min_column_width=140):
        st.metric("Participants", f"{counts.participants:,}", border=True)
        st.metric("Photos", f"{counts.photos:,}", border=True)
        st.metric("Analysed", f"{counts.analysed:,}", border=True)
        st.metric("With true masks", f"{counts.with_masks:,}", border=True)


activity.live(study, show_counts)

with st.grid(3, min_column_width=260):
    with st.card("Food list", icon=":material/restaurant:"):
        if listed := len(food_lists.listed_foods(study)):
            st.write(f"foodseg looks for this study's {counted(listed, 'food')}.")
        else:
            st.write("foodseg looks for everyday foods. Your own list gives better names.")
        st.page_link("pages/foods.py", label="Edit the food list", icon=":material/edit:")

    with st.card("Analysis", icon=":material/image_search:"):
        if busy:
            st.write("Work is under way; its progress is at the top of the page.")
        elif summary.waiting:
            st.write(
                f"Not analysed with today's list and model: {counted(summary.waiting, 'photo')}."
            )
            if st.button("Analyse", type="primary"):
                jobs.start_analysis(study)
                st.rerun()
        else:
            st.write("Every photo is up to date." if summary.photos else "There are no photos yet.")
            st.page_link("pages/upload.py", label="Add photos", icon=":material/add_a_photo:")

    with st.card("Training", icon=":material/school:"):
        if summary.trained_at:
            learned = counted(summary.learned_from, "photo")
            st.write(f"The model learned from {learned} on {summary.trained_at:%d %b %Y}.")
        elif summary.with_masks:
            st.write("Foods are found by name. Learning from the masks makes that more accurate.")
        else:
            st.write(
                "Foods are found by name. To train, add a folder with `masks` and `classes.csv`."
            )
        if summary.with_masks:
            hold_out = st.checkbox(
                f"Keep {HOLD_OUT}% of participants aside to measure accuracy", True
            )
            if st.button("Train, then analyse", disabled=busy):
                jobs.start_training(study, HOLD_OUT if hold_out else 0)
                st.rerun()

if others := [name for name in studies.study_names() if name != study]:
    st.subheader("Other studies", anchor=False)
    for other in others:
        counts = studies.summarise(other)
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f"**{plain(other)}**", width="stretch")
            st.caption(
                f"{counts.analysed:,} of {counted(counts.photos, 'photo')} analysed",
                width="content",
            )
            st.button("Open", key=f"open-{other}", on_click=frame.switch_to, args=(other,))

if st.button(f"Delete {plain(study)}", icon=":material/delete:", type="tertiary"):
    study_dialogs.delete(study)
