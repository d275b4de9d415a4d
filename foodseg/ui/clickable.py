"""A picture that reports where it is clicked. The arrow keys move the point too."""

from base64 import b64encode
from collections.abc import Callable

import streamlit as st

Point = tuple[float, float]  # across and down, 0..1

_CSS = "img { display: block; width: 100%; border-radius: 0.5rem; cursor: crosshair; }"
_SCRIPT = """
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export default function ({ parentElement: root, data, setTriggerValue }) {
  const image = Object.assign(root.querySelector("img"), { src: data.source, alt: data.alt });
  const choose = (...point) => setTriggerValue("point", point);
  image.onclick = (event) => choose(event.offsetX / image.width, event.offsetY / image.height);
  image.onkeydown = (event) => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    choose(...data.point.map((at, axis) => at + 0.05 * STEPS[event.key][axis]));
  };
}
"""


def show_clickable(
    jpeg: bytes, alt: str, point: Point | None, on_click: Callable[[Point], None], key: str
) -> None:
    def clicked() -> None:
        across, down = (min(max(float(at), 0), 1) for at in st.session_state[key]["point"])
        on_click((across, down))

    picture = st.components.v2.component(
        "foodseg_clickable", html='<img tabindex="0">', css=_CSS, js=_SCRIPT
    )
    source = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    picture(
        data={"source": source, "alt": alt, "point": point or (0.5, 0.5)},
        key=key,
        on_point_change=clicked,
    )
