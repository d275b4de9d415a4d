import math

import streamlit as st

from foodseg.study import crops, food_search
from foodseg.ui import frame
from foodseg.ui.crop_grid import ask_verdicts
from foodseg.ui.messages import stop_with

PAGE_SIZE = 35

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("By food")
    view = st.segmented_control(
        "View", ["One food", "Disputed labels"], default="One food", required=True,
        label_visibility="collapsed",
    )  # fmt: skip
study = frame.require_study()
reviewer = frame.reviewer()
name_of = {food["number"]: food["name"] for food in food_search.known_foods(study)}
foods = crops.borne_foods(study)
if not foods:
    stop_with("No food has been found yet.", "upload", "Add photos")

if view == "One food":
    with st.container(horizontal=True, vertical_alignment="bottom"):
        food = st.selectbox("Food", foods, format_func=name_of.__getitem__, key=f"food-{study}")
        count = crops.count_items(study, food)
        pages = math.ceil(count / PAGE_SIZE)
        page = st.pagination(pages, width=330, key=f"crops-{food}-{pages}") if pages > 1 else 1
    shown = crops.crops_of(study, food, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    st.caption(
        f"{count:,} in all, least sure first. Tick the strays. "
        "A photo is accepted once all of its items are confirmed."
    )
else:
    shown = crops.most_disputed(study, PAGE_SIZE)
    if not shown:
        st.info("The model agrees with every true mask that it has analysed.")
        st.stop()
    st.caption("People gave these names, and the model most firmly says otherwise.")

ask_verdicts(study, shown, name_of, reviewer)
