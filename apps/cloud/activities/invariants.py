from collections import Counter

from django.db.models import F, Q

from apps.cloud.activities.inventory import SUMMARIES
from apps.cloud.activities.models import ActivitySku, Batch, PoolBalance
from apps.cloud.supply.models import InventoryFlow, Supply
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, recomputes, scan, walk


@invariant
def published_skus_have_one_batch_with_their_rules() -> Problems:
    for offer in walk(ActivitySku.objects.filter(activity__publish_at__isnull=False, batch__isnull=True)):
        yield offer, "was published, but has no batch"
    same = Q(
        purchase_unit_price=F("activity_sku__activity_unit_price"),
        **{
            name: F(f"activity_sku__{name}")
            for name in ("activity_qty", "settlement_mode", "user_profit_rate", "buyback_rate")
        },
    )
    for batch in walk(Batch.objects.exclude(same)):
        yield batch, "its rules differ from its activity SKU's"


@invariant
@recomputes(PoolBalance)
def pools_equal_their_flows() -> Problems:
    for page in scan(PoolBalance.objects.all(), "pool_code qty", order="batch_id"):
        held = Counter[tuple[int, str]]()
        moved = page.totals(InventoryFlow.objects.all(), "change_qty", "batch_id", "pool_from", "pool_to")
        for (batch_id, source, target), quantity in moved.items():
            held[batch_id, source] -= quantity
            held[batch_id, target] += quantity
        for pool in page:
            yield from compare(pool, qty=held[pool.batch_id, pool.pool_code])


@invariant
def pools_sum_to_their_batch() -> Problems:
    for page in scan(Batch.objects.all(), " ".join(["activity_qty", *SUMMARIES.values()])):
        held = page.totals(PoolBalance.objects.all(), "qty", "batch", "pool_code")
        for batch in page:
            mirrored = Counter[str]()
            for code, column in SUMMARIES.items():
                mirrored[column] += held[batch.pk, code]
            yield from compare(batch, activity_qty=sum(held[batch.pk, code] for code in Pool), **mirrored)


@invariant
def supplies_allocated_what_their_batches_hold() -> Problems:
    for page in scan(Supply.objects.all(), "allocated_activity_qty"):
        held = page.totals(PoolBalance.objects.exclude(pool_code=Pool.RELEASED_TO_SOURCE), "qty", "batch__supply")
        for supply in page:
            yield from compare(supply, allocated_activity_qty=held[supply.pk])
