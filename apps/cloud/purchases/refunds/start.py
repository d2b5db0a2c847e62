"""A consignment starts with no refund request open on its goods."""

from django.conf import settings
from django.db.models import QuerySet
from django.utils import translation

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.core import errors
from apps.core.commands import Context
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderBinding, OrderLine, RefundStatus
from apps.orders.refunding import drop


def _contested(batch: Batch) -> QuerySet[Purchase]:
    return batch.purchases.filter(disposition=Purchase.Disposition.CONSIGN, primary_refund_status=RefundStatus.OPEN)


def reject_unreviewed(ctx: Context, batch: Batch) -> None:
    """Call it in the transaction that starts the batch, before locking that: orders are locked first."""
    order_ids = list(_contested(batch).values_list("order", flat=True))
    if not order_ids:
        return
    orders = {order.pk: order for order in ctx.lock(Order.objects.filter(pk__in=order_ids))}
    requests = ctx.lock(AfterSale.objects.filter(order__in=order_ids, status__in=AfterSale.OPEN))
    # All of these before the first purchase, which ranks after them.
    ctx.lock(OrderLine.objects.filter(order__in=order_ids))
    ctx.lock(AfterSaleLine.objects.filter(after_sale__in=requests))
    ctx.lock(OrderBinding.objects.filter(order__in=order_ids))
    with translation.override(settings.LANGUAGE_CODE):
        remark = translation.gettext("The consignment started before this request was reviewed.")
    for request in requests:
        request.order, request.reviewed_at, request.review_remark = orders[request.order_id], ctx.now, remark
        request.reject(ctx)
        drop(ctx, request)
        ctx.emit("after_sale.rejected", request)


def require_uncontested(batch: Batch) -> None:
    """For a request that came in just before the batch was locked. The next attempt rejects it."""
    if _contested(batch).exists():
        raise errors.version_conflict()
