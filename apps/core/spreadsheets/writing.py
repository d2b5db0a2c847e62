import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any

from django.http import FileResponse
from django.utils import timezone
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

COLUMN_WIDTH = 22
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NOT_IN_TITLE = re.compile(r"[\\/*?:\[\]']")
Rows = Iterable[Sequence[Any]]


def _value(value: Any) -> Any:
    if isinstance(value, datetime):
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}"
    return value if value is None or isinstance(value, int | Decimal | date) else str(value)


def _sheet_title(title: object) -> str | None:
    """Excel takes 31 characters, and not every one."""
    return NOT_IN_TITLE.sub(" ", NOT_XML.sub("", str(title)))[:31].strip() or None


def xlsx_bytes(header: Sequence[Any], rows: Rows, empty_format: str = "General", title: object = "") -> bytes:
    """For people. Numbers and dates keep their type; everything else stays text, `007` and `=1+1` included."""
    return workbook_bytes([(title, header, rows)], empty_format)


def workbook_bytes(sheets: Iterable[tuple[object, Sequence[Any], Rows]], empty_format: str = "General") -> bytes:
    """Each sheet is its title, header and rows."""
    book = Workbook(write_only=True)
    for title, header, rows in sheets:
        _add_sheet(book, title, header, rows, empty_format)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _add_sheet(book: Workbook, title: object, header: Sequence[Any], rows: Rows, empty_format: str) -> None:
    sheet = book.create_sheet(_sheet_title(title))
    sheet.freeze_panes = "A2"
    for position in range(len(header)):
        column = sheet.column_dimensions[get_column_letter(position + 1)]
        column.width, column.number_format = COLUMN_WIDTH, empty_format

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, NOT_XML.sub("", value))
        text.data_type, text.number_format = "s", "@"
        return text

    for row in chain([header], rows):
        sheet.append([cell(_value(value)) for value in row])


def csv_bytes(header: Sequence[Any], rows: Rows) -> bytes:
    """For programs: CSV cannot stop Excel from reading `007` as 7. Text that looks like a formula gets a `'` first."""
    output = io.StringIO()
    writer = csv.writer(output)
    for row in chain([header], rows):
        writer.writerow(
            f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
            for value in map(_value, row)
        )
    return output.getvalue().encode("utf-8-sig")


def download(filename: str, header: Sequence[Any], rows: Rows) -> FileResponse:
    """The rows as an attachment: CSV if `filename` ends in `.csv`, else xlsx."""
    title, _dot, extension = filename.rpartition(".")
    content = csv_bytes(header, rows) if extension == "csv" else xlsx_bytes(header, rows, title=title)
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=filename.replace("/", "-"))


def blank_sheet(filename: str, header: Sequence[Any]) -> FileResponse:
    """A template to fill in. Its columns are text, so that Excel keeps a code as it is typed."""
    content = xlsx_bytes(header, [], "@", filename.removesuffix(".xlsx"))
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=filename)
