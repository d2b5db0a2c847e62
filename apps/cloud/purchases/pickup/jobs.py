from datetime import datetime

from django.db.models import QuerySet

from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup import commands
from apps.core.background.jobs import job


@job("purchases.pickup_overdue", commands.mark_overdue)
def past_their_deadline(now: datetime) -> QuerySet:
    return Pickup.objects.filter(status__in=Pickup.miss.sources, expires_at__lte=now)
