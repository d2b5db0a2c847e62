from datetime import datetime

from django.db.models import QuerySet

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.overdue import commands
from apps.core.background.jobs import job
from apps.core.freezes import Freeze, frozen_ids


@job("settlement.execute_pickup_buyback", commands.execute_pickup_buyback)
def with_an_approved_buyback(now: datetime) -> QuerySet:
    return (
        Pickup.objects.filter(status=Pickup.Status.EXCEPTION, pk__in=commands.approved().values("pickup_id"))
        .exclude(batch__in=frozen_ids(Batch, Freeze.Flag.POSTING))
        .exclude(pk__in=frozen_ids(Pickup, Freeze.Flag.POSTING))
    )
