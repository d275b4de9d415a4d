from functools import partial

import streamlit as st

from foodseg.formats.marker_sheet import marker_pdf
from foodseg.names import counted
from foodseg.study import jobs, studies
from foodseg.study.intake import meals
from foodseg.study.intake.settings import change_settings, read_settings
from foodseg.ui import frame
from foodseg.ui.messages import errors_shown, link_to, rerun_saying

USUAL_SQUARE_MM = 15

st.title("Portions")
study = frame.require_study()
settings, weighed = read_settings(study), studies.summarise(study).weighed
st.write(
    "Grams come from an outline's size, and so need a scale. A length measured at the desk "
    "comes first, then the marker, then the fixed camera. With none, the usual portion is used."
)


def ask(label: str, setting: str, **options: object) -> float | None:
    return st.number_input(
        label, value=getattr(settings, setting), key=f"{setting}-{study}", **options
    )  # type: ignore[call-overload]


with st.grid(4, min_column_width=230):
    with st.card("Marker", icon=":material/grid_on:"):
        marker_mm = ask("Side of a square (mm)", "marker_mm", placeholder="Not used", step=1.0)
        st.caption(
            "Laid flat beside the plate, it corrects for distance, tilt and the light's colour."
        )
        side = settings.marker_mm or USUAL_SQUARE_MM
        st.download_button(
            f"Print {side:g} mm markers", partial(marker_pdf, side), "marker.pdf", "application/pdf"
        )
    with st.card("Plate", icon=":material/radio_button_unchecked:"):
        plate_mm = ask("Width (mm)", "plate_mm", placeholder="Not known", step=5.0)
        st.caption("The desk's **Measure** tool then offers it, beside coins and a bank card.")
    with st.card("Fixed camera", icon=":material/photo_camera:"):
        mm_per_pixel = ask(
            "Millimetres a pixel", "mm_per_pixel", placeholder="Not fixed", format="%.4f"
        )
        st.caption("For photos that are all taken from one height, at one size.")
    with st.card("A plausible day", icon=":material/flag:"):
        least_kcal = ask("At least (kcal)", "least_kcal", step=100)
        most_kcal = ask("At most (kcal)", "most_kcal", step=100)
chosen = {"marker_mm": marker_mm, "plate_mm": plate_mm, "mm_per_pixel": mm_per_pixel}
chosen |= {"least_kcal": least_kcal, "most_kcal": most_kcal}
if chosen != settings.model_dump():
    with errors_shown():
        change_settings(study, **chosen)
        rerun_saying("Saved.")

st.subheader("Weighed photos", anchor=False)
if weighed:
    st.write(f"There are weights for {counted(weighed, 'photo')}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Learn portions from them", type="primary", disabled=bool(jobs.activity(study).open)
        ):
            jobs.start_portion_training(study)
            st.rerun()
        link_to("accuracy", "See the errors", "target", section="Portions")
else:
    st.write("Add a `weights.csv` (`photo,food,grams`), and foodseg learns this study's portions.")

st.subheader("Accepted meals", anchor=False)
st.write("They keep the amounts that their reviewers saw, whatever changes here.")
with st.popover("Estimate them again"):
    st.write("Their estimates will follow today's scale and model. Typed amounts stay.")
    if st.button("Replace the estimates", type="primary"):
        meals.reopen_amounts(study)
        rerun_saying("Accepted meals now follow today's settings.")
