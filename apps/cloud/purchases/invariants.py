from django.db.models import F, Q

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, totals
from apps.orders.models import BusinessType, GroupOrder, OrderBinding

Status = Purchase.Status
UNPAID = Purchase.objects.filter(status=Status.UNPAID)
PAID = Purchase.objects.exclude(status__in=[Status.UNPAID, Status.CANCELLED])


@invariant
def quotas_equal_their_purchases() -> Problems:
    unpaid, paid = (totals(rows, "purchase_qty", "activity_sku", "user") for rows in (UNPAID, PAID))
    for quota in UserQuota.objects.iterator():
        key = (quota.activity_sku_id, quota.user_id)
        yield from compare(quota, locked_unpaid_qty=unpaid.pop(key, 0), paid_qty=paid.pop(key, 0))
    for activity_sku_id, user_id in unpaid.keys() | paid.keys():
        for purchase in Purchase.objects.filter(activity_sku=activity_sku_id, user=user_id):
            yield purchase, "counts against no quota"


@invariant
def batches_equal_their_purchases() -> Problems:
    unpaid, paid = (totals(rows, "purchase_qty", "batch") for rows in (UNPAID, PAID))
    consigned = totals(Holding.objects.all(), "initial_qty", "batch")
    for batch in Batch.objects.iterator():
        net = paid[batch.pk] - batch.primary_refunded_qty
        yield from compare(batch, locked_unpaid_qty=unpaid[batch.pk], gross_paid_qty=paid[batch.pk], net_paid_qty=net)
        yield from compare(batch, consign_qty=consigned[batch.pk])
    undecided = PAID.filter(status=Status.AWAITING_CHOICE)
    bought, refunded = (totals(undecided, column, "batch") for column in ("purchase_qty", "primary_refund_qty"))
    for pool in PoolBalance.objects.filter(pool_code=Pool.PAID_WAITING_CHOICE):
        yield from compare(pool, qty=bought[pool.batch_id] - refunded[pool.batch_id])


@invariant
def purchases_have_one_disposition() -> Problems:
    """A consigned purchase has a holding of all its units, and no other purchase has any."""
    whole = Q(
        holding__initial_qty=F("purchase_qty") - F("primary_refund_qty"),
        holding__user=F("user"),
        holding__batch=F("batch"),
    )
    consigned = Q(disposition=Purchase.Disposition.CONSIGN, purchase_qty__gt=F("primary_refund_qty"))
    for purchase in Purchase.objects.filter((consigned & ~whole) | (~consigned & Q(holding__isnull=False))):
        yield purchase, "its disposition and its holding disagree"
    for purchase in Purchase.objects.filter(
        batch__consign_start_at__isnull=False, status__in=[Status.UNPAID, Status.AWAITING_CHOICE]
    ):
        yield purchase, "has no disposition, but its batch has started"


@invariant
def purchases_match_their_orders() -> Problems:
    same = Q(
        purchase_qty=F("order_product__quantity"),
        principal_amount=F("order_product__paid_amount"),
        purchase_unit_price=F("batch__purchase_unit_price"),
        activity_sku=F("batch__activity_sku"),
    )
    for purchase in Purchase.objects.exclude(same):
        yield purchase, "differs from its order line or its batch"
    paid = GroupOrder.Status.PAID
    for purchase in PAID.exclude(group_order__status=paid) | Purchase.objects.exclude(pk__in=PAID).filter(
        group_order__status=paid
    ):
        yield purchase, "its status and its payment disagree"
    bindings = OrderBinding.objects.filter(business_type=BusinessType.CLOUD_PRIMARY)
    for binding in bindings.exclude(order_product__purchase=F("aggregate_id")):
        yield binding, "does not point to its line's purchase"
