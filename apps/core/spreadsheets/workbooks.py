"""Reads an xlsx workbook. It runs `confined`, so it imports nothing of the project."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import openpyxl

MAX_UNPACKED_MEGABYTES = 200
MAX_SHEETS = 50
MAX_ROWS = 100_000
MAX_COLUMNS = 200
MAX_ROW_LENGTH = 100_000
# The header may stand under a title, notes and blank rows.
HEADER_WITHIN = 30


def unpacked_size(data: bytes) -> int:
    return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())


def visible_rows(data: bytes) -> Iterator[tuple[int, list[Any]] | str]:
    """Each row with the number of its sheet. The name of a fault ends them."""
    try:
        if unpacked_size(data) > MAX_UNPACKED_MEGABYTES * 1024 * 1024:
            yield "unpacked"
            return
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if len(sheets) > MAX_SHEETS:
            yield "heavy"
            return
        for number, sheet in enumerate(sheets):
            if (sheet.max_row or 0) > MAX_ROWS + HEADER_WITHIN:
                yield "rows"
                return
            sheet.reset_dimensions()  # Some programs declare too few.
            for cells in islice(sheet.iter_rows(), MAX_ROWS + HEADER_WITHIN + 1):
                row = list(_shown(cells[:MAX_COLUMNS]))
                is_long = sum(len(cell) for cell in row if isinstance(cell, str)) > MAX_ROW_LENGTH
                yield "long" if is_long else (number, row)
    except MemoryError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its zip or XML parser does.
        yield "heavy" if "out of memory" in str(error) else "damaged"


def _shown(cells: Iterable[Any]) -> Iterator[Any]:
    for cell in cells:
        padded = type(cell.value) is int and set(cell.number_format) == {"0"}
        yield str(cell.value).zfill(len(cell.number_format)) if padded and len(cell.number_format) > 1 else cell.value
