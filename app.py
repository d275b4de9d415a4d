"""The dashboard's navigation and sign-in: `foodseg serve`, or `streamlit run app.py`."""

import streamlit as st

from foodseg.study.access.rights import INVESTIGATOR, REVIEWER, VIEWER
from foodseg.ui import frame, server
from foodseg.ui.access import sign_in_page
from foodseg.ui.desk import routes as desk
from foodseg.ui.presenter import routes as presenter

# File, title, icon (none for a page that only links open), and the role that it is for.
PAGES: dict[str, list[tuple[str, str, str | None, str]]] = {
    "": [
        ("start", "Start", "home", INVESTIGATOR),
    ],
    "Collect": [
        ("upload", "Add photos", "add_a_photo", INVESTIGATOR),
        ("gallery", "Gallery", "photo_library", VIEWER),
        ("photo", "Photo", None, VIEWER),
    ],
    "Review": [
        ("review", "Review desk", "rate_review", REVIEWER),
        ("meals", "Queue", "checklist", REVIEWER),
        ("by_food", "By food", "grid_view", REVIEWER),
    ],
    "Report": [
        ("intake", "Intake", "nutrition", VIEWER),
        ("accuracy", "Accuracy", "target", VIEWER),
    ],
    "Show": [
        ("try_photo", "Try a photo", None, VIEWER),
        ("presenter", "Present", "co_present", VIEWER),
        ("how_it_works", "How it works", "visibility", VIEWER),
    ],
    "Set up": [
        ("studies", "Studies", "science", INVESTIGATOR),
        ("foods", "Food list", "restaurant", INVESTIGATOR),
        ("nutrients", "Nutrients", "table", REVIEWER),
        ("portions", "Portions", "scale", INVESTIGATOR),
        ("learning", "Learning", "school", INVESTIGATOR),
        ("team", "Team", "group", INVESTIGATOR),
    ],
}


def main() -> None:
    frame.set_up_page()
    frame.run(PAGES)


# With a callable, no page's URL can run without `main`.
app = st.App(
    main,
    routes=[*sign_in_page.ROUTES, *desk.ROUTES, *presenter.ROUTES],
    lifespan=server.lifespan,
    middleware=server.MIDDLEWARE,
    on_script_error=frame.explain,
)
