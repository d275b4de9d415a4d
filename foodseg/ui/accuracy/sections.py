"""The accuracy page's parts. Only the one that is open is worked out."""

from collections.abc import Callable

import streamlit as st

from foodseg.names import counted, per_cent
from foodseg.study.accuracy.evaluation import Evaluation, side_by_side
from foodseg.study.accuracy.exhibits import comparisons, confidence, foods, record, slices
from foodseg.study.accuracy.exhibits.agreement import agreement
from foodseg.study.accuracy.exhibits.portions import METHODS, QUANTITIES, WeighedCheck
from foodseg.study.accuracy.figures import HEADLINES
from foodseg.study.accuracy.sources import sources
from foodseg.ui.accuracy import offers
from foodseg.ui.accuracy.matrix import show_matrix
from foodseg.ui.accuracy.widgets import download, pick, show, show_heading, show_pairs
from foodseg.ui.messages import link_to, plain


def _overview(evaluation: Evaluation) -> None:
    with st.grid(5, min_column_width=150, gap="xsmall", key="headlines"):
        for headline in evaluation.headlines:
            st.metric(
                headline.label,
                per_cent(headline.value),
                f"{headline.interval} · {counted(evaluation.photos, 'photo')}",
                "off",
                delta_arrow="off",
                help=headline.meaning,
                border=True,
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Under each figure: its 95% interval, from resampling participants.")
        download(record.headline_table(evaluation), "headlines")
    show_matrix(evaluation)


def _foods(evaluation: Evaluation) -> None:
    show(foods.food_table(evaluation))
    with_curves = [food.food for food in evaluation.foods if food.true_items]
    chosen = st.multiselect("Curves of", with_curves, foods.commonest_foods(evaluation, 4))
    show(foods.precision_recall(evaluation, chosen))


def _outlines(evaluation: Evaluation) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show(foods.region_precision_recall([evaluation]))
    with right:
        show(foods.boundaries(evaluation))


def _confidence(evaluation: Evaluation) -> None:
    with st.container(horizontal=True, gap="large"):
        unit = pick("Accept by", ["Item", "Photo"]).lower()
        threshold = st.slider("From a confidence of", 0, 100, 90, format="%d%%", width=420)
    budget = confidence.review_budget(evaluation, unit == "photo")
    st.info(confidence.budget_in_words(budget, threshold, unit))
    left, right = st.columns(2, gap="large")
    with left:
        show(budget)
    with right:
        show(confidence.calibration(evaluation))


def _slices(evaluation: Evaluation) -> None:
    with st.container(horizontal=True):
        by = pick("By", slices.SLICES)
        figure = st.selectbox(
            "Figure", HEADLINES, format_func=lambda k: HEADLINES[k].label, width=240
        )
    show(slices.slices(evaluation, by, figure))


def _worst(evaluation: Evaluation) -> None:
    photos, exhibit = slices.worst_photos(evaluation, 100)
    show_heading(exhibit, "worst")
    show_pairs(evaluation, photos, "worst")


def _compare(evaluation: Evaluation) -> None:
    study = evaluation.study
    others = {each.label: each for each in sources(study) if each != evaluation.source}
    if not others:
        st.info("There is nothing to compare with yet. Train a model, or use another engine.")
        return
    chosen = st.multiselect("Compare with", others, list(others)[:1], max_selections=4)
    if not chosen:
        return
    sides = side_by_side(
        study, [evaluation.source, *map(others.__getitem__, chosen)], evaluation.truth
    )
    offers.offer_scoring(study, sides, "Analyse the photos that some of them lack")
    if not sides[0].photos:
        st.info("No photo has been analysed by all of them that none of them has learned from.")
        return
    show(comparisons.figures_side_by_side(sides))
    for other in sides[1:]:
        show(comparisons.paired_differences(sides[0], other), other.source.key)
    show(foods.region_precision_recall(sides))


def _reviewers(evaluation: Evaluation) -> None:
    if exhibit := agreement(evaluation.study):
        show(exhibit)
    else:
        st.info("No meal has had its blind second review yet.")
        link_to("meals", "Set a share for double review", "checklist")


def _learning(evaluation: Evaluation) -> None:
    if exhibit := comparisons.learning_curve(evaluation):
        show(exhibit)
    else:
        st.info("This shows whether reviewing more photos would still improve the model.")
    offers.offer_curve(evaluation.study, evaluation.engine)


def show_portions(study: str) -> None:
    check = WeighedCheck.of(study)
    if check is None:
        st.info("Once portions are learned from weighed photos, this shows how far off they are.")
        link_to("portions", "Portions", "scale")
        return
    show(check.summary())
    method = pick("Estimates", list(METHODS.values()))
    for column, quantity in zip(st.columns(2, gap="large"), QUANTITIES, strict=True):
        with column:
            show(check.bland_altman(quantity, method))
            show(check.by_food(quantity, method))


def _method(evaluation: Evaluation) -> None:
    st.subheader("Methods", anchor=False)
    st.write(plain(record.methods_paragraph(evaluation)))
    if evaluation.source.design:
        show(record.rounds(evaluation))
    st.subheader("Score on every participant", anchor=False)
    offers.offer_validation(evaluation.study, evaluation.engine)
    if evaluation.sample.left_out:
        show(record.left_out(evaluation))


_SECTIONS: dict[str, Callable[[Evaluation], None]] = {
    "Overview": _overview,
    "Foods": _foods,
    "Outlines": _outlines,
    "Review budget": _confidence,
    "People and days": _slices,
    "Worst photos": _worst,
    "Portions": lambda evaluation: show_portions(evaluation.study),
    "Compare": _compare,
    "Reviewers": _reviewers,
    "Learning curve": _learning,
    "Methods": _method,
}


@st.fragment
def show_sections(evaluation: Evaluation) -> None:
    """A fragment, so that a click does not score the study again."""
    tabs = st.tabs(list(_SECTIONS), key="section", on_change="rerun", bind="query-params")
    for tab, section in zip(tabs, _SECTIONS.values(), strict=True):
        if tab.open:
            with tab:
                section(evaluation)
