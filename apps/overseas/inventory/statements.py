"""What a customer had, received and shipped in a period, from the movements alone."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import F, Q, Sum
from django.utils.translation import pgettext_lazy

from apps.overseas.inventory.models import Customer, Flow

LABELS = (
    pgettext_lazy("stock statement", "Opening"),
    pgettext_lazy("stock statement", "In"),
    pgettext_lazy("stock statement", "Out"),
    pgettext_lazy("stock statement", "Adjustments"),
    pgettext_lazy("stock statement", "Closing"),
    pgettext_lazy("stock statement", "Of which damaged"),
    pgettext_lazy("stock statement", "Of which missing"),
)
# Cartons that are scanned but not posted are not stock yet.
CHANGE = F("available_change") + F("hold_change") + F("allocated_change") + F("picked_change")
IN, OUT = Q(flow_type__in=[Flow.Type.OPENING, Flow.Type.POST]), Q(flow_type=Flow.Type.DISPATCH)


class SkuLine(NamedTuple):
    code: str
    name: str
    # In the order of LABELS.
    figures: list[int]


def statement(customer: Customer, start: datetime, end: datetime) -> list[SkuLine]:
    during = Q(occurred_at__gte=start)
    sums = {
        "opening": Sum(CHANGE, filter=~during, default=0),
        "came": Sum(CHANGE, filter=during & IN, default=0),
        "went": -Sum(CHANGE, filter=during & OUT, default=0),
        "adjusted": Sum(CHANGE, filter=during & ~IN & ~OUT, default=0),
        "closing": Sum(CHANGE),
        "damaged": Sum("damaged_change"),
        "missing": Sum("missing_change"),
    }
    sku = ("position__sku__code", "position__sku__name")
    flows = Flow.objects.filter(position__customer=customer, occurred_at__lt=end)
    rows = flows.values(*sku).annotate(**sums).order_by(*sku).values_list(*sku, *sums)
    return [SkuLine(code, name, list(map(int, figures))) for code, name, *figures in rows if any(figures)]
