from decimal import Decimal
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from apps.cloud.resale.models import Allocation, Progress, RefundAllocation
from apps.core.display import admin_for
from apps.core.invariants import totals

PER_PAGE = 50


class Sale(NamedTuple):
    allocation: Allocation
    units: int
    amount: Decimal


def counted_sales(request: HttpRequest, step: Progress) -> tuple[Page, list[Sale]] | None:
    """The resale orders as the step counted them: refunds granted since then are added back."""
    if not (page := admin_for(request, Allocation)):
        return None
    counted = page.get_queryset(request).filter(
        batch=step.batch_id, platform_assumed=False, effective_at__lte=step.created_at
    )
    ordered = counted.select_related("secondary_order").order_by("effective_at", "pk")
    shown: Any = Paginator(ordered, PER_PAGE).get_page(request.GET.get("page"))
    later = RefundAllocation.objects.filter(
        resale_allocation__in=list(shown), after_final=False, effective_at__gt=step.created_at
    )
    units = totals(later, "refund_qty", "resale_allocation")
    amounts = totals(later, "recognized_sales_reversal", "resale_allocation")
    return shown, [
        Sale(row, row.net_effective_qty + units[row.pk], row.recognized_sales_amount + amounts[row.pk]) for row in shown
    ]
