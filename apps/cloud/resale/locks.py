from collections.abc import Collection

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import lock_settlement
from apps.cloud.resale.models import Allocation
from apps.core import errors
from apps.core.commands import Context
from apps.orders.models import Order


def lock_sales(order: Order) -> None:
    """The settlement locks of the order's batches. A refund changes what their nodes count."""
    lock_settlement(set(order.allocations.values_list("batch", flat=True)))


def lock_allocations(ctx: Context, line_ids: Collection[int], *, with_skus: bool = False) -> list[Allocation]:
    """Those of some order lines, in the order that they were made, each with its locked batch."""
    rows = Allocation.objects.filter(secondary_order_product__in=line_ids)
    keys = list(rows.values("pk", "batch", "batch__status", "batch__resale_sku", "batch__buyback_sku"))
    # Another batch may hold a shared buyback SKU for all of its buybacks, and one that still sells has no need of it.
    sku_ids = {key["batch__buyback_sku"] for key in keys if key["batch__status"] != Batch.Status.CONSIGNING}
    if with_skus:
        ctx.lock(Sku.objects.filter(pk__in=sku_ids | {key["batch__resale_sku"] for key in keys}))
    batches = {batch.pk: batch for batch in ctx.lock(Batch.objects.filter(pk__in=[key["batch"] for key in keys]))}
    if with_skus and any(row.ownership_cutover_at and row.buyback_sku_id not in sku_ids for row in batches.values()):
        raise errors.version_conflict()  # It matured and was settled while this waited.
    allocations = ctx.lock(Allocation.objects.filter(pk__in=[key["pk"] for key in keys]))
    for allocation in allocations:
        allocation.batch = batches[allocation.batch_id]
    return allocations
