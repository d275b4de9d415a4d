from functools import partial

import streamlit as st

from foodseg.names import counted
from foodseg.nutrition.hei import TOTAL
from foodseg.nutrition.nutrients import EVERY, MACROS, heading
from foodseg.study import browsing
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.intake import exporting
from foodseg.study.intake.days import read_intake
from foodseg.study.intake.exhibits import IntakeView
from foodseg.study.intake.meals import BLINDED
from foodseg.ui import frame
from foodseg.ui.accuracy.widgets import show
from foodseg.ui.messages import link_to, progress_shown, stop_with

MOST_AT_ONCE = 2000  # photos; a larger study opens on one participant

header = st.container(horizontal=True, vertical_alignment="bottom")
header.title("Intake")
study = frame.require_study()
unreviewed = header.toggle("Count unreviewed meals", help="Their amounts are the model's alone.")
people = browsing.participants(study)
is_large = browsing.count_photos(study, browsing.PhotoFilter()) > MOST_AT_ONCE
with header:
    st.session_state.setdefault(f"intake-of-{study}", people[0] if is_large and people else None)
    who = st.selectbox(
        "Participant", people, None, placeholder="Everyone", width=200, key=f"intake-of-{study}"
    )
with progress_shown() as progress, st.spinner("Adding up every meal"):
    intake = read_intake(study, unreviewed, progress, who)
with header.popover(
    "Export",
    icon=":material/download:",
    disabled=not (frame.may(INVESTIGATOR) and (who or intake.days)),
):
    st.caption(
        "With ASA24's columns, for everyone. The workbooks add sources, gaps and a dictionary."
    )
    for format in exporting.INTAKE_FORMATS:
        for kind in exporting.FILE_KINDS:
            st.download_button(
                f"{format.capitalize()} as {kind}",
                partial(exporting.intake_file, study, format, kind, unreviewed),
                f"{format}.{kind}",
                on_click="ignore",
                width="stretch",
            )
if not intake.days and BLINDED in intake.left_out:
    stop_with("The accepted meals are hidden until their second review.", "review", "Review meals")
if not intake.days:
    whose = "this participant has" if who else "there are"
    stop_with(
        f"Intake is counted from accepted meals, and {whose} none yet.", "review", "Review meals"
    )

view = IntakeView(intake, who)
st.write(f"{'For this participant' if who else 'In the study'}: {intake.basis()}")
if unmatched := intake.unmatched_foods:
    label = f"Match {counted(len(unmatched), 'food')} whose nutrients are unknown"
    link_to("nutrients", label, "warning")
with st.grid(5, min_column_width=150, gap="xsmall", key="headlines"):
    figures = {heading(code): view.mean(code) for code in MACROS} | {TOTAL: view.mean_hei()}
    for label, (mean, days) in figures.items():
        basis = f"Mean of {days:,} of {counted(view.days, 'day')}"
        st.metric(
            label,
            "no data" if mean is None else f"{mean:,.0f}",
            basis,
            "off",
            delta_arrow="off",
            border=True,
        )


@st.fragment
def show_tabs() -> None:
    """A fragment, so that a click does not add everything up again."""
    tabs = st.tabs(
        ["Days", "Items" if who else "Participants", "Diet quality"],
        on_change="rerun",
        key="intake-tab",
    )
    if tabs[0].open:
        with tabs[0]:
            code = st.selectbox("Nutrient", EVERY, format_func=heading, width=320)
            show(view.by_day_and_meal(code))
            show(view.day_table([*MACROS, code]))
    elif tabs[1].open:
        with tabs[1]:
            show(view.item_table() if who else view.participant_table())
    else:
        with tabs[2]:
            if not view.mean_hei()[1]:
                st.info(
                    "Food groups and the HEI need USDA's full tables, and days that lack nothing."
                )
                link_to("nutrients", "Food tables", "table")
            left, right = st.columns([3, 2], gap="large")
            with left:
                show(view.hei_components())
            with right:
                show(view.food_groups())


show_tabs()
