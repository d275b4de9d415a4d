"""The dashboard's navigation. Start it with `foodseg serve` or `streamlit run app.py`."""

import streamlit as st

from foodseg.ui import frame, server
from foodseg.ui.desk.routes import ROUTES


def main() -> None:
    frame.set_up_page()
    page = st.navigation(
        {
            "Meals": [
                st.Page("pages/upload.py", title="Add photos", icon=":material/add_a_photo:"),
                st.Page("pages/gallery.py", title="Gallery", icon=":material/photo_library:"),
                st.Page("pages/photo.py", title="Photo", visibility="hidden"),
            ],
            "Review": [
                st.Page("pages/review.py", title="Review desk", icon=":material/rate_review:"),
                st.Page("pages/meals.py", title="Queue", icon=":material/checklist:"),
                st.Page("pages/by_food.py", title="By food", icon=":material/grid_view:"),
            ],
            "Results": [
                st.Page("pages/intake.py", title="Intake", icon=":material/nutrition:"),
                st.Page("pages/accuracy.py", title="Accuracy", icon=":material/target:"),
            ],
            "Study": [
                st.Page("pages/studies.py", title="Studies", icon=":material/science:"),
                st.Page("pages/foods.py", title="Food list", icon=":material/restaurant:"),
                st.Page("pages/nutrients.py", title="Nutrients", icon=":material/table:"),
                st.Page("pages/portions.py", title="Portions", icon=":material/scale:"),
                st.Page("pages/learning.py", title="Learning", icon=":material/school:"),
                st.Page(
                    "pages/how_it_works.py", title="How it works", icon=":material/visibility:"
                ),
            ],
        },
        expanded=True,
    )
    frame.draw()
    page.run()


# With a callable, no page's URL can run without `main`.
app = st.App(
    main,
    routes=ROUTES,
    lifespan=server.lifespan,
    middleware=server.MIDDLEWARE,
    on_script_error=frame.explain,
)
