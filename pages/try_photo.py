import streamlit as st

from foodseg.study import presenting
from foodseg.ui import frame
from foodseg.ui.item_list import show_foods
from foodseg.ui.messages import errors_shown

st.title("Try a photo")
left, right = st.columns([3, 2], gap="large")
with right:
    upload = st.file_uploader(
        "A meal: JPEG, PNG, HEIC or WebP", max_upload_size=100, key="files-try"
    )
    typed = st.multiselect(
        "Further foods to look for", [], accept_new_options=True, placeholder="Type a name",
        max_selections=presenting.MOST_TYPED,
    )  # fmt: skip
    frame.mention_downloads()
with left, errors_shown():
    if not upload:
        st.info("Drop in a photo. foodseg looks for about 250 everyday foods, and stores nothing.")
        st.stop()
    with st.spinner("Looking. The first photo takes longest."):
        showing = presenting.show_own(upload.getvalue(), typed)
    st.container(key="photo").image(
        showing.stages[-1].picture, width="stretch", alt="The foods found"
    )
    with right:
        show_foods(showing)
