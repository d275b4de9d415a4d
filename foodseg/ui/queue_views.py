"""The review queue as a table, as one person's day, and as work to share out."""

from collections.abc import Sequence
from datetime import date

import pandas as pd
import streamlit as st

from foodseg.names import counted, day_in_words
from foodseg.study import browsing, review_queue
from foodseg.study.access import team
from foodseg.study.review_queue import Queue, QueuedMeal
from foodseg.ui.messages import errors_shown, plain, rerun_saying
from foodseg.ui.photo_cards import show_cards


def show_meals(meals: Sequence[QueuedMeal], link: dict[str, str]) -> None:
    if not meals:
        st.info("No meal is in this selection.")
        return
    table = pd.DataFrame(
        {
            "Participant": meal.participant,
            "Day": meal.day,
            "Time": meal.clock and f"{meal.clock:%H:%M}",
            "Meal": meal.name or meal.photos[0].name,
            "Status": meal.status + (", flagged" if meal.flagged else ""),
            "Lowest confidence": meal.confidence and round(100 * meal.confidence),
            "Assigned to": meal.assignee,
            "Reviewed by": ", ".join(meal.reviewers + meal.second_reviewers),
        }
        for meal in meals
    )
    st.caption("Tick a meal to open it.")
    bar = st.column_config.ProgressColumn(format="%d%%", min_value=0, max_value=100)
    ticked = st.dataframe(
        table,
        column_config={"Lowest confidence": bar},
        hide_index=True,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"meals-{hash(tuple(meal.id for meal in meals))}",
    )["selection"]["rows"]
    if ticked:
        st.switch_page("pages/review.py", query_params=link | {"meal": str(meals[ticked[0]].id)})


def show_day(study: str, queue: Queue) -> None:
    days: dict[str, dict[date, list[QueuedMeal]]] = {}
    for meal in queue.meals:
        if meal.participant and meal.day:
            days.setdefault(meal.participant, {}).setdefault(meal.day, []).append(meal)
    if not days:
        st.info("No meal has both a participant and a date. Add them on a photo's page.")
        return
    with st.container(horizontal=True):
        participant = st.selectbox("Participant", list(days))
        diary = {str(day_in_words(day)): meals for day, meals in days[participant].items()}
        day = st.selectbox("Day", list(diary))
    for meal in diary[day]:
        when, what = st.columns([1, 6])
        when.subheader(f"{meal.clock:%H:%M}" if meal.clock else "No time", anchor=False)
        when.caption(plain(" · ".join(filter(None, (meal.name, meal.status)))))
        when.page_link("pages/review.py", label="Review", query_params={"meal": str(meal.id)})
        with what:
            found = (browsing.find_photo(study, str(photo.id)) for photo in meal.photos)
            show_cards(study, [photo for photo in found if photo], min_width=200)


def ask_sharing(study: str, queue: Queue, reviewer: str) -> None:
    left, right = st.columns(2)
    with left, st.form("assign"):
        st.write("**Assign unfinished meals.** A participant's day goes to one reviewer.")
        participants = st.multiselect("Of", browsing.participants(study), placeholder="Everyone")
        people = list(dict.fromkeys([reviewer, *team.members(study), *queue.people]))
        reviewers = st.multiselect("To", people, accept_new_options=True, placeholder="Anyone")
        if st.form_submit_button("Assign"):
            with errors_shown():
                meals = review_queue.assign(study, participants, reviewers)
                rerun_saying(f"Assigned {counted(meals, 'meal')}.")
    with right, st.form("double"):
        st.write("**Blind double review.** A second person reviews these without seeing the first.")
        share = st.number_input("Per cent of meals", 0, 100, queue.double_share, step=5)
        doubled = [meal for meal in queue.meals if meal.double]
        st.caption(f"{sum(meal.second_done for meal in doubled)} of {len(doubled)} have had it.")
        if st.form_submit_button("Set aside"):
            review_queue.set_double_share(study, share)
            rerun_saying(f"{share}% of meals get a second review.")
