import streamlit as st

from foodseg.study import browsing
from foodseg.study.photo_views import PhotoView
from foodseg.ui.details_form import ask_details
from foodseg.ui.messages import errors_shown, plain, rerun_saying


@st.dialog("Whose meal is this?")
def edit(study: str, photo: PhotoView) -> None:
    details = ask_details(study, photo.details, f"edit-{photo.id}", "The participant's own date.")
    if st.button("Save", type="primary"):
        with errors_shown():
            browsing.set_photo_details(study, photo.id, details)
            rerun_saying("Saved.")


@st.dialog("Delete this photo?")
def delete(study: str, photo: PhotoView) -> None:
    st.write(
        f"{plain(photo.name)}, its results, reviews and any true mask will be deleted for good."
    )
    if st.button("Delete for good", type="primary"):
        browsing.delete_photo(study, photo.id)
        st.switch_page("pages/gallery.py")
