from django.db.models import Exists, F, OuterRef, Q

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.orders.models import BusinessType, GroupOrder, OrderBinding

Status = Purchase.Status
UNPAID = Purchase.objects.filter(status=Status.UNPAID)
PAID = Purchase.objects.exclude(status__in=[Status.UNPAID, Status.CANCELLED])


@invariant
def quotas_equal_their_purchases() -> Problems:
    for page in scan(UserQuota.objects.all(), "activity_sku_id locked_unpaid_qty paid_qty", order="user_id"):
        unpaid, paid = (page.totals(rows, "purchase_qty", "user", "activity_sku") for rows in (UNPAID, PAID))
        for quota in page:
            key = (quota.user_id, quota.activity_sku_id)
            yield from compare(quota, locked_unpaid_qty=unpaid[key], paid_qty=paid[key])
    same = {"activity_sku": OuterRef("activity_sku"), "user": OuterRef("user")}
    counted = Purchase.objects.exclude(status=Status.CANCELLED)
    for purchase in walk(Purchase.objects.filter(~Exists(UserQuota.objects.filter(**same)))):
        if counted.filter(activity_sku=purchase.activity_sku_id, user=purchase.user_id).exists():
            yield purchase, "counts against no quota"


@invariant
def batches_equal_their_purchases() -> Problems:
    columns = "locked_unpaid_qty gross_paid_qty primary_refunded_qty net_paid_qty consign_qty"
    for page in scan(Batch.objects.all(), columns):
        unpaid, paid = (page.totals(rows, "purchase_qty", "batch") for rows in (UNPAID, PAID))
        consigned = page.totals(Holding.objects.all(), "initial_qty", "batch")
        for batch in page:
            pk, net = batch.pk, paid[batch.pk] - batch.primary_refunded_qty
            yield from compare(batch, locked_unpaid_qty=unpaid[pk], gross_paid_qty=paid[pk], net_paid_qty=net)
            yield from compare(batch, consign_qty=consigned[pk])
    undecided = PAID.filter(status=Status.AWAITING_CHOICE)
    for page in scan(PoolBalance.objects.filter(pool_code=Pool.PAID_WAITING_CHOICE), "batch_id qty"):
        bought, refunded = page.sums(undecided, ("purchase_qty", "primary_refund_qty"), "batch", by="batch_id")
        for pool in page:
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
    for purchase in walk(Purchase.objects.filter((consigned & ~whole) | (~consigned & Q(holding__isnull=False)))):
        yield purchase, "its disposition and its holding disagree"
    for purchase in walk(
        Purchase.objects.filter(
            batch__consign_start_at__isnull=False, status__in=[Status.UNPAID, Status.AWAITING_CHOICE]
        )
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
    for purchase in walk(Purchase.objects.exclude(same)):
        yield purchase, "differs from its order line or its batch"
    paid = GroupOrder.Status.PAID
    for purchase in walk(
        PAID.exclude(group_order__status=paid) | Purchase.objects.exclude(pk__in=PAID).filter(group_order__status=paid)
    ):
        yield purchase, "its status and its payment disagree"
    bindings = OrderBinding.objects.filter(business_type=BusinessType.CLOUD_PRIMARY)
    for binding in walk(bindings.exclude(order_product__purchase=F("aggregate_id"))):
        yield binding, "does not point to its line's purchase"
