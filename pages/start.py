import streamlit as st

from foodseg.ui import activity, first_steps, frame
from foodseg.ui.messages import plain

if study := frame.current_study():
    st.title(plain(study), anchor=False)
    activity.live(study, first_steps.show_checklist)
    st.subheader("Other ways to begin", anchor=False)
else:
    st.title("Welcome to foodseg", anchor=False)
    st.write(
        "It outlines and names the foods in meal photos. Dietitians correct it, and it reports "
        "intake and its own accuracy. Photos stay on this computer."
    )
first_steps.show_ways()
frame.mention_downloads()
