import streamlit as st

from foodseg.study import review_queue
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.review_queue import ORDERS, SELECTIONS
from foodseg.ui import frame, queue_views
from foodseg.ui.messages import stop_with

st.title("Queue")
study = frame.require_study()
reviewer = frame.reviewer()
queue = review_queue.read_queue(study)
if not queue.meals:
    stop_with("This study has no meals yet.", "upload", "Add photos")

median = queue.median_seconds
with st.grid(4, min_column_width=150):
    st.metric("Meals reviewed", f"{queue.done:,} of {len(queue.meals):,}", border=True)
    st.metric("Waiting for you", len(queue.selected(reviewer, "waiting", "day")), border=True)
    st.metric("Flagged", len(queue.selected(reviewer, "flagged", "day")), border=True)
    st.metric("Median time a meal", f"{median:.0f} s" if median else "no data", border=True)

meals, day, sharing = st.tabs(["Meals", "A participant's day", "Share out the work"])
with meals:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show = st.selectbox("Show", list(SELECTIONS), format_func=SELECTIONS.__getitem__)
        order = st.selectbox("Order", list(ORDERS), format_func=ORDERS.__getitem__)
        selected = queue.selected(reviewer, show, order)
        link = {"study": study, "reviewer": reviewer, "show": show, "order": order}
        if st.button("Review these", type="primary", disabled=not selected):
            st.switch_page("pages/review.py", query_params=link)
    queue_views.show_meals(selected, link)
with day:
    queue_views.show_day(study, queue)
with sharing:
    if frame.may(INVESTIGATOR):
        queue_views.ask_sharing(study, queue, reviewer)
    else:
        st.info("The study's investigators share out the work.")
