"""The dashboard's navigation and sign-in: `foodseg serve`, or `streamlit run app.py`."""

import streamlit as st

from foodseg.study.access.rights import INVESTIGATOR, REVIEWER, VIEWER
from foodseg.ui import frame, server
from foodseg.ui.access import sign_in_page
from foodseg.ui.desk import routes as desk

# File, title, icon (none for a page that only links open), and the role that it is for.
PAGES: dict[str, list[tuple[str, str, str | None, str]]] = {
    "Meals": [
        ("upload", "Add photos", "add_a_photo", INVESTIGATOR),
        ("gallery", "Gallery", "photo_library", VIEWER),
        ("photo", "Photo", None, VIEWER),
    ],
    "Review": [
        ("review", "Review desk", "rate_review", REVIEWER),
        ("meals", "Queue", "checklist", REVIEWER),
        ("by_food", "By food", "grid_view", REVIEWER),
    ],
    "Results": [
        ("intake", "Intake", "nutrition", VIEWER),
        ("accuracy", "Accuracy", "target", VIEWER),
    ],
    "Study": [
        ("studies", "Studies", "science", INVESTIGATOR),
        ("foods", "Food list", "restaurant", INVESTIGATOR),
        ("nutrients", "Nutrients", "table", REVIEWER),
        ("portions", "Portions", "scale", INVESTIGATOR),
        ("learning", "Learning", "school", INVESTIGATOR),
        ("team", "Team", "group", INVESTIGATOR),
        ("how_it_works", "How it works", "visibility", VIEWER),
    ],
}


def main() -> None:
    frame.set_up_page()
    frame.run(PAGES)


# With a callable, no page's URL can run without `main`.
app = st.App(
    main,
    routes=[*sign_in_page.ROUTES, *desk.ROUTES],
    lifespan=server.lifespan,
    middleware=server.MIDDLEWARE,
    on_script_error=frame.explain,
)
