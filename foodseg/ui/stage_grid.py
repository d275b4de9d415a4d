"""An engine's stages on one photo, under the knobs that change them."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from foodseg.study.explaining import Explanation, StageView
from foodseg.ui.clickable import show_clickable
from foodseg.vision.engines import ENGINES
from foodseg.vision.stages import MOST_VECTORS, SEEDS, Knobs

_GAMMAS = -1e-1, -1e-2, -1e-3, -1e-4, -1e-5, 0, 1e-5, 1e-4
_SLIDERS: dict[str, Callable[..., Any]] = {
    "threshold": partial(st.slider, "Threshold", 0.05, 0.95, step=0.05, help="Higher keeps less."),
    "gamma": partial(
        st.select_slider,
        "Pull of the seeds (γ)",
        _GAMMAS,
        format_func="{:g}".format,
        help="Lower stays nearer to the seeds. It is kept below the second eigenvalue.",
    ),
    "vectors": partial(
        st.slider, "Eigenvectors (K)", 2, MOST_VECTORS, help="More allow finer cuts."
    ),
    "segments": partial(st.slider, "Segments in a region", 2, 70),
    "heap_segments": partial(st.slider, "Segments in a heap", 1, 12),
}


@st.fragment
def show_stages(engine: str, explanation: Explanation, photo_key: str) -> None:
    seed_key, foods = f"seed-{photo_key}", explanation.foods
    clear_seed = partial(st.session_state.pop, seed_key, None)
    chosen: dict[str, Any] = {"seed": st.session_state.get(seed_key)}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if len(foods) > 1:
            chosen["food"] = st.selectbox(
                "Food to follow",
                range(len(foods)),
                0,
                foods.__getitem__,
                on_change=clear_seed,
                width=220,
            )
        for knob in ENGINES[engine].knobs:
            if slider := _SLIDERS.get(knob):
                chosen[knob] = slider(value=getattr(Knobs, knob), key=f"{engine}-{knob}", width=190)
        if "seed" in ENGINES[engine].knobs:
            st.button("Reset the seeds", on_click=clear_seed, disabled=not chosen["seed"])
    stages = explanation.stages(Knobs(**chosen))
    with st.grid(3 if len(stages) <= 6 else 4, min_column_width=220):
        for number, stage in enumerate(stages, start=1):
            with st.container(gap="xsmall"):
                if stage.title == SEEDS:
                    moved = partial(st.session_state.__setitem__, seed_key)
                    show_clickable(stage.picture, stage.title, chosen["seed"], moved, "seeds")
                else:
                    st.image(stage.picture, width="stretch", alt=stage.title)
                _show_caption(f"{number}. {stage.title}", stage.sentence)


def show_result(engine: str, explanation: Explanation) -> None:
    result: StageView = explanation.stages(Knobs())[-1]
    st.image(result.picture, width="stretch", alt=f"Result of {engine}")


def _show_caption(title: str, sentence: str) -> None:
    st.html(f'<p class="fs-stage"><b>{escape(title)}</b>{escape(sentence)}</p>')
