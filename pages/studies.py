from functools import partial

import streamlit as st

from foodseg.names import counted
from foodseg.study import food_lists, jobs, studies
from foodseg.study.access.actors import current_actor
from foodseg.study.backups.archiving import study_archive
from foodseg.study.exporting import FORMATS, export_zip
from foodseg.ui import activity, frame, study_dialogs
from foodseg.ui.messages import link_to, plain

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Studies")
    if current_actor().admin and st.button("New study", icon=":material/add:"):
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

with st.grid(4, min_column_width=230):
    with st.card("Food list", icon=":material/restaurant:"):
        if listed := len(food_lists.listed_foods(study)):
            st.write(f"foodseg looks for this study's {counted(listed, 'food')}.")
        else:
            st.write("foodseg looks for everyday foods. Your own list gives better names.")
        link_to("foods", "Edit the food list", "edit")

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
            link_to("upload", "Add photos", "add_a_photo")

    with st.card("Review", icon=":material/rate_review:"):
        st.write(f"Reviewed: {summary.reviewed:,} of {counted(summary.photos, 'photo')}.")
        link_to("review", "Review meals", "rate_review")
        link_to("learning", "Train on them", "school")

    with st.card("Export", icon=":material/download:"):
        format = st.selectbox("Format", list(FORMATS), format_func=FORMATS.__getitem__)
        truth_only = st.checkbox("Only reviewed or imported outlines", True)
        st.download_button(
            "Download a zip",
            partial(export_zip, study, format, "truth" if truth_only else "results"),
            f"outlines-{format}.zip",
            disabled=not (summary.with_masks or (summary.analysed and not truth_only)),
        )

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

with st.container(horizontal=True, gap="medium"):
    st.download_button(
        "Download as an archive",
        partial(study_archive, study),
        "study.zip",
        help="For `foodseg restore` on another computer. Above 2 GB, use `foodseg backup`.",
        icon=":material/archive:",
        type="tertiary",
        on_click="ignore",
    )
    if st.button("Withdraw a participant", icon=":material/person_remove:", type="tertiary"):
        study_dialogs.withdraw(study)
    if st.button(f"Delete {plain(study)}", icon=":material/delete:", type="tertiary"):
        study_dialogs.delete(study)
