from datetime import datetime

from django.db.models import QuerySet

from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.overdue import commands
from apps.core.background.jobs import job
from apps.core.freezes import Freeze, without_frozen


@job("settlement.execute_pickup_buyback", commands.execute_pickup_buyback)
def with_an_approved_buyback(now: datetime) -> QuerySet:
    approved = without_frozen(commands.approved(), Freeze.Flag.POSTING)
    pickups = Pickup.objects.filter(status=Pickup.Status.EXCEPTION, pk__in=approved.values("pickup_id"))
    return without_frozen(pickups, Freeze.Flag.POSTING, "cloud_order_item", "batch")
