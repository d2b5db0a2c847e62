from django.db.models import F, Q

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.freight import CloudFreightOrder, FreightRefund
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.fulfillment.freight.statuses import refund_status_of
from apps.fulfillment.invariants import freight_problems
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.models.losses import ParcelLoss
from apps.orders.models import BusinessType

Status = CloudFreightOrder.Status
SHIPPED_HOME = Q(disposition=Purchase.Disposition.SHIPPING)


@invariant
def shipping_home_follows_paid_freight() -> Problems:
    yield from freight_problems(walk(CloudFreightOrder.objects.select_related("payment")))
    confirmed = CloudFreightOrder.objects.filter(status=Status.CONFIRMED)
    for purchase in walk(Purchase.objects.filter(SHIPPED_HOME).exclude(pk__in=confirmed.values("cloud_order_item"))):
        yield purchase, "is shipped home without a confirmed freight order"
    own = {"fulfillment__business_id": F("cloud_order_item"), "fulfillment__planned_qty": F("quantity")}
    for order in walk(confirmed.exclude(**own, cloud_order_item__freight_amount=F("paid_amount"))):
        yield order, "disagrees with its purchase or its fulfillment"
    for order in walk(
        confirmed.filter(converts_pickup=False).exclude(
            cloud_order_item__shipping_fulfillment_id=F("fulfillment"),
            cloud_order_item__disposition=Purchase.Disposition.SHIPPING,
        )
    ):
        yield order, "is paid, but its purchase is not shipped home"
    live = CloudFreightOrder.objects.filter(status__in=[Status.UNPAID, Status.CONFIRMED])
    for order in walk(live.exclude(cloud_order_item__current_freight_order_id=F("pk"))):
        yield order, "is not its purchase's current freight order"


@invariant
def freight_is_refunded_in_full() -> Problems:
    """Only lost parcels get a part, which is what their losses say."""
    refunds = FreightRefund.objects.all()
    for page in scan(refunds.select_related("freight_order", "refund")):
        back = page.totals(refunds, "refund_amount", "freight_order", by="freight_order_id")
        for row in page:
            left = row.freight_order.paid_amount - back[row.freight_order_id]
            if left < 0 or (left and row.reason_type != FreightRefund.Reason.LOST):
                yield row, f"the refunds of its freight order leave {left}"
            if not (refund := row.refund):
                yield from compare(row, status=FreightRefund.Status.PENDING)
                continue
            if (refund.amount, refund.payment_id) != (row.refund_amount, row.freight_order.payment_id):
                yield row, "its payment refund has another amount or payment"
            yield from compare(row, status=refund_status_of(refund), **FreightRefund.columns_from(refund))
    for page in scan(CloudFreightOrder.objects.filter(payment__refunded_amount__gt=0), "payment__refunded_amount"):
        sent = page.totals(refunds.exclude(refund=None), "refund_amount", "freight_order")
        for order in page:
            if sent[order.pk] != order.payment__refunded_amount:
                yield order, "no freight refund points to its payment's refund"
    with_returns = CloudFreightOrder.objects.filter(status=Status.CONFIRMED, fulfillment__returned_qty__gt=0)
    for page in scan(with_returns, "fulfillment_id"):
        of_lost = page.totals(refunds.filter(reason_type=FreightRefund.Reason.LOST), "refund_amount", "freight_order")
        booked = page.totals(ParcelLoss.objects.all(), "freight_amount", "package__fulfillment", by="fulfillment_id")
        for order in page:
            if of_lost[order.pk] != (said := booked[order.fulfillment_id]):
                yield order, f"refunds {of_lost[order.pk]} for lost parcels, whose losses say {said}"


@invariant
def shipping_pools_equal_their_fulfillments() -> Problems:
    deliveries = Fulfillment.objects.filter(business_type=BusinessType.CLOUD_PRIMARY)
    undelivered = F("planned_qty") - F("received_qty") - F("refunded_qty") - F("cancelled_qty")
    for page in scan(PoolBalance.objects.filter(pool_code=Pool.SHIPPING_FULFILLMENT), "batch_id qty"):
        owed = page.totals(deliveries, undelivered, "order__purchases__batch", by="batch_id")
        for pool in page:
            yield from compare(pool, qty=owed[pool.batch_id])
    for page in scan(Batch.objects.all(), "shipping_qty"):
        chosen = page.totals(
            Purchase.objects.filter(SHIPPED_HOME), F("purchase_qty") - F("primary_refund_qty"), "batch"
        )
        for batch in page:
            yield from compare(batch, shipping_qty=chosen[batch.pk])
