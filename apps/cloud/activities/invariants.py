from collections import Counter

from django.db.models import F, Q

from apps.cloud.activities.inventory import SUMMARIES
from apps.cloud.activities.models import ActivitySku, Batch, PoolBalance
from apps.cloud.supply.models import InventoryFlow, Supply
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, recomputes, totals


@invariant
def published_skus_have_one_batch_with_their_rules() -> Problems:
    for offer in ActivitySku.objects.filter(activity__publish_at__isnull=False, batch__isnull=True):
        yield offer, "was published, but has no batch"
    same = Q(
        purchase_unit_price=F("activity_sku__activity_unit_price"),
        **{
            name: F(f"activity_sku__{name}")
            for name in ("activity_qty", "settlement_mode", "user_profit_rate", "buyback_rate")
        },
    )
    for batch in Batch.objects.exclude(same):
        yield batch, "its rules differ from its activity SKU's"


@invariant
@recomputes(PoolBalance)
def pools_equal_their_flows() -> Problems:
    flows = InventoryFlow.objects.filter(batch_id__isnull=False)
    came, left = (
        totals(flows, "change_qty", "batch_id", "pool_to"),
        totals(flows, "change_qty", "batch_id", "pool_from"),
    )
    for pool in PoolBalance.objects.iterator():
        key = (pool.batch_id, pool.pool_code)
        yield from compare(pool, qty=came[key] - left[key])


@invariant
def pools_sum_to_their_batch() -> Problems:
    held = totals(PoolBalance.objects.all(), "qty", "batch", "pool_code")
    for batch in Batch.objects.iterator():
        mirrored = Counter[str]()
        for code, column in SUMMARIES.items():
            mirrored[column] += held[batch.pk, code]
        yield from compare(batch, activity_qty=sum(held[batch.pk, code] for code in Pool.values), **mirrored)


@invariant
def supplies_allocated_what_their_batches_hold() -> Problems:
    held = totals(PoolBalance.objects.exclude(pool_code=Pool.RELEASED_TO_SOURCE), "qty", "batch__supply")
    for supply in Supply.objects.iterator():
        yield from compare(supply, allocated_activity_qty=held[supply.pk])
