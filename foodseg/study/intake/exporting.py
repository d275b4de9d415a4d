"""Items and Totals with ASA24's columns, with their sources, gaps and dictionary."""

import io
from dataclasses import dataclass
from datetime import time
from pathlib import Path

import pandas as pd
import xlsxwriter

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats import asa24
from foodseg.formats.output_folders import OutputFolder
from foodseg.formats.tables import frame_csv, frame_rows
from foodseg.progress import Progress, silent
from foodseg.study.access.rights import (
    allow_export,
)
from foodseg.study.intake import tables
from foodseg.study.intake.days import Day, Intake, read_intake

INTAKE_FORMATS = "items", "totals"
FILE_KINDS = "csv", "xlsx"
_MOST_ROWS = 1_048_575  # of a worksheet


@dataclass(frozen=True)
class IntakeReport:
    rows: int
    left_out: dict[str, int]  # meals, by reason
    sentence: str

    def __str__(self) -> str:
        return self.sentence


def export_intake(
    study: str, out: str | Path, format: str, unreviewed: bool = False, progress: Progress = silent
) -> IntakeReport:
    """Write `out` if it names a CSV or xlsx file, or else every file in that folder."""
    if format not in INTAKE_FORMATS:
        raise FoodsegError(f"There is no format “{format}”; choose from items, totals.")
    intake = _exportable(study, unreviewed, progress)
    path = Path(out).expanduser()
    if (kind := path.suffix.lower()[1:]) in FILE_KINDS:
        files, path = {path.name: _file(study, intake, format, kind)}, path.parent
    else:
        sheets = _sheets(study, intake, format)
        files = {
            f"{format}{f'-{name}' * (name != format)}.csv": frame_csv(t)
            for name, t in sheets.items()
        }
        files[f"{format}.xlsx"] = _workbook(sheets)
    folder = OutputFolder(path, files)
    for name, data in files.items():
        folder.write(name, data)
    lacking = int(intake.totals["KCAL"].isna().sum())
    unknown = f" Energy is unknown, and left empty, for {names.counted(lacking, 'day')}." * bool(
        lacking
    )
    return IntakeReport(
        len(intake.rows if format == "items" else intake.days),
        dict(intake.left_out),
        f"Wrote {intake.basis()}{unknown}",
    )


def intake_file(study: str, format: str, kind: str, unreviewed: bool = False) -> bytes:
    return _file(study, _exportable(study, unreviewed, silent), format, kind)


def _exportable(study: str, unreviewed: bool, progress: Progress) -> Intake:
    intake = read_intake(study, unreviewed, progress)
    if not intake.days:
        advice = "review some, or add --unreviewed" if not unreviewed else "analyse it first"
        raise FoodsegError(f"“{study}” has no meals to export; {advice}. {intake.basis()}")
    return intake


def _file(study: str, intake: Intake, format: str, kind: str) -> bytes:
    sheets = _sheets(study, intake, format)
    return _workbook(sheets) if kind == "xlsx" else frame_csv(sheets[format])


def _sheets(study: str, intake: Intake, format: str) -> dict[str, pd.DataFrame]:
    allow_export(study, f"intake {format}")
    if format == "items":
        sheets, columns = {"items": _items(intake), "sources": _sources(intake)}, asa24.ITEMS
    else:
        sheets, columns = {"totals": _totals(intake), "days": _days(intake)}, asa24.TOTALS
    used = [tables.label_of(table) for table in tables.releases(study)[1].values()]
    about = {
        "(tables)": ", ".join(used) or "Built-in energy and macronutrients, from USDA's FNDDS",
        "(meals)": intake.basis(),
    }
    dictionary = pd.DataFrame((about | columns).items(), columns=["Column", "Meaning"])
    return sheets | {"dictionary": dictionary}


def _workbook(sheets: dict[str, pd.DataFrame]) -> bytes:
    if max(map(len, sheets.values())) > _MOST_ROWS:
        raise FoodsegError("There are too many rows for Excel; export to a file that ends in .csv.")
    buffer, as_text = io.BytesIO(), {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(buffer, as_text | {"in_memory": True}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name.capitalize())
            sheet.freeze_panes(1, 0)
            for number, row in enumerate([list(table.columns), *frame_rows(table)]):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def _recall_id(day: Day) -> str:
    return (
        f"{day.participant}-{day.date or f'meal{day.meals[0].id}'}"
        if day.participant
        else f"meal{day.meals[0].id}"
    )


def _recalls(intake: Intake) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "RecallRecId": _recall_id(day),
            "UserName": day.participant,
            "UserID": day.participant,
            "RecallNo": day.number,
            "RecallAttempt": 0,
            "RecallStatus": 5 if day.left_out else 2,
            "IntakeStartDateTime": asa24.moment(day.date, time.min),
            "IntakeEndDateTime": asa24.moment(day.date, time.max),
            "ReportingDate": day.date and f"{day.date:%m/%d/%Y}",
        }
        for day in intake.days
    )


def _numbered(intake: Intake) -> pd.DataFrame:
    """Each item's recall, and its place in it."""
    days = pd.Series([number for number, _, _ in intake.rows], dtype=int)
    table = _recalls(intake).iloc[days].reset_index(drop=True)
    return table.assign(FoodNum=days.groupby(days).cumcount() + 1)


def _items(intake: Intake) -> pd.DataFrame:
    details = pd.DataFrame(
        {
            "Occ_No": intake.days[number].meals.index(meal) + 1,
            "Occ_Time": asa24.moment(meal.day, meal.clock),
            "Occ_Name": asa24.occasion(meal.name),
            "FoodCode": facts.entry and facts.entry.code,
            "FoodAmt": serving.eaten and round(serving.eaten, 4),
            "Food_Description": (facts.entry or facts).name,
        }
        for number, meal, serving in intake.rows
        for facts in [intake.book[serving.food]]
    )
    table = pd.concat([_numbered(intake), details, intake.items.round(9)], axis=1)
    table = table.assign(
        CodeNum=table["FoodNum"], FoodType=1, ModCode=0, FoodComp=1 + table["KCAL"].isna()
    )
    return table.reindex(columns=list(asa24.ITEMS)).astype({"Occ_Name": "Int64"})


def _sources(intake: Intake) -> pd.DataFrame:
    details = pd.DataFrame(
        {
            "Food": facts.name,
            "Table": facts.source,
            "Match": "confirmed" if facts.confirmed else "built in" if facts.entry else "none",
            "ServedGrams": serving.served,
            "ServedLow": serving.low,
            "ServedHigh": serving.high,
            "ServedSource": serving.source,
            "ShareEaten": serving.share_eaten,
            "ShareSource": serving.share_source,
            "Reviewed": "yes" if meal.reviewed else "no",
            "MealRemarks": " ".join(meal.remarks),
        }
        for _, meal, serving in intake.rows
        for facts in [intake.book[serving.food]]
    )
    return pd.concat([_numbered(intake)[["RecallRecId", "FoodNum"]], details], axis=1)


def _totals(intake: Intake) -> pd.DataFrame:
    foods = [[each.food for meal in day.meals for each in meal.servings] for day in intake.days]
    table = pd.concat([_recalls(intake), intake.totals.round(9)], axis=1).assign(
        NumFoods=list(map(len, foods)),
        NumCodes=[sum(bool(intake.book[food].entry) for food in each) for each in foods],
        DataComp=1 + intake.whole_totals["KCAL"].isna(),
    )
    return table.reindex(columns=list(asa24.TOTALS))


def _days(intake: Intake) -> pd.DataFrame:
    table = _recalls(intake)[["RecallRecId"]].assign(
        KnownKcal=intake.known["KCAL"].round(1),
        Lacks=["; ".join(each) for each in intake.gaps],
        Flags=["; ".join(each) for each in intake.flags],
    )
    return pd.concat([table, intake.hei], axis=1)
