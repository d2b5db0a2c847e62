import sys
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO, Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from apps.core.errors import BusinessError, shortened
from apps.core.spreadsheets import cells, files
from apps.core.spreadsheets.workbooks import HEADER_WITHIN, MAX_COLUMNS, MAX_ROWS

PROBLEMS_SHOWN = 50
MAX_KEPT_BYTES = 64 * 1024 * 1024
TOTALS = ("合计", "总计", "小计", "total", "subtotal", "grandtotal")


class Column:
    """`field` cleans each cell, and a required one needs its column. Any of `titles` may head it.

    Case, width, spaces and punctuation in a title do not matter: `Location Code` is `location_code`.
    """

    def __init__(self, field: forms.Field, *titles: str) -> None:
        self.field = field
        self.titles = titles


@dataclass(frozen=True, slots=True)
class Row:
    """`number` is the one that a spreadsheet shows in its margin."""

    number: int
    values: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]


@dataclass
class _Table:
    header_number: int
    header: Sequence[Any]
    # Position -> column name.
    names: dict[int, str]
    body: Iterable[Sequence[Any]]
    # The required columns that the header lacks.
    missing: list[Column]
    # Each row's number, with its cells under `names` or what is wrong with it.
    lines: deque[tuple[int, tuple[Any, ...] | str]] = field(default_factory=deque)


@dataclass
class _Problems:
    first: list[tuple[int, str]] = field(default_factory=list)
    more: int = 0

    def add(self, number: int, cause: str) -> None:
        if len(self.first) < PROBLEMS_SHOWN:
            self.first.append((number, cause))
        else:
            self.more += 1


def read_table(
    file: IO[bytes],
    columns: Mapping[str, Column],
    *,
    unique: Sequence[str] = (),
    max_rows: int = MAX_ROWS,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Row]:
    """Every row of a CSV or xlsx file, cleaned, or a `BusinessError` that names the bad rows.

    Titles above the header, blank rows, totals and unknown columns are skipped. No two rows may agree in all of the
    `unique` columns. A file may have 20 MB and 100,000 rows, or `max_rows`.
    """
    table = _find_table(files.content(file), columns, max_rows)
    titles = {name: str(table.header[position]).strip() for position, name in table.names.items()}
    rows, problems, total = [], _Problems(), len(table.lines)
    first_seen: dict[tuple[Any, ...], int] = {}
    while table.lines:
        progress(total - len(table.lines), total)
        number, line = table.lines.popleft()  # So that raw and cleaned rows are not both held.
        if isinstance(line, str):
            problems.add(number, line)
            continue
        raw, values = dict(zip(titles, line, strict=True)), {}
        for name, column in columns.items():
            try:
                values[name] = cells.clean(column.field, cell := raw.get(name))
            except ValidationError as error:
                shown = "" if _is_blank([cell]) else f" “{Truncator(str(cell)).chars(40)}”"
                problems.add(number, f"{titles[name]}{shown}: {error.messages[0]}")
        if len(values) == len(columns):
            key = tuple(values[name] for name in unique)
            if unique and first_seen.setdefault(key, number) != number:
                repeat = {"value": " / ".join(map(str, key)), "row": first_seen[key]}
                problems.add(number, _("%(value)s is a duplicate of row %(row)s.") % repeat)
            rows.append(Row(number, values))
    refuse_rows(problems.first, problems.more)
    if not rows:
        raise files.unreadable(_("The file has a header but no rows."))
    return rows


def refuse_rows(problems: Iterable[tuple[int, Any]], more: int = 0) -> None:
    """If there are any (row number, cause), raise them as one refusal with a line for each. `more` were not kept."""
    if found := sorted((number, str(cause)) for number, cause in problems):
        details = [{"row": number, "message": shortened(cause)} for number, cause in found[:PROBLEMS_SHOWN]]
        lines = [_("Nothing was saved."), *(_("Row %(row)s: %(message)s") % detail for detail in details)]
        if hidden := len(found) + more - len(details):
            lines.append(_("There are %(count)s more problems.") % {"count": hidden})
        raise BusinessError("INVALID_ROWS", "\n".join(lines), status=400, details=details)


def _keep_lines(table: _Table, columns: Mapping[str, Column], max_rows: int) -> None:
    """Only the cells of known columns, and only while they fit."""
    required = [position for position, name in table.names.items() if columns[name].field.required]
    filled = size = 0
    for number, raw in enumerate(table.body, table.header_number + 1):
        if number - table.header_number > MAX_ROWS:
            raise files.too_many_rows(MAX_ROWS)
        if raw is files.BAD_QUOTES:
            table.lines.append((number, _("It is not valid CSV. Check its quotes.")))
        if _is_blank(raw):
            continue
        if (filled := filled + 1) > max_rows:
            message = _("The file has more than %(limit)s rows. Split it.") % {"limit": f"{max_rows:,}"}
            raise BusinessError("FILE_TOO_LARGE", message, status=413)
        if raw == table.header or _is_total(raw, required):
            continue
        if not _is_blank(raw[len(table.header) :]):
            table.lines.append((number, _("It has more cells than the header. Check its separators and quotes.")))
            continue
        line = tuple(raw[position] if position < len(raw) else None for position in table.names)
        table.lines.append((number, line))
        # A workbook stores a long text once, however many cells show it.
        if (size := size + sum(sys.getsizeof(cell) for cell in line if cell)) > MAX_KEPT_BYTES:
            raise BusinessError("FILE_TOO_LARGE", _("The file holds too much text. Split it."), status=413)


def _is_blank(raw: Sequence[Any]) -> bool:
    return all(cell is None or not str(cell).strip() for cell in raw)


def _is_total(raw: Sequence[Any], required: Iterable[int]) -> bool:
    """One that is called so, and could not be a record."""
    return _plain(raw[0]) in TOTALS and any(_is_blank(raw[position : position + 1]) for position in required)


def _plain(title: Any) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(title or "")[:100]).casefold()))


def _find_table(data: bytes, columns: Mapping[str, Column], max_rows: int) -> _Table:
    is_workbook = files.is_workbook(data)
    table, candidates = None, []
    for grid in files.sheet_grids(data) if is_workbook else files.text_grids(data):
        found = _under_header(grid, columns)
        if found and is_workbook and not found.missing:
            if table:
                raise files.unreadable(_("Several sheets have these columns. Keep only the one to import."))
            table = _read(found, columns, max_rows)
        elif found:
            candidates.append(found)
    if table:
        return table
    likeliest = max(candidates, key=lambda each: (not each.missing, len(each.names)), default=None)
    if likeliest is None:
        wanted = _titles(column for column in columns.values() if column.field.required)
        raise files.unreadable(_("No header row was found. It needs these columns: %(titles)s.") % {"titles": wanted})
    if likeliest.missing:
        message = _("Row %(row)s looks like the header, but lacks these columns: %(titles)s.")
        raise files.unreadable(message % {"row": likeliest.header_number, "titles": _titles(likeliest.missing)})
    return _read(likeliest, columns, max_rows)


def _titles(columns: Iterable[Column]) -> str:
    return "; ".join(" / ".join(column.titles[:2]) for column in columns)


def _read(table: _Table, columns: Mapping[str, Column], max_rows: int) -> _Table:
    names = list(table.names.values())
    if repeated := [str(table.header[position]) for position, name in table.names.items() if names.count(name) > 1]:
        raise files.unreadable(
            _("These columns mean the same: %(titles)s. Keep one.") % {"titles": ", ".join(repeated)}
        )
    _keep_lines(table, columns, max_rows)
    return table


def _under_header(grid: files.Grid, columns: Mapping[str, Column]) -> _Table | None:
    """The header is the first of the rows that name the most columns. One with all required ones goes first."""
    meanings = {_plain(title): name for name, column in columns.items() for title in column.titles}
    top = list(islice(grid, HEADER_WITHIN))
    found = []
    for number, raw in enumerate(top, 1):
        titles = map(_plain, raw[:MAX_COLUMNS])
        names = {position: meanings[title] for position, title in enumerate(titles) if title in meanings}
        if names:
            missing = [
                column for name, column in columns.items() if column.field.required and name not in names.values()
            ]
            found.append(_Table(number, raw, names, chain(top[number:], grid), missing))
    return max(found, key=lambda table: (not table.missing, len(set(table.names.values()))), default=None)
