"""Tables as people save them, CSV or Excel, read as text; and CSV that is safe to open."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from python_calamine import CalamineError, CalamineWorkbook

from foodseg import names
from foodseg.errors import FoodsegError

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
MAX_TABLE_BYTES = 50 * 10**6
_DELIMITERS = ";\t|,"
_HEADER_SEARCH_ROWS = 30
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")

Cells = list[list[str]]


@dataclass(frozen=True)
class Row:
    """One row's text by lower-case column name. A missing cell is empty text."""

    file: str
    line: int
    cells: dict[str, str]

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


def read_table(data: bytes, file: str, column: str) -> list[Row]:
    """Read the rows below the header, which is the row that names `column`."""
    if len(data) > MAX_TABLE_BYTES:
        raise FoodsegError(f"{file} is larger than {MAX_TABLE_BYTES // 10**6} MB.")
    is_workbook = file.lower().endswith(WORKBOOK_SUFFIXES)
    readings = _sheets(data, file) if is_workbook else _splittings(data, file)
    headers = [
        (cells, index)
        for cells in readings
        for index, row in enumerate(cells[:_HEADER_SEARCH_ROWS])
        if column in map(_column_name, row)
    ]
    if not headers:
        raise FoodsegError(f"{file} has no column called “{column}”.")
    # The right delimiter gives the widest header; of equals, the first sheet or row wins.
    cells, index = max(headers, key=lambda found: sum(map(bool, found[0][found[1]])))
    return _rows_below(cells, index, file)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 CSV in which no text can run as a spreadsheet formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_defused(cell) for cell in row] for row in (header, *rows))
    text = buffer.getvalue()
    # Excel needs the byte order mark for accents; plain scripts are happier without.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_START) else cell


def _rows_below(cells: Cells, header_index: int, file: str) -> list[Row]:
    header = [_column_name(cell) for cell in cells[header_index]]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise FoodsegError(f"{file} has two columns called “{repeated[0]}”.")
    rows = []
    for line, values in enumerate(cells[header_index + 1 :], start=header_index + 2):
        texts = [_cell_text(value) for value in values]
        row = Row(file, line, dict(zip(header, texts, strict=False)))
        if any(texts[len(header) :]):
            raise row.error("It has more cells than the header; put text with commas in quotes.")
        is_repeated_header = [_column_name(text) for text in texts] == header
        if any(texts) and not is_repeated_header:
            rows.append(row)
    return rows


def _cell_text(cell: str) -> str:
    text = cell.strip()
    return text[1:] if text[:1] == "'" and text[1:].startswith(_FORMULA_START) else text


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", names.key(cell))


def _splittings(data: bytes, file: str) -> list[Cells]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FoodsegError(
            f"{file} is not UTF-8 text; save it as “CSV UTF-8” or as an Excel workbook."
        ) from None
    splittings = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            splittings.append(list(reader))
        except csv.Error as error:
            raise FoodsegError(f"{file}, row {reader.line_num}: {error}.") from None
    return splittings


def _sheets(data: bytes, file: str) -> list[Cells]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [workbook.get_sheet_by_name(name) for name in workbook.sheet_names]
        return [
            [[_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            for sheet in sheets
        ]
    except CalamineError:
        raise FoodsegError(f"{file} is not a readable workbook.") from None


def _as_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
