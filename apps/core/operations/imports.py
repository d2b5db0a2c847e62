"""Records from a spreadsheet: all rows or none. A preview is the same import, rolled back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core import errors
from apps.core.background.jobs import LEASE
from apps.core.commands import Context, command, transact
from apps.core.errors import BusinessError
from apps.core.operations import files
from apps.core.operations.models import Operation
from apps.core.operations.running import WORK, Worker, enqueue
from apps.core.spreadsheets import Column, Row, read_table, refuse_rows
from apps.core.spreadsheets.files import is_workbook

MAX_ROWS = 10_000
PREVIEWED = 50
LEASE_PER_ROW = timedelta(milliseconds=100)


@dataclass(frozen=True)
class Sheet:
    """How a model is imported. Each column's first title is the Chinese one, and its second the English."""

    perm: str
    hint: StrOrPromise
    columns: Callable[[], Mapping[str, Column]]
    # Runs the commands for one group of rows, and says whether it added anything. The same file again adds nothing.
    add: Callable[[Context, Sequence[Row]], bool]
    unique: tuple[str, ...]
    # Rows that agree in these columns make one record. Without any, each row does.
    group_by: tuple[str, ...] = ()

    def titles(self, language: str) -> list[str]:
        return [column.titles[language == "en"] for column in self.columns().values()]


# By model label, in lower case.
SHEETS: dict[str, Sheet] = {}


def importable(model: type[models.Model], sheet: Sheet) -> None:
    SHEETS[model._meta.label_lower] = sheet


def permitted_sheet(user: Any, label: str) -> Sheet:
    if label.lower() not in SHEETS:
        raise errors.not_found()
    if not (user.is_staff and user.has_perm(SHEETS[label.lower()].perm)):
        raise errors.forbidden()
    return SHEETS[label.lower()]


@command("SYS_IMPORT_PREVIEW", label=_("Import preview"), perm="core.view_operation", in_admin=False)
def start_import(ctx: Context, *, model: str, content: bytes) -> Operation:
    permitted_sheet(ctx.user, model)
    preview = enqueue(ctx, Operation.Type.IMPORT_PREVIEW, model.lower())
    preview.source_file_id = files.keep(ctx, f"{preview}.{'xlsx' if is_workbook(content) else 'csv'}", content)
    preview.store(ctx)
    return preview


@command(
    "SYS_IMPORT",
    label=_("Import these rows"),
    perm="core.view_operation",
    hint=_("The rows are checked again. Either all are imported, or none."),
    when=lambda row: row.awaits_confirmation(Operation.Type.IMPORT_PREVIEW),
)
def confirm_import(ctx: Context, preview: Operation) -> Operation:
    permitted_sheet(ctx.user, preview.target_type)
    if preview.requested_by_id != ctx.user.pk:
        raise errors.forbidden()
    confirmed = enqueue(ctx, Operation.Type.IMPORT, preview.target_type, source_file_id=preview.source_file_id)
    preview.target_id, preview.files_expire_at = confirmed.pk, confirmed.files_expire_at
    preview.store(ctx)
    return confirmed


def _add_all(ctx: Context, sheet: Sheet, rows: list[Row]) -> dict[int, bool]:
    """Row number -> whether it added anything."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in sheet.group_by) or row.number, []).append(row)
    added: dict[int, bool] = {}
    problems: list[Any] = []
    for group in groups.values():
        try:
            is_new = transact(ctx, lambda ctx, group=group: sheet.add(ctx, group))  # type: ignore[misc]
        except BusinessError as error:
            blamed = (
                error.details if error.code == "INVALID_ROWS" else [{"row": group[0].number, "message": error.message}]
            )
            problems += [(detail["row"], detail["message"]) for detail in blamed]
        except ValidationError as error:
            problems.append((group[0].number, " ".join(error.messages)))
        else:
            added.update(dict.fromkeys((row.number for row in group), is_new))
    refuse_rows(problems)
    return added


def run_import(worker: Worker) -> None:
    operation = worker.operation
    sheet = permitted_sheet(worker.user, operation.target_type)
    worker.step(_("Reading the file"))
    with files.open_file(operation.source_file_id) as file:
        rows = read_table(file, sheet.columns(), unique=sheet.unique, max_rows=MAX_ROWS)
    # Nothing that is written inside the import's transaction can renew the lease, so it covers all rows.
    lease = timezone.now() + LEASE + LEASE_PER_ROW * len(rows)
    worker.step(_("Checking the rows"), progress_total=len(rows), lease_until=lease)
    is_preview = operation.operation_type == Operation.Type.IMPORT_PREVIEW

    def finish(added: dict[int, bool], summary: StrOrPromise) -> None:
        header = [str(_("Row")), *sheet.titles(operation.language), str(_("Result"))]
        shown = [
            [row.number, *map(_shown, row.values.values()), str(_("New") if added[row.number] else _("Already there"))]
            for row in rows[:PREVIEWED]
        ]
        worker.count(len(rows), findings=[header, *shown])
        worker.finish(summary % {"new": sum(added.values()), "known": len(rows) - sum(added.values())})

    def work(ctx: Context) -> dict[int, bool]:
        added = _add_all(ctx, sheet, rows)
        if is_preview:
            transaction.set_rollback(True)
        else:
            # In the same transaction: a cancelled import writes nothing, and a finished one never runs again.
            finish(added, _("Rows imported: %(new)s. Already there: %(known)s."))
        return added

    added = transact(worker.context(), work)
    if is_preview:
        finish(added, _("Nothing is imported yet. New rows: %(new)s. Already there: %(known)s."))


def _shown(value: Any) -> str:
    return "" if value is None else str(value)


WORK[Operation.Type.IMPORT_PREVIEW] = WORK[Operation.Type.IMPORT] = run_import
