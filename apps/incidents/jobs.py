from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from apps.cloud.purchases.models.pickups import Pickup
from apps.core.background.jobs import job
from apps.incidents.commands import automatic, escalate_incident
from apps.incidents.models import Incident

EACH_MINUTE = timedelta(minutes=1)


@job("incidents.escalate", escalate_incident, every=EACH_MINUTE)
def running_late(now: datetime) -> QuerySet:
    return Incident.objects.filter(status__in=Incident.WITH_STAFF, escalate_at__lte=now)


@job("incidents.end_overtaken", automatic.end_overtaken, every=EACH_MINUTE)
def pickups_no_longer_overdue(now: datetime) -> QuerySet:
    still = Pickup.objects.filter(
        pk=OuterRef("target_id"), exception_event_id=OuterRef("pk"), status__in=automatic.UNCOLLECTED
    )
    return automatic.unplanned().filter(~Exists(still), source_key__startswith="pickup:")
