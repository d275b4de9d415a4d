import streamlit as st

from foodseg.study import browsing, jobs
from foodseg.study.access.rights import INVESTIGATOR, REVIEWER
from foodseg.ui import frame, photo_dialogs
from foodseg.ui.gallery_filters import last_filter
from foodseg.ui.item_list import show_items
from foodseg.ui.messages import errors_shown, link_to, plain, stop_with
from foodseg.ui.photo_cards import describe

study = frame.require_study()
photo = browsing.find_photo(study, st.query_params.get("id", ""))
if photo is None:
    stop_with("This photo is not in the current study.", "gallery", "Open the gallery")

with st.container(horizontal=True, vertical_alignment="center"):
    with st.container(gap=None):
        st.title(plain(photo.name), anchor=False)
        st.caption(plain(describe(photo) or "No participant or date"))
    link_to("gallery", "Gallery", "photo_library")
    before, after = browsing.neighbours(study, last_filter(study), photo.id)
    for label, key, other in (("Previous", "Left", before), ("Next", "Right", after)):
        if st.button(label, shortcut=key, disabled=other is None):
            st.query_params["id"] = str(other)
            st.rerun()

pictures = {"Original": photo.original}
if photo.items is not None:
    pictures = {"Overlay": photo.overlay, **pictures}
if photo.has_confidence:
    pictures["Confidence"] = photo.confidence
if photo.has_truth:
    pictures["True mask"] = photo.truth

left, right = st.columns([7, 3], gap="medium")
with left, st.container(key="photo"):
    shown = st.segmented_control(
        "Show", list(pictures), default=next(iter(pictures)), required=True,
        label_visibility="collapsed",
    )  # fmt: skip
    with errors_shown():
        st.image(pictures[shown](), width="stretch", alt=f"{shown} of {photo.name}")
    if shown == "Confidence":
        st.html('<p class="fs-scale">Unsure <span></span> Sure. Grey is surely not food.</p>')

with right:
    st.subheader("Foods", anchor=False)
    if photo.items:
        show_items(photo.items)
    elif photo.items is not None:
        st.info("No food was found in this photo.")
    elif jobs.activity(study).open:
        st.info("This photo is waiting to be analysed.")
    elif st.button(
        "Analyse the waiting photos", type="primary", disabled=not frame.may(INVESTIGATOR)
    ):
        jobs.start_analysis(study)
        st.rerun()
    with st.container(horizontal=True):
        if frame.may(REVIEWER) and st.button("Review", type="primary"):
            st.switch_page("pages/review.py", query_params={"meal": str(photo.meal_id)})
        if frame.may(REVIEWER) and st.button("Edit details"):
            photo_dialogs.edit(study, photo)
        if frame.may(INVESTIGATOR) and st.button("Delete"):
            photo_dialogs.delete(study, photo)
    link_to(
        "how_it_works", "See how this is worked out", "visibility", study=study, id=str(photo.id)
    )
