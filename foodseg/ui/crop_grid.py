"""A grid of crops to tick, and what to do with them."""

from collections.abc import Sequence

import streamlit as st

from foodseg.study import crops
from foodseg.study.crops import Crop
from foodseg.ui.messages import link_to, plain


def ask_verdicts(study: str, shown: Sequence[Crop], name_of: dict[int, str], reviewer: str) -> None:
    round_ = st.session_state.setdefault("crop_round", 0)  # new keys clear the ticks

    def key(crop: Crop) -> str:
        return f"tick-{round_}-{crop.photo_id}-{crop.item}-{crop.food}"

    # A callback acts on the crops that were on screen, not on what a rerun would find.
    def decide(action: str) -> None:
        ticked = [crop for crop in shown if st.session_state.get(key(crop))]
        food = st.session_state["crop_food"]
        verdicts: dict[str, list[tuple[Crop, int | None]]] = {
            "rename": [(crop, food) for crop in ticked if food],
            "remove": [(crop, None) for crop in ticked],
            "agree": [(crop, crop.model_says) for crop in ticked],
            "confirm": [(crop, crop.food) for crop in shown if crop not in ticked],
        }
        if verdicts[action]:
            st.session_state["announcement"] = str(crops.decide(study, verdicts[action], reviewer))
            st.session_state["crop_round"] += 1
        else:
            st.session_state["announcement"] = (
                "Nothing changed. Tick some items and choose their food."
            )

    with st.form("crops", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                "The ticked ones are", list(name_of), None, name_of.__getitem__, "crop_food",
                placeholder="Choose a food",
            )  # fmt: skip
            st.form_submit_button("Rename ticked", on_click=decide, args=("rename",))
            st.form_submit_button("Ticked are not food", on_click=decide, args=("remove",))
            last = (
                ("Ticked are as the model says", "agree")
                if shown[0].model_says
                else ("Confirm the unticked", "confirm")
            )
            st.form_submit_button(last[0], type="primary", on_click=decide, args=last[1:])
        with st.grid(min_column_width=135):
            for crop in shown:
                with st.container(key=f"crop-{crop.photo_id}-{crop.item}", gap="xxsmall"):
                    st.image(crop.picture, width="stretch", alt=name_of[crop.food])
                    st.checkbox(plain(crop.caption), key=key(crop))
                    link_to("review", "Open meal", meal=str(crop.meal_id))
