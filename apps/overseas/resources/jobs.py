from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import SYSTEM, Context, command
from apps.overseas.resources import reservations
from apps.overseas.resources.models import OverseasWarehouse, ResourceLock
from apps.overseas.resources.models.locations import A0_CODE
from apps.overseas.resources.queries import overflow

LOCK_UNNEEDED = "overseas.lock_unneeded"


@consumer(LOCK_UNNEEDED, "overseas.release_lock")
def release_lock(ctx: Context, lock: ResourceLock, payload: dict[str, Any]) -> bool:
    return reservations.release(ctx, lock.pallet_id, payload["reservation_key"], scrap=payload["scrap"])


@command("OS_OVERFLOW_WARN", label=_("Watch A0"), perm=SYSTEM)
def announce_overflow(ctx: Context, warehouse: OverseasWarehouse) -> None:
    """Once for each change of the warning, not for each pallet."""
    state = overflow(warehouse, ctx.now)
    if state.warning and state.warning != warehouse.announced_warning:
        hours = (ctx.now - (state.oldest_entered_at or ctx.now)) // timedelta(hours=1)
        facts = {"level": state.warning, "pallet_count": state.pallet_count, "oldest_hours": hours}
        ctx.emit("overseas.overflow_warning", warehouse, **facts)
    warehouse.announced_warning = state.warning
    warehouse.store(ctx)


@job("overseas.watch_overflow", announce_overflow, every=timedelta(seconds=30))
def warnings_that_changed(now: datetime) -> QuerySet[OverseasWarehouse]:
    warehouses = OverseasWarehouse.objects.filter(locations__location_code=A0_CODE)
    return OverseasWarehouse.objects.filter(
        pk__in=[w.pk for w in warehouses if overflow(w, now).warning != w.announced_warning]
    )
