"""The `foodseg` command. Results go to standard output; progress and problems to standard error."""

import gc
import io
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import foodseg
from foodseg.errors import DateOrderError, FoodsegError, in_words
from foodseg.ui import admin_commands
from foodseg.ui.terminal import Study, finish, print_preview, print_scores, progress_bar
from foodseg.vision.engines import DEFAULT_ENGINE, ENGINES

app = typer.Typer(
    help="Find and name the foods in meal photos. Data lives in FOODSEG_HOME.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

nutrients = typer.Typer(help="Food tables.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(nutrients, name="nutrients")
app.add_typer(admin_commands.accounts, name="accounts")
app.add_typer(admin_commands.app)

TiedStudy = Annotated[str | None, typer.Option(help="Make this study use them.")]
Engine = Annotated[str, typer.Option(help=", ".join(ENGINES))]
Truth = Annotated[
    str | None,
    typer.Option(help="independent, reviewed or all. Default: independent, if there is any."),
]
Folds = Annotated[int | None, typer.Option(help="Cross-validate, in this many folds.")]
Halves = Annotated[int | None, typer.Option(help="Score this many half-and-half splits.")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but 127.0.0.1 needs accounts.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
) -> None:
    """Run the dashboard."""
    gc.disable()  # until the server has loaded its code, which makes no garbage
    from foodseg.ui.server import serve

    serve(host, port)


@app.command("import")
def import_folder(
    study: Study,
    folder: Annotated[Path, typer.Argument(help="A folder, a zip or one photo.")],
    food_folders: Annotated[
        bool | None, typer.Option(help="Whether folders name foods. Default: if most look so.")
    ] = None,
    mm_per_pixel: Annotated[float | None, typer.Option(help="The study's fixed camera.")] = None,
    marker_mm: Annotated[float | None, typer.Option(help="A square of the study's marker.")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2027.")
    ] = None,
    masks_drawn: Annotated[
        str | None, typer.Option(help="upright or unturned. Default: as they fit.")
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show how it is read; store nothing.")
    ] = False,
) -> None:
    """Add photos, masks and their tables to a study, creating it if need be."""
    if preview:
        from foodseg.formats.sources import from_disk
        from foodseg.study.import_plan import ImportOptions, Plan

        options = ImportOptions(food_folders=food_folders, day_first=day_first)
        return print_preview(Plan(from_disk(folder), options).preview())
    with progress_bar() as progress:
        report = foodseg.import_folder(
            study, folder, food_folders, progress, day_first=day_first, masks_drawn=masks_drawn
        )
    scales = {"mm_per_pixel": mm_per_pixel, "marker_mm": marker_mm}
    if given := {name: value for name, value in scales.items() if value is not None}:
        foodseg.change_settings(study, **given)
    finish(report, report.problems, report.notes)


@app.command()
def train(
    study: Study,
    engine: Engine = DEFAULT_ENGINE,
    hold_out: Annotated[
        float, typer.Option(help="Per cent of participants to keep aside for `evaluate`.")
    ] = 0,
) -> None:
    """Learn the study's foods from its masks, lists of foods and weights."""
    with progress_bar() as progress:
        report = foodseg.train(study, engine, hold_out, progress)
    finish(report, report.problems)


@app.command()
def analyze(
    study: Study,
    engine: Engine = DEFAULT_ENGINE,
    cluster: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
) -> None:
    """Find the foods in every photo that has no up-to-date result."""
    with progress_bar() as progress:
        report = foodseg.analyze(study, engine, progress, cluster=cluster)
    finish(report, report.problems)


@app.command()
def evaluate(
    study: Study,
    engine: Engine = DEFAULT_ENGINE,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    truth: Truth = None,
    folds: Folds = None,
    halves: Halves = None,
) -> None:
    """Score against the masks of photos that the model has not learned from."""
    with progress_bar() as progress:
        evaluation = foodseg.evaluate(
            study, engine, progress, truth=truth, folds=folds, halves=halves
        )
    if not as_json:
        print_scores(evaluation)
    finish(json.dumps(evaluation.as_dict()) if as_json else evaluation.basis(), evaluation.problems)


@app.command()
def export(
    study: Study,
    out: Annotated[Path, typer.Argument(help="The folder to write to.")],
    format: Annotated[
        str,
        typer.Option(
            help="masks, palette-masks, coco, coco-polygons, labelme, items, totals or report."
        ),
    ] = "masks",
    source: Annotated[
        str, typer.Option(help="results (reviewed, else predicted), truth or predictions.")
    ] = "results",
    engine: Engine = DEFAULT_ENGINE,
    truth: Truth = None,
    folds: Folds = None,
    halves: Halves = None,
    with_photos: Annotated[bool, typer.Option(help="Show the worst photos in a report.")] = False,
    unreviewed: Annotated[
        bool, typer.Option(help="Count unreviewed meals in items and totals.")
    ] = False,
) -> None:
    """Write a study's outlines, its intake, or a report of the figures that `evaluate` gives."""
    with progress_bar() as progress:
        if format == "report":
            evaluation = foodseg.evaluate(
                study, engine, progress, truth=truth, folds=folds, halves=halves
            )
            file = foodseg.write_report(evaluation, out, with_photos)
            result, problems = f"Wrote {file}. {evaluation.basis()}", evaluation.problems
        elif engine != DEFAULT_ENGINE or truth or folds or halves or with_photos:
            raise FoodsegError(
                "Those options are for --format report; outlines are those of the latest analysis."
            )
        elif format in ("items", "totals"):
            result, problems = (
                str(foodseg.export_intake(study, out, format, unreviewed, progress)),
                [],
            )
        else:
            result, problems = str(foodseg.export(study, out, format, source, progress)), []
    finish(result, problems)


@app.command()
def segment(
    photos: Annotated[list[Path], typer.Argument(help="Photos, folders or zips.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    foods: Annotated[Path | None, typer.Option(help="A table with a `name` column.")] = None,
    study: Annotated[str | None, typer.Option(help="Use its foods and model.")] = None,
    engine: Engine = DEFAULT_ENGINE,
    mm_per_pixel: Annotated[
        float | None, typer.Option(help="Adds areas, and gives better grams.")
    ] = None,
) -> None:
    """Write masks, overlays and an item list for some photos, storing nothing."""
    with progress_bar() as progress:
        report = foodseg.segment(photos, out, foods, study, engine, mm_per_pixel, progress)
    finish(report, report.problems, report.notes)


@app.command()
def demo(
    source: Annotated[Path | None, typer.Option("--from", help="A folder of real photos.")] = None,
    foodseg103: Annotated[bool, typer.Option("--foodseg103", help="Download real ones.")] = False,
    name: Annotated[str | None, typer.Option(help="The study's name. Default: demo.")] = None,
    write: Annotated[Path | None, typer.Option(help="Only write the drawn meals, to here.")] = None,
) -> None:
    """Make a study that is ready to show: of drawn meals, unless told otherwise."""
    from foodseg.study.demo import drawn_folder, making

    if sum(map(bool, (source, foodseg103, write))) > 1:
        raise FoodsegError("Choose one of --from, --foodseg103 and --write.")
    with progress_bar() as progress:
        if write:
            drawn_folder.write_drawn(write, progress)
            return finish(f"Wrote {write / 'train'} and {write / 'test'}.")
        if foodseg103:
            report = making.make(making.claim(making.FOODSEG103, name), progress)
        else:
            report = making.demo(source, name, progress)
    finish(f"{report} Next, run `foodseg serve`.", report.problems)


@nutrients.command("import")
def import_nutrients(
    files: Annotated[list[Path], typer.Argument(help="FNDDS, FPED or your own; files or folders.")],
    study: TiedStudy = None,
) -> None:
    """Add food tables."""
    with progress_bar() as progress:
        report = foodseg.import_nutrients(files, study, progress)
    finish(report, notes=report.notes)


@nutrients.command()
def download(study: TiedStudy = None) -> None:
    """Fetch FNDDS and FPED from USDA, and add them."""
    from foodseg.study.intake.tables import download_usda

    with progress_bar() as progress:
        report = download_usda(study, progress)
    finish(report, notes=report.notes)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="foodseg")
    except DateOrderError as error:
        sys.exit(str(error).replace("say which", "add --day-first or --month-first"))
    except FoodsegError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(in_words(error))
