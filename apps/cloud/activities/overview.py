"""The batch page's panels. Later apps' rows are reached through their relations, within the viewer's own scope."""

from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet, Sum
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.supply.pools import Pool
from apps.core import charts, clock
from apps.core.display import admin_for, admin_url, link_to, percent
from apps.core.registry import Registry
from apps.core.scopes.filter import scoped
from apps.core.types.money import FULL_RATE, ZERO
from apps.wallets.models.postings import SIGNED

HOLDERS_PER_PAGE = 20
# A reversed row was paid too: a further row takes it back.
PAID = Q(ledger_status__in=["settled", "reversed"])
WAITING = ~PAID & ~Q(ledger_status__in=["void", "written_off"])
TYPES = ("principal", "profit", "buyback")

BATCH_PANELS: Registry[str, Callable[[HttpRequest, Batch], str]] = Registry("Later apps' panels on a batch's page")


def pools(batch: Batch) -> list[PoolBalance]:
    """In the order that units travel."""
    return sorted(
        PoolBalance.objects.filter(batch=batch, qty__gt=0), key=lambda pool: Pool.values.index(pool.pool_code)
    )


def _related(request: HttpRequest, batch: Batch, relation: str) -> tuple[Any, QuerySet] | tuple[None, None]:
    page = admin_for(request, getattr(batch, relation).model)
    # Without the scope, sums of nothing would read as if nothing had been paid.
    if page is None or not scoped(request.user, Batch.objects.filter(pk=batch.pk), "finance").exists():
        return None, None
    return page, page.get_queryset(request).filter(batch=batch).order_by()


def progress(batch: Batch) -> dict[str, Any] | None:
    if batch.consign_start_at is None:
        return None
    steps = list(batch.progress.order_by("pk").values_list("created_at", "progress_rate", "reached_milestone"))
    points = [(batch.consign_start_at, 0), *((at, rate) for at, rate, _milestone in steps)]
    end = batch.ownership_cutover_at or batch.closed_at or clock.now()
    if end > points[-1][0]:
        points.append((end, points[-1][1]))
    deadlines = ((batch.maturity_at, _("Maturity")), (batch.maturity_grace_deadline_at, _("End of grace")))
    levels = range(0, FULL_RATE + 1, FULL_RATE // 4)
    return {
        "chart": charts.line_chart(
            _("resale progress"),
            points,
            step=True,
            levels=levels,
            marks=[(at, label) for at, label in deadlines if at],
            show=percent,
        ),
        "milestones": [
            (percent(level), next((at for at, _rate, reached in steps if reached * 100 >= level), None))
            for level in levels[1:]
        ],
    }


def holders(request: HttpRequest, batch: Batch) -> dict[str, Any] | None:
    page, rows = _related(request, batch, "ledger_rows")
    if rows is None:
        return None
    columns = {
        **{name: PAID & Q(ledger_type=name) for name in TYPES},
        "adjusted": PAID & ~Q(ledger_type__in=TYPES),
        "paid": PAID,
        "waiting": WAITING,
    }
    sums = {name: Sum(SIGNED, filter=which, default=ZERO) for name, which in columns.items()}
    by_holder = rows.values("user").annotate(**sums).order_by("-paid", "user")
    shown = Paginator(by_holder, HOLDERS_PER_PAGE).get_page(request.GET.get("page"))
    people = User.objects.in_bulk([row["user"] for row in shown])
    ledger_url = f"{admin_url(page, 'changelist')}?batch={batch.pk}"
    return {
        "page": shown,
        "rows": [
            (link_to(request, people[row["user"]]), [row[name] for name in sums], f"{ledger_url}&user={row['user']}")
            for row in shown
        ],
        "totals": rows.aggregate(**sums),
        "url": ledger_url,
    }


def merchant(request: HttpRequest, batch: Batch) -> dict[str, Any] | None:
    page, rows = _related(request, batch, "payables")
    if rows is None:
        return None
    sums = {
        name: Sum("settle_amount", filter=which, default=ZERO) for name, which in (("paid", PAID), ("waiting", WAITING))
    }
    return {**rows.aggregate(**sums), "url": f"{admin_url(page, 'changelist')}?batch={batch.pk}"}


def buybacks(request: HttpRequest, batch: Batch) -> dict[str, Any] | None:
    """Those not executed yet, which have no ledger rows."""
    page, rows = _related(request, batch, "buybacks")
    if rows is None:
        return None
    waiting = rows.filter(executed_at=None).exclude(status="void").aggregate(sum=Sum("payable_amount"))["sum"]
    return {"waiting": waiting, "url": f"{admin_url(page, 'changelist')}?batch={batch.pk}"} if waiting else None
