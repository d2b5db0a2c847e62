from datetime import datetime

from django.db.models import QuerySet

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.models import Buyback
from apps.cloud.settlement.overdue import commands
from apps.core.background.jobs import job
from apps.core.freezes import Freeze, frozen_ids


@job("settlement.execute_pickup_buyback", commands.execute_pickup_buyback)
def with_an_approved_buyback(now: datetime) -> QuerySet:
    approved = commands.approved().exclude(pk__in=frozen_ids(Buyback, Freeze.Flag.POSTING))
    pickups = Pickup.objects.filter(status=Pickup.Status.EXCEPTION, pk__in=approved.values("pickup_id"))
    for path, model in (("pk", Pickup), ("cloud_order_item", Purchase), ("batch", Batch)):
        pickups = pickups.exclude(**{f"{path}__in": frozen_ids(model, Freeze.Flag.POSTING)})
    return pickups
