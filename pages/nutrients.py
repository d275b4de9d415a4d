import streamlit as st

from foodseg.study.access.rights import INVESTIGATOR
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
        if frame.may(INVESTIGATOR):
            show_tables(study)
        else:
            st.info("The study's investigators choose its food tables.")
