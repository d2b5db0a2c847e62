"""`verify` as an operation: every night, and whenever someone asks."""

from datetime import datetime, time

from django.conf import settings
from django.db.models import Exists, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.defaults import BusinessDefaults
from apps.core.invariants import INVARIANTS, verify
from apps.core.invariants.alarm import raise_alarm
from apps.core.operations.models import Operation
from apps.core.operations.running import Worker, enqueue
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import require_whole_domain

NIGHTLY_AT = time(3, 30)
SHOWN = 100
KEPT = 100_000


@command(
    "SYS_VERIFY",
    label=_("Check the books now"),
    perm="core.verify_books",
    hint=_("Recomputes every balance and stock figure from the journals. It changes nothing."),
)
def start_verification(ctx: Context) -> Operation:
    require_whole_domain(ctx.actor, Domain.SYSTEM)
    return enqueue(ctx, Operation.Type.VERIFY)


def unverified_tonight(now: datetime) -> QuerySet[BusinessDefaults]:
    local = timezone.localtime(now, timezone.get_default_timezone())
    night = datetime.combine(local.date(), NIGHTLY_AT, local.tzinfo)
    nightly = Operation.objects.filter(operation_type=Operation.Type.VERIFY, requested_by_id=None)
    done = Operation.objects.filter(pk=Subquery(nightly.order_by("-pk").values("pk")[:1]), created_at__gte=night)
    return (
        BusinessDefaults.objects.filter(~Exists(done))
        if settings.VERIFY_NIGHTLY and now >= night
        else BusinessDefaults.objects.none()
    )


def run_verification(worker: Worker) -> None:
    worker.count(0, progress_total=len(INVARIANTS))
    worker.long_step(_("Recomputing from the journals"))
    findings = verify()
    failed = sum(map(bool, findings.values()))
    header = [str(_("Check")), str(_("Finding"))]
    rows = [[name, problem] for name, problems in findings.items() for problem in problems][:KEPT]
    worker.count(len(findings) - failed, failed, findings=[header, *rows[:SHOWN]] if rows else [])
    if failed:
        raise_alarm(findings)
        worker.keep_table(Operation.Type.VERIFY.label, header, rows)
        worker.finish(_("%(failed)s of %(all)s checks failed.") % {"failed": failed, "all": len(findings)}, "failed")
    else:
        worker.finish(_("All %(all)s checks passed.") % {"all": len(findings)})
