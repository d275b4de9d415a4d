"""Excel keeps a code such as 007 or P007 as the number 7, with a format that calamine drops."""

import io
import re
import zipfile
from collections.abc import Iterator

_STYLES = "xl/styles.xml"
_PADDED = re.compile(r'(?P<prefix>("[^"]*"|\\.)*)(?P<digits>00+)')


def padded_codes(
    data: bytes, sheet: str, rows: int, columns: int
) -> Iterator[tuple[int, int, str]]:
    """The row and column, from 0, of each such cell in an xlsx sheet, and what it shows."""
    if not _may_have_any(data):
        return
    import openpyxl  # ten times as slow, so only where it is needed

    workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for row in workbook[sheet].iter_rows(max_row=rows, max_col=columns):
        for cell in row:
            if type(cell.value) is int and (shape := _PADDED.fullmatch(cell.number_format)):
                prefix = re.sub(r'["\\]', "", shape["prefix"])
                digits = str(cell.value).zfill(len(shape["digits"]))
                yield cell.row - 1, cell.column - 1, prefix + digits


def _may_have_any(data: bytes) -> bool:
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return False
    styles = zipfile.Path(io.BytesIO(data), _STYLES)
    return styles.exists() and bool(re.search(rb'formatCode="[^".,#]*00"', styles.read_bytes()))
