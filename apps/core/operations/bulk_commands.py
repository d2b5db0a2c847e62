"""One command on many rows. Each row is a request of its own, so a refusal stops only that row."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.admin import merchants
from apps.core.approvals.filing import AwaitingApproval, pack, unpack
from apps.core.commands import COMMANDS, Command, Context, command
from apps.core.errors import BusinessError
from apps.core.operations.models import Operation
from apps.core.operations.patience import patiently
from apps.core.operations.running import Worker, enqueue
from apps.core.operations.sheets import valid_inputs
from apps.core.scopes.filter import scoped

MAX_ROWS = 500


def offered_in_bulk(chosen: Command[..., Any], user: Any) -> bool:
    if not (chosen.in_bulk and chosen.permits(user)):
        return False
    if user.is_merchant_staff:
        page: Any = merchants.site.is_registered(chosen.model) and merchants.site.get_model_admin(chosen.model)
        return bool(page and page.offers(chosen))
    return bool(user.is_staff)


def bulk_command(user: Any, code: str) -> Command[..., Any]:
    if code not in COMMANDS or not COMMANDS[code].in_bulk:
        raise errors.not_found()
    if not offered_in_bulk(COMMANDS[code], user):
        raise errors.forbidden()
    return COMMANDS[code]


@command("SYS_BULK_COMMAND", label=_("Bulk action"), perm="core.view_operation", in_admin=False)
def start_bulk_command(
    ctx: Context, *, code: str, versions: Mapping[int, int | None], remarks: Mapping[str, str]
) -> Operation:
    """`versions` has the rows' ids, with the version that the person saw."""
    chosen = bulk_command(ctx.user, code)
    if not 0 < len(versions) <= MAX_ROWS:
        raise errors.invalid(_("Choose between 1 and %(limit)s rows.") % {"limit": MAX_ROWS})
    arguments = {
        "code": code,
        "rows": list(versions.items()),
        "inputs": {name: pack(value) for name, value in valid_inputs(chosen.form(remarks, actor=ctx.user)).items()},
    }
    label, count = chosen.model._meta.label_lower, len(versions)
    return enqueue(ctx, Operation.Type.BULK_COMMAND, label, rows=count, arguments=arguments, progress_total=count)


def run_bulk_command(worker: Worker) -> None:
    operation = worker.operation
    chosen = bulk_command(worker.user, operation.arguments["code"])
    results = operation.findings or [[str(chosen.model._meta.verbose_name), str(_("Result"))]]
    inputs = {name: unpack(value) for name, value in operation.arguments["inputs"].items()}
    worker.step(str(chosen.label))
    for pk, version in operation.arguments["rows"][operation.progress_done :]:
        # After a crash the row in hand is sent again under the same key, and is replayed.
        ctx = worker.context(request_id=f"{operation}:{pk}", expected_version=version)
        row = scoped(worker.user, chosen.model.objects.filter(pk=pk)).first()
        try:
            patiently(partial(chosen.run, ctx, row or chosen.model(pk=pk), inputs))
            refusal, outcome = "", str(_("Succeeded"))
        except AwaitingApproval as waiting:
            refusal, outcome = "", waiting.message
        except BusinessError as error:
            refusal = outcome = error.message
        results = [*results, [str(row or f"#{pk}"), outcome]]
        worker.count(operation.success_count + (not refusal), operation.failure_count + bool(refusal), findings=results)
    worker.keep_table(chosen.label, results[0], results[1:])
    counts = {"action": chosen.label, "done": operation.success_count, "refused": operation.failure_count}
    worker.finish(_("%(action)s: %(done)s done, %(refused)s refused.") % counts)
