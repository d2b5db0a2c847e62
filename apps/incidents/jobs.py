from datetime import datetime, timedelta

from django.db.models import OuterRef, QuerySet, Subquery

from apps.cloud.purchases.models.pickups import Pickup
from apps.core.background.jobs import job
from apps.incidents.commands import automatic, escalate_incident
from apps.incidents.commands.handling import LONGEST_DEADLINE
from apps.incidents.models import Incident

EACH_MINUTE = timedelta(minutes=1)


@job("incidents.escalate", escalate_incident, every=EACH_MINUTE)
def running_late(now: datetime) -> QuerySet:
    """The first warning comes when a quarter of the time is left, so no later deadline can need one."""
    near = Incident.objects.filter(status__in=Incident.WITH_STAFF, sla_due_at__lte=now + LONGEST_DEADLINE / 4)
    return near.filter(escalate_at__lte=now)


@job("incidents.end_overtaken", automatic.end_overtaken, every=EACH_MINUTE)
def pickups_no_longer_overdue(now: datetime) -> QuerySet:
    still = Pickup.objects.filter(
        pk=OuterRef("target_id"), exception_event_id=OuterRef("pk"), status__in=automatic.UNCOLLECTED
    )
    # Not NOT EXISTS, for which MySQL reads every pickup.
    incidents = automatic.unplanned().alias(uncollected=Subquery(still.values("pk")))
    return incidents.filter(uncollected__isnull=True, source_key__startswith="pickup:")
