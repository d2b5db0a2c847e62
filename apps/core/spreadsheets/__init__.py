"""The one way in from a CSV or xlsx file, and the one way out to one."""

from apps.core.spreadsheets.cells import CodeField
from apps.core.spreadsheets.reading import Column, Row, read_table, refuse_rows
from apps.core.spreadsheets.writing import blank_sheet, csv_bytes, download, xlsx_bytes

__all__ = [
    "CodeField",
    "Column",
    "Row",
    "blank_sheet",
    "csv_bytes",
    "download",
    "read_table",
    "refuse_rows",
    "xlsx_bytes",
]
