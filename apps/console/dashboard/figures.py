"""The home page's charts. Each reads open work or recent days through an index, never a whole history."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, Q, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.cloud.activities.models import Batch
from apps.cloud.payables.rules import DAY
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.console.dashboard import debts
from apps.core import charts, clock
from apps.core.display import admin_for, admin_url, money
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import scoped
from apps.core.types.money import ZERO, round_money
from apps.orders.models import Order
from apps.reports.access import sees_earnings
from apps.wallets.models import SIGNED

DAYS_CHARTED = 30
MOST_BARS = 8
UNEXECUTED = (*Buyback.OPEN, Buyback.Status.FROZEN)


@dataclass
class Bar:
    label: Any
    value: Decimal | int
    text: str
    url: str = ""


@dataclass
class Panel:
    title: str
    note: str
    bars: list[Bar]
    full: int = 0
    # A page that has the whole picture.
    more_url: str = ""

    @property
    def longest(self) -> Decimal | int:
        return self.full or max(1, *(bar.value for bar in self.bars))


def _money_bar(label: Any, amount: Decimal, url: str = "") -> Bar:
    return Bar(label, round_money(amount), f"¥{money(amount)}", url)


def _owed_url(request: HttpRequest) -> str:
    return reverse("owed") if sees_earnings(request) else ""


def sales(request: HttpRequest) -> dict[str, Any] | None:
    if not (page := admin_for(request, Order)):
        return None
    today = clock.day_start(clock.now())
    first = today - timedelta(days=DAYS_CHARTED - 1)
    sums = {
        f"{day:%m-%d}": Sum("pay_amount", filter=Q(paid_at__gte=day, paid_at__lt=day + DAY), default=ZERO)
        for day in (first + DAY * count for count in range(DAYS_CHARTED))
    }
    orders = Count("pk", filter=Q(paid_at__gte=today))
    days = page.get_queryset(request).filter(paid_at__gte=first).aggregate(**sums, orders_today=orders)
    orders_today, amounts = days.pop("orders_today"), [days[day] for day in sums]
    total = round_money(sum(amounts, ZERO))
    return {
        "since": today,
        "orders_today": orders_today,
        "today": amounts[-1],
        "yesterday": amounts[-2],
        "total": total,
        "chart": charts.bar_chart(_("Sales in the last 30 days"), list(days.items())) if total else "",
    }


def batch_progress(request: HttpRequest) -> Panel | None:
    if not (page := admin_for(request, Batch)):
        return None
    batches = page.get_queryset(request).filter(status__in=Batch.SETTLING).order_by("maturity_at", "pk")
    bars = [
        Bar(
            f"{timezone.localtime(batch.maturity_at):%m-%d} {batch.goods}",
            batch.progress_rate,
            f"{batch.net_effective_sold_qty} / {batch.consign_qty}",
            admin_url(page, "record", batch.pk),
        )
        for batch in batches[:MOST_BARS]
    ]
    return Panel(
        _("Resale of consigned batches"), _("Resold and consigned units, the next to mature first."), bars, 10_000
    )


def money_owed(request: HttpRequest) -> Panel:
    owed: list[tuple[str, debts.Debt]] = [
        (_("Holders: payouts not yet posted"), (LedgerRow, SIGNED, {"ledger_status__in": LedgerRow.UNPOSTED})),
        (_("Holders: buybacks not yet executed"), (Buyback, "payable_amount", {"status__in": UNEXECUTED})),
        (_("Merchants: supplies not yet settled"), debts.SUPPLIES),
        (_("Merchants: locked order money"), debts.LOCKED),
        (_("Merchants: balances"), debts.BALANCES),
        (_("Withdrawals on their way"), debts.WITHDRAWALS),
    ]
    bars = [_money_bar(*total) for total in debts.totals(request, owed)]
    note = _("What is booked and not yet paid. A sale counts once a settlement has written its ledger row.")
    return Panel(
        _("Owed to holders and merchants"),
        note,
        bars if any(bar.value for bar in bars) else [],
        more_url=_owed_url(request),
    )


def buyback_cash(request: HttpRequest) -> Panel | None:
    if not (page := admin_for(request, Buyback)):
        return None
    waiting = page.get_queryset(request).filter(status__in=UNEXECUTED)
    needed: dict[str, Decimal] = defaultdict(Decimal)
    needed[_("Due now")] = waiting.aggregate(total=Sum("payable_amount", default=ZERO))["total"]
    batches = scoped(request.user, Batch.objects.filter(status__in=Batch.SETTLING), Domain.FINANCE)
    for batch in batches.defer("rule_snapshot", "source_snapshot").order_by("maturity_at"):
        day = f"{timezone.localtime(batch.maturity_at):%Y-%m-%d}"
        label = day if day in needed or len(needed) < MOST_BARS - 1 else _("Later dates")
        needed[label] += batch.terms.buyback_pool(batch.unsold_qty - batch.secondary_locked_qty)
    bars = [_money_bar(label, amount) for label, amount in needed.items() if amount]
    note = _("For batches on consignment, if nothing more were resold. They are paid after the grace period.")
    return Panel(_("Buyback cash by maturity date"), note, bars, more_url=_owed_url(request))


PANELS = (batch_progress, money_owed, buyback_cash)
