"""Every import from a spreadsheet: first a preview, then on confirmation the same work for good."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import product
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from apps.core import errors
from apps.core.background import leases
from apps.core.commands import Context, command, transact
from apps.core.errors import BusinessError
from apps.core.operations import column_choices, files, progress
from apps.core.operations.models import Operation
from apps.core.operations.running import Worker, enqueue
from apps.core.operations.sheets import SHEETS, Loaded, Sheet, Upload, permitted_sheet
from apps.core.spreadsheets import Reading, read_file, refuse_rows
from apps.core.spreadsheets.files import extension, likely_rows
from apps.core.spreadsheets.problems import InvalidRowsError

PREVIEWED = 50
LEASE_PER_ROW = timedelta(milliseconds=100)
LONGEST_LEASE = timedelta(minutes=30)


@command("SYS_IMPORT_PREVIEW", label=_("Import preview"), perm="core.view_operation", in_admin=False)
def start_import(ctx: Context, *, model: str, content: bytes, options: str = "") -> Operation:
    """`options` fills in the sheet's form, as a query string."""
    permitted_sheet(ctx.user, model).options(ctx.user, options)
    return _new_preview(ctx, model.lower(), content, options)


def _new_preview(ctx: Context, label: str, content: bytes, options: str) -> Operation:
    # The choices are copied, so that the import reads the file as its preview did.
    arguments = {"options": options, "chosen": column_choices.remembered(ctx.user, label)}
    preview = enqueue(ctx, Operation.Type.IMPORT_PREVIEW, label, rows=likely_rows(content), arguments=arguments)
    preview.source_file_id = files.keep(ctx, f"{preview}.{extension(content)}", content)
    preview.store(ctx)
    return preview


def _require_own(ctx: Context, preview: Operation) -> None:
    permitted_sheet(ctx.user, preview.target_type)
    if preview.requested_by_id != ctx.user.pk:
        raise errors.forbidden()


def _has_titles(row: Operation) -> bool:
    is_open = row.operation_type == Operation.Type.IMPORT_PREVIEW and row.is_finished and not row.target_id
    return is_open and bool(row.source_file_id and row.arguments.get("layout"))


@command(
    "SYS_IMPORT_MATCH_COLUMNS",
    label=_("Match the columns"),
    perm="core.view_operation",
    form=column_choices.MeaningsForm,
    hint=_("Say what each column of your file holds. The file is previewed again, and later files are read likewise."),
    when=_has_titles,
    hidden_from=lambda user, preview: preview.requested_by_id != user.pk,
)
def match_columns(ctx: Context, preview: Operation, *, meanings: Mapping[str, str]) -> Operation:
    _require_own(ctx, preview)
    column_choices.remember(ctx.user, preview.target_type, meanings)
    with files.open_file(preview.source_file_id) as file:
        again = _new_preview(ctx, preview.target_type, file.read(), preview.arguments["options"])
    preview.target_id = again.pk
    preview.store(ctx)
    return again


@command(
    "SYS_IMPORT",
    label=_("Import these rows"),
    perm="core.view_operation",
    hint=_("The rows are checked again. If any is wrong by now, nothing is imported."),
    when=lambda row: row.awaits_confirmation(Operation.Type.IMPORT_PREVIEW),
    hidden_from=lambda user, preview: preview.arguments.get("new_rows") == 0,
    usual=True,
)
def confirm_import(ctx: Context, preview: Operation) -> Operation:
    _require_own(ctx, preview)
    same = {"source_file_id": preview.source_file_id, "arguments": preview.arguments}
    confirmed = enqueue(ctx, Operation.Type.IMPORT, preview.target_type, rows=preview.progress_total, **same)
    preview.target_id, preview.files_expire_at = confirmed.pk, confirmed.files_expire_at
    preview.store(ctx)
    return confirmed


def is_past_undoing(operation: Operation) -> bool:
    is_import = operation.operation_type == Operation.Type.IMPORT
    return is_import and bool(operation.started_at) and SHEETS[operation.target_type].in_steps


def run_import(worker: Worker) -> None:
    operation = worker.operation
    sheet = permitted_sheet(worker.user, operation.target_type)
    options = sheet.options(worker.user, operation.arguments["options"])
    is_preview = operation.operation_type == Operation.Type.IMPORT_PREVIEW
    publish = partial(progress.publish, operation)
    worker.step(_("Reading the file"))
    with files.open_file(operation.source_file_id) as file:
        reading = read_file(
            file,
            sheet.columns_of(worker.user),
            unique=sheet.unique,
            chosen=operation.arguments.get("chosen"),
            max_rows=sheet.max_rows,
            progress=publish,
        )
    worker.write(arguments={**operation.arguments, "layout": reading.layout, "unused": reading.unused})
    reading.require_table()
    rows = reading.rows
    # Nothing that is written inside the import's transaction can renew the lease, so it covers all rows.
    lease = leases.ends(min(leases.LENGTH + LEASE_PER_ROW * len(rows), LONGEST_LEASE))
    step = _("Checking the rows") if is_preview else _("Importing the rows")
    worker.step(step, progress_total=len(rows), lease_until=lease)
    # Under the operation's own key, a step that a dead worker had finished is replayed.
    upload = Upload(
        worker.context(request_id=str(operation) if sheet.in_steps else ""), rows, options, is_preview, publish
    )

    if reading.problems:
        _refuse(sheet, upload, reading, _more_problems(sheet, replace(upload, is_preview=True, broken=reading.broken)))
    try:
        _load(sheet, upload, partial(_finish, worker, sheet, upload))
    except InvalidRowsError as refusal:
        _refuse(sheet, upload, reading, refusal)


def _load(sheet: Sheet, upload: Upload, finish: Callable[[Loaded], None]) -> None:
    def at_once(ctx: Context) -> Loaded:
        loaded = sheet.load(replace(upload, ctx=ctx))
        if upload.is_preview:
            transaction.set_rollback(True)
        else:
            # In the same transaction: a cancelled import writes nothing, and a finished one never runs again.
            finish(loaded)
        return loaded

    loaded = sheet.load(upload) if sheet.in_steps else transact(upload.ctx, at_once)
    if upload.is_preview or sheet.in_steps:
        finish(loaded)


def _more_problems(sheet: Sheet, upload: Upload) -> InvalidRowsError | None:
    """Those of the rows that could be read, so that one round of corrections is enough."""
    try:
        _load(sheet, upload, lambda loaded: None)
    except BusinessError as refusal:
        return refusal if isinstance(refusal, InvalidRowsError) else None
    return None


def _refuse(sheet: Sheet, upload: Upload, reading: Reading, refusal: InvalidRowsError | None) -> None:
    problems = [*reading.problems, *(refusal.problems if refusal else ())]
    named = {number for number, _cause in problems}
    for row, lookup in product((row for row in (*reading.broken, *reading.rows) if row.number in named), sheet.lookups):
        try:
            lookup(upload.ctx, row)
        except KeyError:  # The cell that names the record is itself bad.
            continue
        except BusinessError as error:
            problems.append((row.number, error.message))
    refuse_rows(problems, reading.more_problems + (refusal.more if refusal else 0))


def _finish(worker: Worker, sheet: Sheet, upload: Upload, loaded: Loaded) -> None:
    taken = len(upload.rows) - len(loaded.refused)
    table = [[_shown(cell) for cell in row] for row in loaded.table or _table(worker, sheet, upload, loaded)]
    arguments = {**worker.operation.arguments, "new_rows": len(loaded.new)}
    worker.count(taken, len(loaded.refused), findings=table, arguments=arguments)
    summary = (
        _("Nothing is imported yet. New rows: %(new)s. Already there: %(known)s.")
        if upload.is_preview
        else _("Rows imported: %(new)s. Already there: %(known)s.")
    )
    counts = {"new": len(loaded.new), "known": taken - loaded.skipped - len(loaded.new)}
    refused = (_("Row %(row)s: %(message)s") % {"row": row, "message": cause} for row, cause in loaded.refused)
    worker.finish(f"{loaded.summary or summary % counts} {loaded.note}".strip(), error_message="\n".join(refused))


def _table(worker: Worker, sheet: Sheet, upload: Upload, loaded: Loaded) -> list[list[Any]]:
    """The first rows and the last, as they were understood."""
    rows, columns = upload.rows, sheet.columns()
    table: list[list[Any]] = [[_("Row"), *sheet.titles(worker.operation.language), _("Result")]]
    for row in (*rows[:-1][: PREVIEWED - 1], rows[-1]):
        values = [column.field.prepare_value(row[name]) for name, column in columns.items()]
        table.append(
            [row.number, *values, _("New") if row.number in loaded.new else pgettext("imported row", "Already there")]
        )
    if len(rows) > PREVIEWED:
        table.insert(-1, ["…"] * len(table[0]))
    return table


def _shown(value: Any) -> str:
    return "" if value is None else str(value)
