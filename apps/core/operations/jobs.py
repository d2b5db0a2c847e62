from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.background.jobs import job
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.operations import files, lanes, running, verification
from apps.core.operations.models import Operation

HOURLY = timedelta(hours=1)

job(
    "core.run_operations",
    running.carry_out,
    label=_("Run background operations"),
    every=timedelta(seconds=3),
    lanes=lanes.LANES,
)(running.due_operations)


def verify_tonight(ctx: Context, defaults: BusinessDefaults) -> None:
    verification.start_verification(ctx)


job(
    "core.verify_nightly",
    verify_tonight,
    label=_("Check the books every night"),
    every=timedelta(minutes=10),
    beat_only=True,
)(verification.unverified_tonight)


@job("core.discard_operation_files", files.discard_files, label=_("Discard old exports and imports"), every=HOURLY)
def with_old_files(now: datetime) -> QuerySet:
    return Operation.objects.filter(files_expire_at__lte=now).exclude(status__in=Operation.UNFINISHED)
