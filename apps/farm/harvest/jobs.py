from datetime import datetime, timedelta
from functools import partial

from django.db.models import QuerySet

from apps.core.background.jobs import job
from apps.farm.harvest import commands, queries, shortfalls
from apps.farm.harvest.models import OutputBatch, Shortfall
from apps.farm.rights.kinds import right_models

EACH_MINUTE = timedelta(minutes=1)


@job("harvest.expire", commands.expire_output)
def expired_output(now: datetime) -> QuerySet:
    return OutputBatch.objects.filter(is_expired=False, expire_at__lte=now)


job("harvest.cancel_stranded", commands.cancel_stranded)(queries.stranded_allocations)

for business_type, model in right_models().items():
    for kind in Shortfall.Kind:
        job(
            f"harvest.{business_type}_{kind}",
            partial(commands.report_shortfalls, business_type=business_type, kind=kind),
            label=commands.report_shortfalls.label,
            every=EACH_MINUTE,
            in_sets=True,
        )(partial(shortfalls.unreported, model, kind))

job("harvest.settle_shortfalls", commands.settle_shortfalls, every=EACH_MINUTE, in_sets=True)(shortfalls.overcome)
