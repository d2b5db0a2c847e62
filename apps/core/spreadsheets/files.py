"""From a file to grids of raw cells, within the limits."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from django.utils.translation import gettext as _

from apps.core.confined import TooHeavyError, confined
from apps.core.errors import BusinessError
from apps.core.spreadsheets.workbooks import (
    MAX_ROW_LENGTH,
    MAX_ROWS,
    MAX_UNPACKED_MEGABYTES,
    XLS,
    XLSX,
    SheetRow,
    unpacked_size,
    visible_rows,
)

MAX_MEGABYTES = 20
DECODER_MEGABYTES = 130
# So few bytes, unpacked, cannot take much memory, and are not worth a process.
SMALL_WORKBOOK = 128 * 1024
BYTES_OF_A_ROW = 300
SEPARATORS = ",;\t|"
# Stands for a line that is not valid CSV. With the wrong separator, that is no fault of the file.
BAD_QUOTES = ("",)
Grid = Iterator[Sequence[Any]]


@dataclass(frozen=True, slots=True)
class Merged:
    """A cell under the first row of a merged one."""

    value: Any

    def __str__(self) -> str:
        return str(self.value)


def unreadable(message: str) -> BusinessError:
    return BusinessError("FILE_UNREADABLE", message, status=400)


def too_many_rows(limit: int) -> BusinessError:
    message = _("The file has more than %(limit)s rows, blank ones included. Split it.") % {"limit": f"{limit:,}"}
    return BusinessError("FILE_TOO_LARGE", message, status=413)


def too_large(megabytes: int) -> BusinessError:
    message = _("The file holds more than %(limit)s MB. Split it.") % {"limit": megabytes}
    return BusinessError("FILE_TOO_LARGE", message, status=413)


def content(file: IO[bytes]) -> bytes:
    if file.seek(0, io.SEEK_END) > MAX_MEGABYTES * 1024 * 1024:
        raise too_large(MAX_MEGABYTES)
    file.seek(0)
    return file.read()


def is_workbook(data: bytes) -> bool:
    return data.startswith((XLSX, XLS))


def extension(data: bytes) -> str:
    return "xlsx" if data.startswith(XLSX) else "xls" if data.startswith(XLS) else "csv"


def likely_rows(data: bytes) -> int:
    """A guess that parses nothing. A workbook is judged by the room that its cells take."""
    if extension(data) == "csv":
        return max(data.count(b"\n"), data.count(b"\r"))
    if extension(data) == "xlsx" and len(data) <= SMALL_WORKBOOK:
        with suppress(Exception):  # Reading it will say what is wrong with it.
            return unpacked_size(data) // BYTES_OF_A_ROW
    return len(data) // BYTES_OF_A_ROW


def text_grids(data: bytes) -> dict[str, Grid]:
    """The text as each separator would split it."""
    # UTF-8 goes first: most of it would pass for GBK too.
    candidates = ["utf-16"] if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else ["utf-8", "gb18030"]
    encoding = next((name for name in candidates if _is_written_in(name, data)), None)
    if encoding is None:
        raise unreadable(_("This is neither an Excel workbook nor CSV in UTF-8 or GBK. Save it as one of these."))
    return {separator: _text_rows(_text(data, encoding), separator) for separator in SEPARATORS}


def _text(data: bytes, encoding: str) -> IO[str]:
    """Decoded as it is read. The whole would take up to four times the file's size."""
    mark = b"" if encoding == "utf-16" else "\ufeff".encode(encoding)
    stream = io.BytesIO(data)
    stream.seek(len(mark) if data.startswith(mark) else 0)
    return io.TextIOWrapper(stream, encoding, newline="")


def _is_written_in(encoding: str, data: bytes) -> bool:
    text = _text(data, encoding)
    try:
        while text.read(MAX_ROW_LENGTH):
            pass
    except UnicodeError:
        return False
    return True


def _text_rows(text: IO[str], separator: str) -> Grid:
    length = 0

    def lines() -> Iterator[str]:
        """With quotes, a row can go on over many lines."""
        nonlocal length
        while line := text.readline(MAX_ROW_LENGTH + 1):
            if (length := length + len(line)) > MAX_ROW_LENGTH:
                if length > len(line):
                    raise csv.Error  # An unclosed quote, or one that belongs to another separator.
                raise _row_too_long()
            yield line

    try:
        for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
            length = 0
            yield row
    except csv.Error:
        yield BAD_QUOTES


def _row_too_long() -> BusinessError:
    message = _("A row may have at most %(limit)s characters. Check the file's line ends.")
    return BusinessError("FILE_TOO_LARGE", message % {"limit": f"{MAX_ROW_LENGTH:,}"}, status=413)


def sheet_grids(data: bytes) -> Iterator[Grid]:
    """The visible sheets. Each must be read before the next is asked for."""
    for _sheet, rows in groupby(_workbook_rows(data), itemgetter(0)):
        yield map(_with_merged, rows)


def _with_merged(row: SheetRow) -> list[Any]:
    _sheet, cells, from_above = row
    for position, value in from_above.items():
        cells += [None] * (position + 1 - len(cells))
        cells[position] = Merged(value)
    return cells


def _workbook_rows(data: bytes) -> Iterator[SheetRow]:
    try:
        for item in visible_rows(data) if _is_small(data) else confined(visible_rows, data, DECODER_MEGABYTES):
            if isinstance(item, str):
                raise _fault(item)
            yield item
    except TooHeavyError:
        raise _fault("heavy") from None


def _is_small(data: bytes) -> bool:
    try:
        return data.startswith(XLSX) and len(data) <= SMALL_WORKBOOK and unpacked_size(data) <= SMALL_WORKBOOK
    except Exception:
        raise _fault("damaged") from None


def _fault(name: str) -> BusinessError:
    match name:
        case "unpacked":
            return too_large(MAX_UNPACKED_MEGABYTES)
        case "rows":
            return too_many_rows(MAX_ROWS)
        case "long":
            return _row_too_long()
        case "heavy":
            message = _("This workbook holds too much to be read. Save the sheet to import as CSV.")
            return BusinessError("FILE_TOO_LARGE", message, status=413)
    return unreadable(_("This workbook is damaged or has a password. Save it again as xlsx or CSV."))
