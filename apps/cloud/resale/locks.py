from collections.abc import Collection

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.resale.models import Allocation
from apps.core.commands import Context


def lock_allocations(ctx: Context, line_ids: Collection[int], *, with_skus: bool = False) -> list[Allocation]:
    """Those of some order lines, in the order that they were made, each with its locked batch."""
    rows = Allocation.objects.filter(secondary_order_product__in=line_ids)
    keys = list(rows.values_list("batch", "batch__resale_sku", "batch__buyback_sku"))
    if with_skus:
        ctx.lock(Sku.objects.filter(pk__in={pk for _batch_id, *sku_ids in keys for pk in sku_ids}))
    batches = {batch.pk: batch for batch in ctx.lock(Batch.objects.filter(pk__in=[key[0] for key in keys]))}
    allocations = ctx.lock(rows)
    for allocation in allocations:
        allocation.batch = batches[allocation.batch_id]
    return allocations
