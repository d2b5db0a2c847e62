from django.db.models import F, Q

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup, PickupVerification
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, totals

CHOSEN = Purchase.objects.filter(disposition=Purchase.Disposition.PICKUP)
# What a purchase's status is while its pickup has units left.
MIRRORED = {
    Pickup.Status.PENDING: Purchase.Status.PICKUP_PENDING,
    Pickup.Status.PARTIAL: Purchase.Status.PICKUP_PARTIAL,
    Pickup.Status.OVERDUE: Purchase.Status.PICKUP_OVERDUE,
    Pickup.Status.EXCEPTION: Purchase.Status.PICKUP_OVERDUE,
}


@invariant
def pickups_equal_their_verifications() -> Problems:
    running: dict[int, int] = {}
    for entry in PickupVerification.objects.order_by("pk").iterator():
        before = running.get(entry.pickup_id, 0)
        running[entry.pickup_id] = before + entry.verified_qty
        yield from compare(entry, before_qty=before, after_qty=running[entry.pickup_id])
    for pickup in Pickup.objects.iterator():
        yield from compare(pickup, verified_qty=running.get(pickup.pk, 0))
    reversals = PickupVerification.objects.filter(reverses__isnull=False)
    for entry in reversals.exclude(verified_qty=-F("reverses__verified_qty"), pickup=F("reverses__pickup")):
        yield entry, "is not the opposite of the entry that it reverses"


@invariant
def pickups_follow_their_purchases() -> Problems:
    for purchase in CHOSEN.filter(pickup__isnull=True):
        yield purchase, "is to be picked up, but has no pickup"
    same = Q(
        cloud_order_item__disposition=Purchase.Disposition.PICKUP,
        cloud_order_item__pickup_id=F("pk"),
        user=F("cloud_order_item__user"),
        batch=F("cloud_order_item__batch"),
        expires_at=F("cloud_order_item__pickup_deadline_at"),
    )
    for pickup in Pickup.objects.exclude(same):
        yield pickup, "differs from its purchase"
    for pickup in Pickup.objects.annotate(purchase_status=F("cloud_order_item__status")).iterator():
        theirs = pickup.purchase_status if pickup.purchase_status in MIRRORED.values() else None
        if MIRRORED.get(pickup.status) != theirs or (pickup.status in MIRRORED) != bool(pickup.remaining_qty):
            yield pickup, f"is {pickup.status} with {pickup.remaining_qty} left, its purchase {pickup.purchase_status}"


@invariant
def batches_hold_what_waits_for_pickup() -> Problems:
    waiting = totals(Pickup.objects.all(), "remaining_qty", "batch")
    for pool in PoolBalance.objects.filter(pool_code=Pool.PICKUP_FULFILLMENT):
        yield from compare(pool, qty=waiting[pool.batch_id])
    bought, refunded = (totals(CHOSEN, column, "batch") for column in ("purchase_qty", "primary_refund_qty"))
    for batch in Batch.objects.only("batch_no", "source_snapshot", "pickup_qty").iterator():
        yield from compare(batch, pickup_qty=bought[batch.pk] - refunded[batch.pk])
