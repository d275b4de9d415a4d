"""The review queue as a table, as one person's day, and as work to share out."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from foodseg.names import counted, day_in_words
from foodseg.study import browsing, review_queue
from foodseg.study.access import team
from foodseg.study.review_queue import QueuedMeal
from foodseg.ui.messages import errors_shown, plain, rerun_saying
from foodseg.ui.photo_cards import show_cards


def show_meals(meals: Sequence[QueuedMeal], total: int, link: dict[str, str]) -> None:
    if not meals:
        st.info("No meal is in this selection.")
        return
    table = pd.DataFrame(
        {
            "Participant": meal.participant,
            "Day": meal.day,
            "Time": meal.clock and f"{meal.clock:%H:%M}",
            "Meal": meal.name or meal.first_photo,
            "Status": meal.status + (", flagged" if meal.flagged else ""),
            "Lowest confidence": meal.confidence and round(100 * meal.confidence),
            "Assigned to": meal.assignee,
            "Reviewed by": ", ".join(meal.reviewers),
        }
        for meal in meals
    )
    st.caption(
        "Tick a meal to open it."
        + f" These are the first {len(meals):,} of {total:,}." * (total > len(meals))
    )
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


def show_day(study: str) -> None:
    choices = st.container(horizontal=True)
    participant = choices.selectbox("Participant", browsing.participants(study))
    diary: dict[str, list[QueuedMeal]] = {}
    for meal in review_queue.queued_meals(study, participant=participant) if participant else ():
        diary.setdefault(day_in_words(meal.day) or "No date", []).append(meal)
    if not diary:
        st.info("No meal has a participant. Add one on a photo's page.")
        return
    day = choices.selectbox("Day", list(diary))
    for meal in diary[day]:
        when, what = st.columns([1, 6])
        when.subheader(f"{meal.clock:%H:%M}" if meal.clock else "No time", anchor=False)
        when.caption(plain(" · ".join(filter(None, (meal.name, meal.status)))))
        when.page_link("pages/review.py", label="Review", query_params={"meal": str(meal.id)})
        with what:
            found = (browsing.find_photo(study, str(photo)) for photo in meal.photos)
            show_cards(study, [photo for photo in found if photo], min_width=200)


def ask_sharing(study: str, reviewer: str) -> None:
    sharing = review_queue.sharing(study)
    left, right = st.columns(2)
    with left, st.form("assign"):
        st.write("**Assign unfinished meals.** A participant's day goes to one reviewer.")
        participants = st.multiselect("Of", browsing.participants(study), placeholder="Everyone")
        people = list(dict.fromkeys([reviewer, *team.members(study), *sharing.people]))
        reviewers = st.multiselect("To", people, accept_new_options=True, placeholder="Anyone")
        if st.form_submit_button("Assign"):
            with errors_shown():
                meals = review_queue.assign(study, participants, reviewers)
                rerun_saying(f"Assigned {counted(meals, 'meal')}.")
    with right, st.form("double"):
        st.write("**Blind double review.** A second person reviews these without seeing the first.")
        share = st.number_input("Per cent of meals", 0, 100, sharing.double_share, step=5)
        st.caption(f"{sharing.reviewed_twice:,} of {sharing.doubled:,} have had it.")
        if st.form_submit_button("Set aside"):
            review_queue.set_double_share(study, share)
            rerun_saying(f"{share}% of meals get a second review.")
