"""What holders can still claim of an open batch, beyond their ledger rows. That much is set aside, and not earned."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Case, F, IntegerField, Q, QuerySet, Sum, When
from django.db.models.functions import Cast, Greatest

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.cloud.resale.models import Allocation, RefundAllocation
from apps.cloud.settlement import rules
from apps.cloud.settlement.models import LedgerRow
from apps.core.types.money import ZERO
from apps.payments.models import BEIJING
from apps.reports.earnings.entries import Entry, cloud_owner, label
from apps.reports.earnings.items import Item
from apps.reports.earnings.of_batches import ledger_events
from apps.reports.earnings.reading import read
from apps.reports.periods import Period

BATCHES = Batch.objects.defer("rule_snapshot", "platform_cost_snapshot")
CONSIGN = Purchase.Disposition.CONSIGN
BUYBACK = Q(counts_as=rules.BUYBACK)
# MySQL refuses to negate an unsigned column.
LESS_REFUNDED = -Cast("refund_qty", IntegerField())


class Claim(NamedTuple):
    for_resold: Decimal = ZERO
    for_buyback: Decimal = ZERO

    @property
    def total(self) -> Decimal:
        return self.for_resold + self.for_buyback


@dataclass
class Standing:
    """A batch at some moment. A resale counts from its payment, so that its money is never earned twice."""

    consigned: int = 0
    sold: int = 0
    revenue: Decimal = ZERO
    # In holders' ledger rows, posted or not.
    recorded: Decimal = ZERO
    recorded_buyback: Decimal = ZERO

    def add(self, **changes: Any) -> None:
        for name, change in changes.items():
            # SQLite works decimals out as floats.
            setattr(self, name, getattr(self, name) + (round(change, 2) if change else 0))

    def dues(self, batch: Batch) -> dict[str, Decimal]:
        return rules.pools(batch.terms, self.consigned, self.sold, self.revenue)

    def claim(self, batch: Batch, before: datetime | None = None) -> Claim:
        """If the final node ran now. What was overpaid is withheld from it."""

        def has_come(moment: datetime | None) -> bool:
            return moment is not None and (before is None or moment < before)

        if has_come(batch.closed_at):
            return Claim()
        final = {"sold": batch.net_effective_sold_qty, "revenue": batch.confirmed_sales_amount}
        dues = (replace(self, **final) if has_come(batch.ownership_cutover_at) else self).dues(batch)
        total = max(ZERO, sum(dues.values()) - self.recorded)
        buyback = min(total, max(ZERO, dues[rules.BUYBACK] - self.recorded_buyback))
        return Claim(total - buyback, buyback)


def _changes(ids: Collection[int]) -> Iterator[tuple[QuerySet, dict[str, Any]]]:
    """Rows that have a `batch` and a moment `at`, and what each adds to its batch's standing."""

    def dated(rows: QuerySet, at: Any) -> QuerySet:
        return rows.filter(batch__in=ids).annotate(at=at).order_by()

    yield dated(Purchase.objects.filter(disposition=CONSIGN), F("choice_at")), {"consigned": F("purchase_qty")}
    refunded = RefundImpact.objects.filter(cloud_order_item__disposition=CONSIGN)
    yield dated(refunded, Greatest("occurred_at", "cloud_order_item__choice_at")), {"consigned": LESS_REFUNDED}
    yield (
        dated(Allocation.objects.all(), F("secondary_order__paid_at")),
        {"sold": F("allocated_qty"), "revenue": F("goods_paid_amount") + F("platform_subsidy_amount")},
    )
    yield (
        dated(RefundAllocation.objects.all(), F("effective_at")),
        {"sold": LESS_REFUNDED, "revenue": -F("refund_goods_amount") - F("platform_subsidy_reversal")},
    )
    counted = LedgerRow.objects.filter(holding__isnull=False, counts_as__in=rules.TYPES)
    for rows, column, amount in ledger_events(counted):
        yield dated(rows, F(column)), {"recorded": amount, "recorded_buyback": Case(When(BUYBACK, then=amount))}


def standings(ids: Collection[int], before: datetime | None = None) -> dict[int, Standing]:
    found: dict[int, Standing] = defaultdict(Standing)
    for rows, changes in _changes(ids) if ids else ():
        counted = rows.filter(Q(at__lt=before) if before else Q(at__isnull=False))
        for sums in counted.values("batch").annotate(**{name: Sum(change) for name, change in changes.items()}):
            found[sums.pop("batch")].add(**sums)
    return found


def open_claims() -> dict[Batch, Claim]:
    batches = list(BATCHES.exclude(status=Batch.Status.CLOSED).order_by("pk"))
    now = standings([batch.pk for batch in batches])
    return {batch: now[batch.pk].claim(batch) for batch in batches}


def set_aside(period: Period) -> Iterator[Entry]:
    """For each batch and day, how much its holders' claim has grown or shrunk."""
    start, end = period.moments
    batches = BATCHES.filter(Q(closed_at=None) | Q(closed_at__gte=start), created_at__lt=end).in_bulk()
    days: dict[tuple[int, date], Standing] = defaultdict(Standing)
    last: dict[tuple[int, date], datetime] = {}

    def note(pk: int, at: datetime, **changes: Any) -> None:
        key = pk, at.astimezone(BEIJING).date()
        days[key].add(**changes)
        last[key] = max(at, last.get(key, at))

    for rows, changes in _changes(batches) if batches else ():
        for pk, at, *values in read(rows.filter(at__gte=start, at__lt=end), "batch", "at", *changes.values()):
            note(pk, at, **dict(zip(changes, values, strict=True)))
    for batch in batches.values():
        for at in (batch.ownership_cutover_at, batch.closed_at):
            if at and start <= at < end:
                note(batch.pk, at)

    running = standings({pk for pk, _day in days}, start)
    for pk, day in sorted(days):
        batch, standing, (morning, night) = batches[pk], running[pk], Period.of_days(day, day).moments
        before = standing.claim(batch, morning)
        standing.add(**vars(days[pk, day]))
        owner = cloud_owner(batch.merchant_id, pk, batch.source_product_id)
        items = (Item.HOLDERS_SET_ASIDE, Item.BUYBACK_SET_ASIDE)
        for item, earlier, later in zip(items, before, standing.claim(batch, night), strict=True):
            yield Entry(last[pk, day], item, owner, earlier - later, label(Batch), pk)
