import streamlit as st

from foodseg.study import browsing, explaining
from foodseg.ui import frame
from foodseg.ui.messages import link_to, stop_with
from foodseg.ui.stage_grid import show_result, show_stages
from foodseg.vision.engines import ENGINES

SIDE_BY_SIDE = "Side by side"

st.title("How it works")
study = frame.require_study()
names = browsing.photo_names(study, 500)
linked = browsing.find_photo(study, st.query_params.get("id", ""))
if linked:
    names[linked.id] = linked.name
with st.container(horizontal=True, vertical_alignment="bottom"):
    view = st.segmented_control(
        "Engine", [*ENGINES, SIDE_BY_SIDE], default=next(iter(ENGINES)), required=True
    )
    first = list(names).index(linked.id) if linked else 0
    chooser = st.empty()
    with st.popover("Another photo", icon=":material/add_a_photo:"):
        upload = st.file_uploader("It is not added to the study.", max_upload_size=100)
    chosen = chooser.selectbox(
        "Photo", names, first, names.__getitem__, disabled=bool(upload), width=340
    )
photo = upload.getvalue() if upload else chosen
if not photo:
    stop_with("This study has no photos yet.", "upload", "Add photos")
ready = explaining.ready_engines(study)


def explained(engine: str) -> explaining.Explanation | None:
    if engine not in ready:
        st.info(f"{ENGINES[engine].summary} It has not been trained on this study yet.")
        link_to("learning", "Train it", "school")
        return None
    with st.spinner(f"Running {engine}. The first time takes longest."):
        return explaining.explain(study, engine, photo)


if view == SIDE_BY_SIDE:
    for column, engine in zip(st.columns(len(ENGINES)), ENGINES, strict=True):
        with column:
            st.subheader(engine, anchor=False)
            if explanation := explained(engine):
                show_result(engine, explanation)
                st.caption(ENGINES[engine].summary)
elif explanation := explained(view):
    show_stages(view, explanation, upload.file_id if upload else str(chosen))
