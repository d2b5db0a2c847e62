from collections import defaultdict
from decimal import Decimal

from django.db.models import F

from apps.catalog.models import StockFlow
from apps.core.invariants import Problems, compare, invariant, totals
from apps.core.types.quantities import convert
from apps.farm.harvest.inventory import counters
from apps.farm.harvest.models import OutputAllocation, OutputBatch, OutputFlow, Pool
from apps.farm.harvest.surplus import units_of
from apps.farm.production.models import ProductionBatch
from apps.farm.rights.kinds import right_models
from apps.fulfillment.models import FulfillmentItem


@invariant
def output_quantities_equal_their_flows() -> Problems:
    """Each pool counts towards its totals, so this also proves both conservation equations."""
    counted: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
    moved = totals(OutputFlow.objects.all(), "change_qty", "output_batch", "pool_from", "pool_to")
    for (pk, source, target), quantity in moved.items():
        for pool, change in ((source, -quantity), (target, quantity)):
            for column in counters(pool):
                counted[pk, column] += change
    columns = sorted({column for pool in Pool for column in counters(pool)})
    for batch in OutputBatch.objects.iterator():
        yield from compare(batch, **{column: counted[batch.pk, column] for column in columns})


@invariant
def output_equals_its_allocations() -> Problems:
    given, shipped, returned, cancelled = (
        totals(OutputAllocation.objects.all(), f"{name}_qty", "output_batch")
        for name in ("allocated", "shipped", "returned", "cancelled")
    )
    for batch in OutputBatch.objects.iterator():
        pk = batch.pk
        waiting = given[pk] - shipped[pk] - cancelled[pk]
        yield from compare(batch, allocated_qty=waiting, shipped_qty=shipped[pk] - returned[pk])


@invariant
def production_output_equals_its_harvests() -> Problems:
    harvested: dict[int, Decimal] = defaultdict(Decimal)
    for batch in OutputBatch.objects.select_related("production_batch").iterator():
        if batch.is_owed:
            harvested[batch.production_batch_id] += convert(
                batch.total_qty, batch.unit_code, batch.production_batch.unit_code
            )
    for source in ProductionBatch.objects.iterator():
        yield from compare(source, actual_output_qty=harvested[source.pk])


@invariant
def output_allocations_equal_their_deliveries() -> Problems:
    items = FulfillmentItem.objects.exclude(output_allocation_id=None)
    planned, shipped, received, returned, cancelled = (
        totals(items, f"{name}_qty", "output_allocation_id")
        for name in ("planned", "shipped", "received", "returned", "cancelled")
    )
    for allocation in OutputAllocation.objects.filter(sku=None).iterator():
        pk = allocation.pk
        yield from compare(
            allocation,
            shipped_qty=shipped[pk],
            received_qty=received[pk],
            returned_qty=returned[pk],
            standing_qty=planned[pk] - cancelled[pk],
        )


@invariant
def rights_equal_their_output_allocations() -> Problems:
    delivered: dict[tuple[str, int], Decimal] = defaultdict(Decimal)
    standing: dict[tuple[str, int], Decimal] = defaultdict(Decimal)
    for allocation in OutputAllocation.objects.filter(sku=None).iterator():
        key = (allocation.business_type, allocation.business_id)
        delivered[key] += allocation.worth(allocation.received_qty)
        standing[key] += allocation.worth(allocation.standing_qty)
    for business_type, model in right_models().items():
        for right in model.objects.iterator():
            key = (business_type, right.pk)
            yield from compare(right, delivered_qty=delivered[key], on_the_way_qty=standing[key] - delivered[key])


@invariant
def surplus_equals_its_stock_flows() -> Problems:
    ours = StockFlow.objects.filter(flow_type__in=[StockFlow.Type.HARVEST_SURPLUS, StockFlow.Type.HARVEST_WITHDRAWN])
    stocked = totals(ours, "change_qty", "business_no")
    on_sale: dict[int, int] = defaultdict(int)
    for allocation in OutputAllocation.objects.exclude(sku=None).iterator():
        on_sale[allocation.output_batch_id] += units_of(allocation)
    for batch in OutputBatch.objects.iterator():
        if stocked[batch.output_no] != on_sale[batch.pk]:
            yield batch, f"put {on_sale[batch.pk]} units on sale, but SKUs took {stocked[batch.output_no]}"


@invariant
def expired_output_never_leaves() -> Problems:
    leaving = (OutputFlow.Type.ALLOCATE, OutputFlow.Type.SHIP, OutputFlow.Type.SELL)
    for flow in OutputFlow.objects.filter(business_type__in=leaving, occurred_at__gte=F("output_batch__expire_at")):
        yield flow.output_batch, f"flow {flow} moved it after it had expired"
