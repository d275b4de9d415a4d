"""The dashboard's navigation. Start it with `foodseg serve` or `streamlit run app.py`."""

import streamlit as st

from foodseg.ui import frame, server


def main() -> None:
    frame.set_up_page()
    page = st.navigation(
        {
            "Meals": [
                st.Page("pages/upload.py", title="Add photos", icon=":material/add_a_photo:"),
                st.Page("pages/gallery.py", title="Gallery", icon=":material/photo_library:"),
                st.Page("pages/photo.py", title="Photo", visibility="hidden"),
            ],
            "Study": [
                st.Page("pages/studies.py", title="Studies", icon=":material/science:"),
                st.Page("pages/foods.py", title="Food list", icon=":material/restaurant:"),
                st.Page("pages/accuracy.py", title="Accuracy", icon=":material/target:"),
            ],
        }
    )
    frame.draw()
    page.run()


# With a callable, no page's URL can run without `main`.
app = st.App(
    main, lifespan=server.lifespan, middleware=server.MIDDLEWARE, on_script_error=frame.explain
)
