"""Tables as people save them, CSV or Excel, read as text; and CSV that is safe to open."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.padded_codes import padded_codes
from foodseg.formats.sources import check_expansion

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
MAX_TABLE_BYTES = 50 * 10**6
_MOST_CELLS = 5_000_000
_DELIMITERS = ";\t|,"
_HEADER_SEARCH_ROWS = 30
_SAMPLED_ROWS = 2000
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")

_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?P<mark>[.,\s])\d{3}((?P=mark)\d{3})*(?P<decimals>(?!(?P=mark))[.,]\d+)?"
)
_UNKNOWN = "", "-", "–", "na", "n/a", "nan", "?"

Cells = list[list[str]]


class _Header(NamedTuple):
    row: int
    width: int


@dataclass(frozen=True)
class Row:
    """One row's text by lower-case column name. A missing cell is empty text."""

    file: str
    line: int
    cells: dict[str, str]
    decimal_mark: str = ""  # the only one that its table plainly uses, if there is one

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, reason: str) -> FoodsegError:
        return FoodsegError(f"{self.file}, row {self.line}: {reason}")

    def name(self, column: str) -> str:
        """A cell that will be stored as a name, or empty text."""
        try:
            return self[column] and names.checked(self[column], column)
        except FoodsegError as error:
            raise self.error(str(error)) from None

    def number(self, column: str) -> float | None:
        """An amount, with a decimal point or comma. None if the cell says that it is unknown."""
        text = self[column]
        if text.casefold() in _UNKNOWN:
            return None
        digits = text
        if grouped := _GROUPED.fullmatch(text):
            mark = grouped["mark"]
            if mark.isspace() or grouped["decimals"] or text.count(mark) > 1:
                digits = text.replace(mark, "")
            elif not self.decimal_mark:
                raise self.error(
                    f"In “{text}”, the “{mark}” may mark decimals or thousands; "
                    f"write {text.replace(mark, '')} or {text}0."
                )
            elif mark != self.decimal_mark:
                digits = text.replace(mark, "")
        if not re.fullmatch(r"([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9][0-9]?)?", digits):
            raise self.error(
                f"“{names.shortened(text)}”, under {column}, is not a number of 0 or more."
            )
        return float(digits.replace(",", "."))

    def numbers(self, keys: dict[str, str]) -> dict[str, float]:
        """The known amounts in some columns, each under its key."""
        return {key: n for column, key in keys.items() if (n := self.number(column)) is not None}


def read_table(data: bytes, file: str, column: str) -> list[Row]:
    """Read the rows below the header, which is the row that names `column`."""
    return read_titled_table(data, file, (column,))[1]


def read_titled_table(data: bytes, file: str, columns: Sequence[str]) -> tuple[str, list[Row]]:
    """The text above the header, which names one of `columns`, and the rows below it."""
    if len(data) > MAX_TABLE_BYTES:
        raise FoodsegError(f"{file} is larger than {MAX_TABLE_BYTES // 10**6} MB.")
    if file.lower().endswith(WORKBOOK_SUFFIXES):
        cells = max(_sheets(data, file), key=lambda sheet: _header(sheet, columns).width)
    else:
        cells = _split(data, file, columns)
    header = _header(cells, columns)
    if not header.width:
        raise FoodsegError(f"{file} has no column called “{columns[0]}”.")
    title = " ".join(cell for row in cells[: header.row] for cell in row)
    return title, _rows_below(cells, header.row, file)


def decoded(data: bytes, file: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FoodsegError(
            f"{file} is not UTF-8 text; save it as “CSV UTF-8” or as an Excel workbook."
        ) from None


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 CSV in which no text can run as a spreadsheet formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_defused(cell) for cell in row] for row in (header, *rows))
    text = buffer.getvalue()
    # Excel needs the byte order mark for accents; plain scripts are happier without.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def frame_rows(table: Any) -> list[list[object]]:
    """Of a pandas table, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def frame_csv(table: Any) -> bytes:
    return csv_bytes(list(table.columns), frame_rows(table))


def _defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_START) else cell


def _rows_below(cells: Cells, header_index: int, file: str) -> list[Row]:
    header = [column_name(cell) for cell in cells[header_index]]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise FoodsegError(f"{file} has two columns called “{repeated[0]}”.")
    rows, mark = [], _decimal_mark(cells)
    for line, values in enumerate(cells[header_index + 1 :], start=header_index + 2):
        texts = [_cell_text(value) for value in values]
        row = Row(file, line, dict(zip(header, texts, strict=False)), mark)
        if any(texts[len(header) :]):
            raise row.error("It has more cells than the header; put text with commas in quotes.")
        is_repeated_header = len(texts) == len(header) and all(
            map(str.__eq__, map(column_name, texts), header)
        )
        if any(texts) and not is_repeated_header:
            rows.append(row)
    return rows


def _decimal_mark(cells: Cells) -> str:
    """Three digits after a mark prove nothing, unless there is only a zero before it."""
    text = "\n".join(cell for row in cells[:_SAMPLED_ROWS] for cell in row)
    marks = re.findall(r"^(?:\d+([.,])(?:\d{1,2}|\d{4,})|0([.,])\d{3})$", text, re.MULTILINE)
    used = set(map("".join, marks))
    return used.pop() if len(used) == 1 else ""


def _cell_text(cell: str) -> str:
    text = cell.strip()
    return text[1:] if text[:1] == "'" and text[1:].startswith(_FORMULA_START) else text


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", names.key(cell))


def _header(cells: Iterable[list[str]], columns: Sequence[str]) -> _Header:
    """The widest of the first rows that name one of `columns`; of width 0 if none does."""
    found = [
        _Header(index, sum(map(bool, row)))
        for index, row in enumerate(islice(cells, _HEADER_SEARCH_ROWS))
        if not set(columns).isdisjoint(map(column_name, row))
    ]
    return max(found, key=lambda header: header.width, default=_Header(0, 0))


def _split(data: bytes, file: str, columns: Sequence[str]) -> Cells:
    """Split CSV at the delimiter that gives the widest header."""
    text = decoded(data, file)

    def rows(delimiter: str, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    cells: Cells = []
    try:
        delimiter = max(_DELIMITERS, key=lambda each: _header(rows(each, False), columns).width)
        cells.extend(rows(delimiter, strict=True))
    except csv.Error:
        raise FoodsegError(
            f"{file}, row {len(cells) + 1}: A quotation mark is stray or never closed."
        ) from None
    return cells


def _sheets(data: bytes, file: str) -> list[Cells]:
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            check_expansion(zipfile.ZipFile(io.BytesIO(data)).infolist())
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = not file.lower().endswith(".ods")  # which calamine cannot report
        return [
            _sheet_cells(workbook.get_sheet_by_name(name, load_merged_cells=merges), data)
            for name in workbook.sheet_names
        ]
    except FoodsegError as error:
        raise FoodsegError(f"{file}: {error}") from None
    except (CalamineError, zipfile.BadZipFile, KeyError, TypeError, ValueError):
        raise FoodsegError(f"{file} is not a readable workbook.") from None


def _sheet_cells(sheet: CalamineSheet, workbook: bytes) -> Cells:
    """A cell that is merged downwards, such as a participant's code, counts in each row."""
    rows, columns = (last + 1 for last in sheet.end or (0, 0))
    if rows * columns > _MOST_CELLS:
        raise FoodsegError(f"It has more than {_MOST_CELLS:,} cells; look for a stray one far out.")
    cells = [[_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for line, column, code in (
        padded_codes(workbook, sheet.name, rows, columns) if sheet.end else ()
    ):
        cells[line][column] = code
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in cells[top + 1 : bottom + 1]:
            row[column : column + 1] = cells[top][column : column + 1]
    return cells


def _as_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
