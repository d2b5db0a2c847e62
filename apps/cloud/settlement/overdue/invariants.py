from django.db.models import F

from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.models import Buyback
from apps.core.invariants import Problems, compare, invariant, scan, walk

LIVE = Buyback.objects.filter(pickup_id__isnull=False).exclude(status=Buyback.Status.VOID)


@invariant
def pickup_buybacks_pay_for_the_remainder() -> Problems:
    for buyback in walk(LIVE.select_related("batch")):
        due = buyback.batch.terms.buyback_pool(buyback.physical_qty)
        yield from compare(buyback, buyback_amount=due, payable_amount=due)
    executed = LIVE.filter(executed_at__isnull=False)
    for buyback in walk(executed.exclude(platform_stock_flow__change_qty=F("physical_qty"))):
        yield buyback, "its units did not reach the platform's stock"
    for page in scan(Pickup.objects.all(), "status remaining_qty exception_buyback_qty"):
        taken = page.totals(executed, "physical_qty", "pickup_id")
        proposed = page.totals(LIVE.filter(executed_at__isnull=True), "physical_qty", "pickup_id")
        for pickup in page:
            yield from compare(pickup, exception_buyback_qty=taken[pickup.pk])
            if proposed[pickup.pk] != (pickup.remaining_qty if pickup.status == Pickup.Status.EXCEPTION else 0):
                yield pickup, f"is {pickup.status}, with {proposed[pickup.pk]} units in unexecuted buybacks"
