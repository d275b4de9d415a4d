import streamlit as st

# The desk outlives reruns: it is opened again only for another study or reviewer.
_LOADER = """
export default function ({ parentElement: root, data }) {
  import(`${location.origin}/desk/static/desk.js`).then((desk) => desk.show(root, data));
}
"""


def show_desk(study: str, reviewer: str, analysed: int) -> None:
    """A change in the number of `analysed` photos makes an empty desk look for meals again."""
    desk = st.components.v2.component("foodseg_desk", js=_LOADER)
    desk(data={"study": study, "reviewer": reviewer, "analysed": analysed}, key="desk")
