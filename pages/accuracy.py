import streamlit as st

from foodseg.study import studies
from foodseg.study.access.rights import INVESTIGATOR
from foodseg.study.accuracy.evaluation import latest_evaluation, read_evaluation
from foodseg.study.accuracy.report import report_html
from foodseg.study.accuracy.samples import ALL, INDEPENDENT, REVIEWED, TRUTHS
from foodseg.study.accuracy.sources import sources
from foodseg.ui import frame
from foodseg.ui.accuracy import offers
from foodseg.ui.accuracy.sections import show_portions, show_sections
from foodseg.ui.messages import stop_with

header = st.container(horizontal=True, vertical_alignment="bottom")
header.title("Accuracy")
study = frame.require_study()
if not studies.has_masks(study):
    if studies.summarise(study).weighed:
        show_portions(study)
    advice = "The accuracy of outlines needs true masks. Review meals, or import masks."
    stop_with(advice, "review", "Review meals")
found = {source.key: source for source in sources(study)}

# New results get new keys, and so become the choice.
source_key = f"source-{study}-{hash(tuple(found))}"
truth_key = f"truth-{study}-{st.session_state.get(source_key)}"
truth = st.session_state.get(truth_key)
if chosen := st.session_state.get(source_key):
    evaluation = read_evaluation(study, found[chosen], truth)
else:
    if not (latest := latest_evaluation(study)):
        stop_with("The photos that can be scored are not analysed yet.", "studies", "Analyse them")
    evaluation = latest
    st.session_state[source_key] = evaluation.source.key
    truth_key = f"truth-{study}-{evaluation.source.key}"

with header:
    st.selectbox(
        "Results", found, format_func=lambda key: found[key].label, key=source_key, width=400
    )
    if len(kinds := evaluation.sample.kinds) > 1:
        kinds[ALL] = kinds[INDEPENDENT] + kinds[REVIEWED]
        st.selectbox(
            "Truth",
            TRUTHS,
            format_func=lambda key: f"{TRUTHS[key]} ({kinds[key]:,})",
            key=truth_key,
            width=240,
        )
    with st.popover(
        "Report",
        icon=":material/description:",
        disabled=not (evaluation.photos and frame.may(INVESTIGATOR)),
    ):
        st.caption("One HTML file with these charts and a methods paragraph. It prints well.")
        with_photos = st.checkbox("Include the worst photos")
        st.download_button(
            "Download the report",
            lambda: report_html(evaluation, with_photos),
            "accuracy-report.html",
            "text/html",
            on_click="ignore",
            type="primary",
        )

if evaluation.photos:
    (st.warning if evaluation.reviewed else st.write)(evaluation.basis())
elif evaluation.left_out["not_analysed"]:
    st.info("The photos that can be scored are not analysed yet.")
else:
    st.info(
        "The model learned from every participant who has masks, so any score would flatter it. "
        "Add other people's masks, or score it in rounds:"
    )
    offers.offer_validation(study, evaluation.engine)
offers.offer_scoring(study, [evaluation], "Analyse the rest")
if not evaluation.photos:
    if studies.summarise(study).weighed:
        show_portions(study)
    st.stop()

show_sections(evaluation)
