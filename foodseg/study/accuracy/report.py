"""An evaluation as one HTML file that needs nothing else, and prints well."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.output_folders import OutputFolder
from foodseg.formats.tables import frame_csv
from foodseg.study.access.rights import (
    allow_export,
)
from foodseg.study.accuracy.evaluation import Evaluation, side_by_side
from foodseg.study.accuracy.exhibits import Exhibit, comparisons, confidence, foods, record, slices
from foodseg.study.accuracy.exhibits.agreement import agreement
from foodseg.study.accuracy.exhibits.mix_ups import MixUps
from foodseg.study.accuracy.exhibits.portions import METHODS, QUANTITIES, WeighedCheck
from foodseg.study.accuracy.pictures import truth_beside_prediction
from foodseg.study.accuracy.sources import sources

_WIDTH, _PAGE_HEIGHT = 700, 880  # of a chart, in pixels: A4 or Letter within their margins
_WORST, _CURVES, _OTHER_RUNS = 10, 6, 3


def write_report(evaluation: Evaluation, out: str | Path, with_photos: bool = False) -> Path:
    """Write `out` if it names an HTML file, or else report.html in that folder."""
    file = Path(out).expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        file /= "report.html"
    OutputFolder(file.parent, [file.name]).write(file.name, report_html(evaluation, with_photos))
    return file


def report_html(evaluation: Evaluation, with_photos: bool = False) -> bytes:
    allow_export(evaluation.study, f"the accuracy report{', with photos' * with_photos}")
    if not evaluation.photos:
        raise FoodsegError("No photo could be scored, so there is nothing to report.")
    worst, worst_table = slices.worst_photos(evaluation, _WORST)
    pairs = []
    for photo in worst if with_photos else ():
        with suppress(FoodsegError):  # its file is gone
            pairs.append((photo.name, truth_beside_prediction(evaluation, photo)))
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"base64": lambda data: b64encode(data).decode()}
    templates.filters |= {"chart": _chart, "table": _table, "csv": frame_csv}
    template = templates.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    return template.render(
        evaluation=evaluation,
        day=names.day_in_words(date.today()),
        methods=record.methods_paragraph(evaluation),
        headlines=record.headline_table(evaluation),
        exhibits=[each for each in (*_exhibits(evaluation), worst_table) if each],
        pairs=pairs,
        left_out=record.left_out(evaluation),
        plotly=Markup(get_plotlyjs()),
    ).encode()


def _exhibits(evaluation: Evaluation) -> Iterator[Exhibit | None]:
    if evaluation.source.design:
        yield record.rounds(evaluation)
    yield foods.food_table(evaluation)
    by_food, by_group = (MixUps(evaluation, False, grouped) for grouped in (False, True))
    yield by_food.exhibit()
    yield MixUps(evaluation, True, False).exhibit()
    if len(by_group.classes) < len(by_food.classes):
        yield by_group.exhibit()
    yield foods.precision_recall(evaluation, foods.commonest_foods(evaluation, _CURVES))
    yield foods.region_precision_recall([evaluation])
    yield foods.boundaries(evaluation)
    yield confidence.calibration(evaluation)
    yield from (confidence.review_budget(evaluation, by_photo) for by_photo in (False, True))
    for by in slices.SLICES:
        if slices.has_slices(evaluation, by):
            yield slices.slices(evaluation, by, "miou")
    others = [source for source in sources(evaluation.study) if source != evaluation.source]
    for other in others[:_OTHER_RUNS]:
        sides = side_by_side(evaluation.study, [evaluation.source, other], evaluation.truth)
        if sides[0].photos:
            yield comparisons.paired_differences(*sides)
    yield comparisons.learning_curve(evaluation)
    yield agreement(evaluation.study)
    if check := WeighedCheck.of(evaluation.study):
        yield check.summary()
        for quantity in QUANTITIES:
            yield check.bland_altman(quantity, METHODS["learned"])
            yield check.by_food(quantity, METHODS["learned"])


def _chart(exhibit: Exhibit) -> Markup:
    assert exhibit.draw
    figure = exhibit.draw()
    if figure.layout.height > _PAGE_HEIGHT:
        rows = len(figure.layout.yaxis.tickvals)
        small = {"tickfont": {"size": min(0.75 * _PAGE_HEIGHT / rows, 9)}}
        figure.update_layout(height=_PAGE_HEIGHT, yaxis=small)
    if columns := len(figure.layout.xaxis.tickvals or ()):
        figure.update_xaxes(tickfont={"size": min(0.55 * _WIDTH / columns, 11)})
    figure.update_layout(template="plotly_white", width=_WIDTH)
    options = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=options))


def _table(exhibit: Exhibit) -> Markup:
    return Markup(exhibit.table.to_html(index=False, na_rep="no data", border=0, escape=True))
