"""The confusion matrix, whose cells open their photos."""

import streamlit as st

from foodseg.names import counted
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits.mix_ups import READABLE, Cell, MixUps
from foodseg.ui.accuracy.widgets import pick, show, show_pairs
from foodseg.ui.messages import link_to, plain


def show_matrix(evaluation: Evaluation) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = (
            pick("Count", ["Pixels", "Items"]) == "Items",
            pick("Of", ["Foods", "Groups"]) == "Groups",
        )
        mix_ups = MixUps(evaluation, *view)
        every = mix_ups.classes[1:-1]
        if len(every) > READABLE:
            shown = pick("Show", [f"The {READABLE} most confused", "All", "My choice"])
            if shown == "My choice":
                chosen = st.multiselect("Foods", every, mix_ups.most_confused(4), width=420)
                mix_ups = MixUps(evaluation, *view, chosen)
            elif shown != "All":
                mix_ups = MixUps(evaluation, *view, mix_ups.most_confused())
        # New keys clear both choices once they are used, so that the same one can be made again.
        turn = st.session_state.setdefault("matrix-turn", 0)
        st.selectbox(
            "Photos of a mix-up",
            mix_ups.largest_mix_ups(50),
            None,
            lambda cell: cell.title,
            placeholder="Choose here, or click a cell",
            key=f"mix-up-{turn}",
            on_change=lambda: _open(st.session_state[f"mix-up-{turn}"]),
        )

    if cell := st.session_state.pop("matrix-cell", None):
        photos = mix_ups.photos_of(cell)
        title = plain(f"{cell.title}: {counted(len(photos), 'photo')}")
        st.dialog(title, width="large")(show_pairs)(evaluation, photos, f"cell-{turn}")

    def clicked() -> None:
        if points := st.session_state[f"matrix-{turn}"].selection.points:
            _open(mix_ups.cell(points[0]["point_index"]))

    show(mix_ups.exhibit(), f"matrix-{turn}", on_select=clicked, selection_mode="points")
    if view[1]:
        link_to("foods", "Change the foods' groups", "edit")


def _open(cell: Cell | None) -> None:
    st.session_state["matrix-cell"] = cell
    st.session_state["matrix-turn"] += 1
