"""Progress and tables for the command line."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from rich import progress as bars
from rich.console import Console
from rich.table import Table

from foodseg.errors import Problem
from foodseg.names import per_cent
from foodseg.progress import Progress

if TYPE_CHECKING:
    from foodseg.study.accuracy.evaluation import Evaluation
    from foodseg.study.import_plan import Preview

Study = Annotated[str, typer.Argument(metavar="STUDY", help="The study's name.")]
_LOG_SECONDS = 10
_PREVIEWED = 20  # photos


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each stage and every few seconds."""
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn("{task.completed:,}/{task.total:,}"),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if bar.tasks and bar.tasks[0].description != stage:
                bar.remove_task(bar.task_ids[0])
            if not bar.tasks:
                bar.add_task(stage, total=total or None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield show


class _LogLines:
    def __init__(self) -> None:
        self._stage, self._logged_at = "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage or time.monotonic() - self._logged_at > _LOG_SECONDS:
            self._stage, self._logged_at = stage, time.monotonic()
            print(f"{stage}: {done:,}/{total:,}" if total else stage, file=sys.stderr)


def print_scores(evaluation: "Evaluation") -> None:
    table = Table("Food", box=None)
    for heading in ("Precision", "Recall", "IoU"):
        table.add_column(heading, justify="right")
    for score in evaluation.foods:
        table.add_row(score.food, *map(per_cent, (score.precision, score.recall, score.iou)))
    console = _plain_console()
    console.print(table)
    headlines = Table("Figure", box=None)
    for heading in ("Value", "95% interval"):
        headlines.add_column(heading, justify="right")
    for headline in evaluation.headlines:
        headlines.add_row(headline.label, per_cent(headline.value), headline.interval)
    console.print("", headlines, "")


def print_preview(preview: "Preview") -> None:
    filled = preview.columns
    print_table(filled, [[row[name] for name in filled] for row in preview.rows[:_PREVIEWED]])
    finish(f"{preview.summary} Nothing was stored.", preview.problems, preview.notes)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*header, box=None)
    for row in rows:
        table.add_row(*row)
    _plain_console().print(table)


def finish(result: object, problems: Sequence[Problem] = (), notes: Sequence[str] = ()) -> None:
    for line in (*notes, *(f"Skipped {problem}" for problem in problems)):
        typer.echo(line, err=True)
    typer.echo(str(result))
    if problems:
        raise typer.Exit(1)


def _plain_console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)
