import streamlit as st

from foodseg.study import review_queue
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.review_queue import ORDERS, SELECTIONS
from foodseg.ui import frame, queue_views
from foodseg.ui.messages import stop_with

st.title("Queue")
study = frame.require_study()
reviewer = frame.reviewer()
standing = review_queue.standing(study, reviewer)
counts, median = standing.counts, standing.median_seconds
if not counts["all"]:
    stop_with("This study has no meals yet.", "upload", "Add photos")

with st.grid(4, min_column_width=150):
    st.metric("Meals reviewed", f"{standing.done:,} of {counts['all']:,}", border=True)
    st.metric("Waiting for you", f"{counts['waiting']:,}", border=True)
    st.metric("Flagged", f"{counts['flagged']:,}", border=True)
    st.metric("Median time a meal", f"{median:.0f} s" if median else "no data", border=True)

titles = ["Meals", "A participant's day", *["Share out the work"] * frame.may(INVESTIGATOR)]
meals, day, *sharing = st.tabs(titles, on_change="rerun", key="queue-tab")
if meals.open:
    with meals:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            show = st.selectbox("Show", list(SELECTIONS), format_func=SELECTIONS.__getitem__)
            order = st.selectbox("Order", list(ORDERS), format_func=ORDERS.__getitem__)
            link = {"study": study, "reviewer": reviewer, "show": show, "order": order}
            if st.button("Review these", type="primary", disabled=not counts[show]):
                st.switch_page("pages/review.py", query_params=link)
        listed = review_queue.queued_meals(study, reviewer, show, order)
        queue_views.show_meals(listed, counts[show], link)
elif day.open:
    with day:
        queue_views.show_day(study)
else:
    with sharing[0]:
        queue_views.ask_sharing(study, reviewer)
