from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from apps.cloud.activities import dispositions, sources
from apps.cloud.activities.models import Activity, ActivitySku
from apps.cloud.supply.queries import free_qty


def publish_blockers(activity: Activity, offers: Sequence[ActivitySku], now: datetime) -> Iterator[str]:
    if not offers:
        yield _("The activity has no SKUs.")
    if activity.end_at <= now:
        yield _("The activity's end has already passed.")
    needed = Counter[int]()
    for offer in offers:
        needed[offer.supply_id] += offer.activity_qty
        status, sku = sources.find_source(offer)
        if status not in sources.USABLE:
            yield f"{offer}: {ActivitySku.Sync(status).label}"
        yield from dispositions.problems(offer, sku or offer.source_value)
    for supply in {offer.supply_id: offer.supply for offer in offers}.values():
        if needed[supply.pk] > (held := free_qty(supply)):
            message = _("%(supply)s has %(held)s free of activities and acquisitions, but %(needed)s are on offer.")
            yield message % {"supply": supply, "held": held, "needed": needed[supply.pk]}


def visible_activities(now: datetime) -> QuerySet[Activity]:
    shown = Q(preview_at__isnull=True) | Q(preview_at__lte=now) | Q(start_at__lte=now)
    return Activity.objects.filter(shown, publish_at__isnull=False)
