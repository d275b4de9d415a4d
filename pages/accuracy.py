import pandas as pd
import streamlit as st

from foodseg.names import per_cent
from foodseg.study import studies
from foodseg.study.evaluation import latest_evaluation
from foodseg.ui import charts, frame
from foodseg.ui.messages import stop_with

st.title("Accuracy")
study = frame.require_study()
if not studies.summarise(study).with_masks:
    advice = "Accuracy needs true masks. Review some meals, or add photos that have masks."
    stop_with(advice, "review", "Review meals")
evaluation = latest_evaluation(study)
if evaluation is None or (not evaluation.photos and evaluation.left_out["not_analysed"]):
    stop_with("The photos that can be scored are not analysed yet.", "studies", "Analyse them")
if not evaluation.photos:
    advice = (
        "The model learned from every participant who has masks, so any score would flatter it. "
        "Add other people's masks, or train again and keep some participants aside."
    )
    stop_with(advice, "learning", "Train again")

st.write(evaluation.basis())
headlines = (
    (
        "Mean overlap (mIoU)",
        evaluation.miou,
        "Overlap of true and found area, averaged over the true foods and the background.",
    ),
    (
        "Mean accuracy",
        evaluation.macc,
        "The share of a food's area that gets its name, averaged in the same way.",
    ),
    ("Food overlap", evaluation.food_iou, "Overlap of true and found food, whatever the names."),
)
with st.grid(3):
    for label, figure, meaning in headlines:
        st.metric(label, per_cent(figure), help=meaning, border=True)

st.subheader("What each food is taken for", anchor=False)
st.caption("Each row shows how a food's true area was named, in per cent. The diagonal is right.")
st.plotly_chart(charts.confusion_matrix(evaluation), config={"displaylogo": False})

st.subheader("Each food", anchor=False)
st.caption(
    "Precision: how much of the area given this name deserves it. Recall: how much of the food's "
    "true area was found and named. An empty cell has no data."
)
bars = {
    column: st.column_config.ProgressColumn(label, format="%.1f%%", min_value=0, max_value=100)
    for column, label in (("precision", "Precision"), ("recall", "Recall"), ("iou", "Overlap"))
}
st.dataframe(
    pd.DataFrame(evaluation.foods),
    column_config={"food": "Food", **bars, "true_pixels": None},
    hide_index=True,
    height="content",
)
