"""From a file to grids of raw cells, within the limits."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import IO, Any

import openpyxl
from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from apps.core.errors import BusinessError

MAX_MEGABYTES = 20
MAX_UNPACKED_MEGABYTES = 200
MAX_ROWS = 100_000
MAX_COLUMNS = 200
# The header may stand under a title, notes and blank rows.
HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
# Stands for a line that is not valid CSV. With the wrong separator, that is no fault of the file.
BAD_QUOTES = ("",)
Grid = Iterator[Sequence[Any]]


def unreadable(message: str) -> BusinessError:
    return BusinessError("FILE_UNREADABLE", message, status=400)


def too_many_rows(limit: int) -> BusinessError:
    message = _("The file has more than %(limit)s rows, blank ones included. Split it.") % {"limit": f"{limit:,}"}
    return BusinessError("FILE_TOO_LARGE", message, status=413)


def _require_size(size: int, megabytes: int) -> None:
    if size > megabytes * 1024 * 1024:
        message = _("The file holds more than %(limit)s MB. Split it.") % {"limit": megabytes}
        raise BusinessError("FILE_TOO_LARGE", message, status=413)


def content(file: IO[bytes]) -> bytes:
    _require_size(file.seek(0, io.SEEK_END), MAX_MEGABYTES)
    file.seek(0)
    return file.read()


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def text_grids(data: bytes) -> list[Grid]:
    """The text as each separator would split it."""
    # Any text counts as plausible, and UTF-8 goes first: most of it would pass for GBK too.
    readings = from_bytes(data, cp_isolation=["utf_8", "gb18030", "utf_16"], threshold=inf)
    decoded = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    if decoded is None:
        raise unreadable(_("This is neither an xlsx workbook nor CSV in UTF-8 or GBK. Save it as one of these."))
    text = str(decoded)
    return [_text_rows(text, separator) for separator in SEPARATORS]


def _text_rows(text: str, separator: str) -> Grid:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error:
        yield BAD_QUOTES


def sheet_grids(data: bytes) -> list[Grid]:
    """The visible sheets."""
    try:
        _require_size(
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), MAX_UNPACKED_MEGABYTES
        )
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except BusinessError:
        raise
    except Exception:  # A damaged workbook raises whatever its zip or XML parser does.
        raise _damaged() from None
    return [_sheet_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _damaged() -> BusinessError:
    return unreadable(_("This workbook is damaged, or is not an xlsx file. Save it again as xlsx or CSV."))


def _sheet_rows(sheet: Any) -> Grid:
    if (sheet.max_row or 0) > MAX_ROWS + HEADER_WITHIN:
        raise too_many_rows(MAX_ROWS)
    sheet.reset_dimensions()  # Some programs declare too few.
    try:
        for cells in sheet.iter_rows():
            yield list(_shown(cells[:MAX_COLUMNS]))
    except Exception:
        raise _damaged() from None


def _shown(cells: Iterable[Any]) -> Iterator[Any]:
    for cell in cells:
        padded = type(cell.value) is int and set(cell.number_format) == {"0"}
        yield str(cell.value).zfill(len(cell.number_format)) if padded and len(cell.number_format) > 1 else cell.value
