import math

import streamlit as st

from foodseg.names import counted
from foodseg.study import browsing
from foodseg.study.browsing import PhotoFilter
from foodseg.ui import frame
from foodseg.ui.gallery_filters import ask_filter
from foodseg.ui.messages import stop_with
from foodseg.ui.photo_cards import show_cards

PAGE_SIZE = 24

st.title("Gallery")
study = frame.require_study()
total = browsing.count_photos(study, PhotoFilter())
if not total:
    stop_with("This study has no photos yet.", "upload", "Add photos")

wanted = ask_filter(study)
found = browsing.count_photos(study, wanted)
if not found:
    st.info("No photo matches. Clear a filter to see more.")
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(("" if found == total else f"{found:,} of ") + counted(total, "photo"))
    pages, page = math.ceil(found / PAGE_SIZE), 1
    if pages > 1:
        # Each filter has its own key, so a new one starts at its first page.
        key = f"page-{hash((study, wanted))}"
        page = st.pagination(pages, width=330, key=key, persist_state="session")

show_cards(study, browsing.photo_page(study, wanted, (page - 1) * PAGE_SIZE, PAGE_SIZE))
