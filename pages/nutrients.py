import streamlit as st

from foodseg.ui import frame
from foodseg.ui.food_matches import show_matches
from foodseg.ui.table_sources import show_tables

st.title("Nutrients")
study = frame.require_study()
matches, tables = st.tabs(["Matches", "Food tables"], on_change="rerun", key="nutrients-tab")
if matches.open:
    with matches:
        show_matches(study)
else:
    with tables:
        show_tables(study)
