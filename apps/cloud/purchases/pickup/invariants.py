from django.db.models import F, Q

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup, PickupVerification
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, scan, walk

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
    entries = PickupVerification.objects.all()
    for page in scan(Pickup.objects.all(), "verified_qty"):
        of_pickup = page.grouped(entries, "pickup_id", "verified_qty before_qty after_qty")
        for pickup in page:
            running = 0
            for entry in of_pickup[pickup.pk]:
                yield from compare(entry, before_qty=running, after_qty=running + entry.verified_qty)
                running += entry.verified_qty
            yield from compare(pickup, verified_qty=running)
    reversals = entries.filter(reverses__isnull=False)
    for entry in walk(reversals.exclude(verified_qty=-F("reverses__verified_qty"), pickup=F("reverses__pickup"))):
        yield entry, "is not the opposite of the entry that it reverses"


@invariant
def pickups_follow_their_purchases() -> Problems:
    for purchase in walk(CHOSEN.filter(pickup__isnull=True)):
        yield purchase, "is to be picked up, but has no pickup"
    same = Q(
        cloud_order_item__disposition=Purchase.Disposition.PICKUP,
        cloud_order_item__pickup_id=F("pk"),
        user=F("cloud_order_item__user"),
        batch=F("cloud_order_item__batch"),
        expires_at=F("cloud_order_item__pickup_deadline_at"),
    )
    for pickup in walk(Pickup.objects.exclude(same)):
        yield pickup, "differs from its purchase"
    pickups = Pickup.objects.annotate(purchase_status=F("cloud_order_item__status"))
    for pickup in walk(pickups, "status remaining_qty purchase_status"):
        theirs = pickup.purchase_status if pickup.purchase_status in MIRRORED.values() else None
        if MIRRORED.get(pickup.status) != theirs or (pickup.status in MIRRORED) != bool(pickup.remaining_qty):
            yield pickup, f"is {pickup.status} with {pickup.remaining_qty} left, its purchase {pickup.purchase_status}"


@invariant
def batches_hold_what_waits_for_pickup() -> Problems:
    for page in scan(PoolBalance.objects.filter(pool_code=Pool.PICKUP_FULFILLMENT), "batch_id qty"):
        waiting = page.totals(Pickup.objects.all(), "remaining_qty", "batch", by="batch_id")
        for pool in page:
            yield from compare(pool, qty=waiting[pool.batch_id])
    for page in scan(Batch.objects.all(), "pickup_qty"):
        bought, refunded = page.sums(CHOSEN, ("purchase_qty", "primary_refund_qty"), "batch")
        for batch in page:
            yield from compare(batch, pickup_qty=bought[batch.pk] - refunded[batch.pk])
