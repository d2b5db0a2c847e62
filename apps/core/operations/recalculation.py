"""Sets a summary back to what its journal says, after a preview. Journals are never touched."""

from typing import Any

from django import forms
from django.apps import apps
from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command, transact
from apps.core.commands.forms import CommandForm, ReasonForm
from apps.core.history.audit import write_audit
from apps.core.invariants.registry import SUMMARIES, Mismatch, snapshot
from apps.core.operations.models import Operation
from apps.core.operations.running import Worker, enqueue
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import require_whole_domain

RECALCULATE = "core.recalculate_summaries"
MAX_ROWS = 1000


def _choices() -> list[tuple[str, Any]]:
    return [(label, apps.get_model(label)._meta.verbose_name_plural) for label in SUMMARIES]


class SummaryForm(CommandForm):
    model = forms.ChoiceField(label=_("Summaries of"), choices=_choices)


@command(
    "SYS_RECALCULATE_PREVIEW",
    label=_("Recalculate summaries"),
    perm=RECALCULATE,
    form=SummaryForm,
    hint=_("Shows which balances or counters differ from their journals. Nothing changes until you confirm."),
)
def preview_recalculation(ctx: Context, *, model: str) -> Operation:
    require_whole_domain(ctx.actor, Domain.SYSTEM)
    if model not in SUMMARIES:
        raise errors.not_found()
    return enqueue(ctx, Operation.Type.RECALCULATE_PREVIEW, model)


@command(
    "SYS_RECALCULATE",
    label=_("Set these to their journals' values"),
    perm=RECALCULATE,
    form=ReasonForm,
    hint=_("Find the cause first. A row that has changed since the preview is left alone."),
    when=lambda row: row.awaits_confirmation(Operation.Type.RECALCULATE_PREVIEW) and bool(row.arguments),
    danger=True,
)
def confirm_recalculation(ctx: Context, preview: Operation, *, reason: str) -> Operation:
    require_whole_domain(ctx.actor, Domain.SYSTEM)
    arguments = {**preview.arguments, "reason": reason}
    confirmed = enqueue(
        ctx, Operation.Type.RECALCULATE, preview.target_type, rows=preview.progress_total, arguments=arguments
    )
    preview.target_id = confirmed.pk
    preview.store(ctx)
    return confirmed


def run_preview(worker: Worker) -> None:
    label = worker.operation.target_type
    worker.long_step(_("Recomputing from the journals"))
    with snapshot():
        found = [(row, problem) for row, problem in SUMMARIES[label]()]
    wrong = [
        (row, problem) for row, problem in found if row._meta.label_lower == label and isinstance(problem, Mismatch)
    ]
    rows: dict[int, Any] = {}
    table = [[str(text) for text in (_("Record"), _("Column"), _("Stored"), _("By the journal"))]]
    for row, problem in wrong[:MAX_ROWS]:
        seen = rows.setdefault(row.pk, {"pk": row.pk, "version": row.version, "values": {}})  # type: ignore[attr-defined]
        seen["values"][problem.column] = problem.expected
        column: Any = row._meta.get_field(problem.column)
        table.append([str(row), str(column.verbose_name), str(getattr(row, column.name)), str(problem.expected)])
    worker.count(len(rows), progress_total=len(rows), findings=table if rows else [])
    summary = _("Rows that differ from their journals: %(count)s. Other findings, which this cannot mend: %(other)s.")
    arguments = {"rows": list(rows.values())} if rows else {}
    worker.finish(summary % {"count": len(rows), "other": len(found) - len(wrong)}, arguments=arguments)


def run_recalculation(worker: Worker) -> None:
    if not confirm_recalculation.permits(worker.user):
        raise errors.forbidden()
    model, arguments = apps.get_model(worker.operation.target_type), worker.operation.arguments

    def work(ctx: Context) -> None:
        seen = {entry["pk"]: entry for entry in arguments["rows"]}
        # Whatever writes a journal row also raises the version of its summary.
        same = [row for row in ctx.lock(model.objects.filter(pk__in=seen)) if row.version == seen[row.pk]["version"]]
        for row in same:
            values = {name: model._meta.get_field(name).to_python(v) for name, v in seen[row.pk]["values"].items()}
            write_audit(ctx, row, {name: getattr(row, name) for name in values}, values)
            vars(row).update(values)
            row.store(ctx)
        worker.count(len(same), len(seen) - len(same), progress_total=len(seen))
        counts = {"done": len(same), "moved": len(seen) - len(same)}
        worker.finish(_("Recalculated: %(done)s. Changed since the preview, and left alone: %(moved)s.") % counts)

    transact(worker.context(operation=confirm_recalculation.code, reason=arguments["reason"]), work)
