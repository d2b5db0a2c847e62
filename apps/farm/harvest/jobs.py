from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.catalog.models import Sku
from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.harvest import commands, queries, shortfalls
from apps.farm.harvest.models import OutputAllocation, OutputBatch, Shortfall
from apps.farm.harvest.shelf import harvests_in
from apps.farm.harvest.surplus import take_off_sale
from apps.farm.land.models import LandOrder
from apps.farm.rights.models import Right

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


def _find_shortfalls(name: str, model: type[Right], kind: Shortfall.Kind, label: StrOrPromise) -> None:
    report = partial(commands.report_shortfalls, business_type=model.business_type, kind=kind)
    due = partial(shortfalls.unreported, model, kind)
    job(name, report, label=label, every=EACH_MINUTE, in_sets=True)(due)


_find_shortfalls("harvest.land_shortfall", LandOrder, Shortfall.Kind.SHORT, _("Find shortfalls of land orders"))
_find_shortfalls("harvest.land_delay", LandOrder, Shortfall.Kind.LATE, _("Find delays of land orders"))
_find_shortfalls("harvest.adoption_shortfall", AdoptionOrder, Shortfall.Kind.SHORT, _("Find shortfalls of adoptions"))
_find_shortfalls("harvest.adoption_delay", AdoptionOrder, Shortfall.Kind.LATE, _("Find delays of adoptions"))

job("harvest.settle_shortfalls", commands.settle_shortfalls, every=EACH_MINUTE, in_sets=True)(shortfalls.overcome)
