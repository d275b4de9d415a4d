from urllib.parse import urlencode

import streamlit as st

from foodseg.study import presenting
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.ui import frame
from foodseg.ui.messages import plain

st.title("Present")
st.write(
    "A full screen for a talk or a stand. It steps through a public study's meals, takes visitors' "
    "photos without keeping them, and finds a food whose name you type."
)
study, public = frame.current_study(), presenting.public_studies()
with st.container(horizontal=True, vertical_alignment="bottom"):
    first = public.index(study) if study in public else 0
    shown = st.selectbox(
        "Meals from", public, first, placeholder="Visitors' photos only", width=320
    )
    wish = {"study": shown} if shown else {}
    st.link_button("Open the screen", f"/present?{urlencode(wish)}", type="primary")
    st.link_button(
        "Open it looping", f"/present?{urlencode(wish | {'loop': 1})}", disabled=not shown
    )
frame.mention_downloads()
if study and frame.may(INVESTIGATOR):
    label = f"**{plain(study)}** is public: its participants agreed to their photos being shown"
    if st.checkbox(label, study in public) != (study in public):
        presenting.set_public(study, study not in public)
        st.rerun()
st.table(
    {
        "← →": "The previous or next stage",
        "↑ ↓": "The previous or next meal",
        "C, P": "Use the camera, or pick a photo; dropping one works too",
        "N": "Type a new food's name",
        "L, F": "Loop; full screen",
    },
    border="horizontal",
    width=640,
)
