from functools import partial

import streamlit as st

from foodseg.names import counted
from foodseg.nutrition.hei import TOTAL
from foodseg.nutrition.nutrients import EVERY, MACROS, heading
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.intake import exporting
from foodseg.study.intake.days import read_intake
from foodseg.study.intake.exhibits import IntakeView, participants
from foodseg.ui import frame
from foodseg.ui.accuracy.widgets import show
from foodseg.ui.messages import link_to, progress_shown, stop_with

header = st.container(horizontal=True, vertical_alignment="bottom")
header.title("Intake")
study = frame.require_study()
unreviewed = header.toggle("Count unreviewed meals", help="Their amounts are the model's alone.")
with progress_shown() as progress:
    intake = read_intake(study, unreviewed, progress)
if not intake.days:
    stop_with(
        "Intake is counted from accepted meals, and there are none yet.", "review", "Review meals"
    )

with header:
    who = st.selectbox("Participant", participants(intake), None, placeholder="Everyone", width=200)
    with st.popover("Export", icon=":material/download:", disabled=not frame.may(INVESTIGATOR)):
        st.caption(
            "With ASA24's columns, for everyone. The workbooks add sources, gaps and a dictionary."
        )
        for format in exporting.INTAKE_FORMATS:
            for kind in exporting.FILE_KINDS:
                data = partial(exporting.intake_file, study, intake, format, kind)
                st.download_button(
                    f"{format.capitalize()} as {kind}",
                    data,
                    f"{format}.{kind}",
                    on_click="ignore",
                    width="stretch",
                )

view = IntakeView(intake, who)
st.write(f"In the study: {intake.basis()}")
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
            st.info("Food groups and the HEI need USDA's full tables, and days that lack nothing.")
            link_to("nutrients", "Food tables", "table")
        left, right = st.columns([3, 2], gap="large")
        with left:
            show(view.hei_components())
        with right:
            show(view.food_groups())
