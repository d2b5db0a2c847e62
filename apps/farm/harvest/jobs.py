from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import QuerySet

from apps.catalog.models import Sku
from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.farm.harvest import commands, queries, shortfalls
from apps.farm.harvest.models import OutputAllocation, OutputBatch, Shortfall
from apps.farm.harvest.shelf import harvests_in
from apps.farm.harvest.surplus import take_off_sale
from apps.farm.rights.kinds import right_models

EACH_MINUTE = timedelta(minutes=1)


@job("harvest.expire", commands.expire_output)
def expired_output(now: datetime) -> QuerySet:
    return OutputBatch.objects.filter(is_expired=False, expire_at__lte=now)


@consumer("stock.put_back", "harvest.expired_came_back")
def withdraw_expired(ctx: Context, sku: Sku, payload: dict[str, Any]) -> bool:
    """Units that were out with an order when their batch expired must not be sold again."""
    expired = OutputAllocation.objects.filter(sku=sku, output_batch__is_expired=True)
    if not expired.exists():
        return False
    ids = list(expired.filter(output_batch__output_no__in=harvests_in(sku.pk)).values_list("output_batch", flat=True))
    for batch in ctx.lock(OutputBatch.objects.filter(pk__in=ids)):
        units = sum(take_off_sale(ctx, allocation) for allocation in batch.allocations.filter(sku=sku).order_by("pk"))
        ctx.emit("output.expired_came_back", batch, units=units, occasion=batch.version)
    return bool(ids)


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
