from collections import defaultdict
from decimal import Decimal

from django.db.models import F

from apps.catalog.models import StockFlow
from apps.core.invariants import Problems, compare, invariant, scan, walk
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
    columns = sorted({column for pool in Pool for column in counters(pool)})
    for page in scan(OutputBatch.objects.all(), " ".join(columns)):
        counted: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
        moved = page.totals(OutputFlow.objects.all(), "change_qty", "output_batch", "pool_from", "pool_to")
        for (pk, source, target), quantity in moved.items():
            for pool, change in ((source, -quantity), (target, quantity)):
                for column in counters(pool):
                    counted[pk, column] += change
        for batch in page:
            yield from compare(batch, **{column: counted[batch.pk, column] for column in columns})


@invariant
def output_equals_its_allocations() -> Problems:
    columns = ("allocated_qty", "shipped_qty", "returned_qty", "cancelled_qty")
    for page in scan(OutputBatch.objects.all(), "allocated_qty shipped_qty"):
        given, shipped, returned, cancelled = page.sums(OutputAllocation.objects.all(), columns, "output_batch")
        for batch in page:
            pk = batch.pk
            waiting = given[pk] - shipped[pk] - cancelled[pk]
            yield from compare(batch, allocated_qty=waiting, shipped_qty=shipped[pk] - returned[pk])


@invariant
def production_output_equals_its_harvests() -> Problems:
    for page in scan(ProductionBatch.objects.all()):
        outputs = page.grouped(OutputBatch.objects.all(), "production_batch_id")
        for source in page:
            owed = (batch for batch in outputs[source.pk] if batch.is_owed)
            harvested = sum((convert(batch.total_qty, batch.unit_code, source.unit_code) for batch in owed), Decimal())
            yield from compare(source, actual_output_qty=harvested)


@invariant
def output_allocations_equal_their_deliveries() -> Problems:
    sent = ("planned_qty", "shipped_qty", "received_qty", "returned_qty", "cancelled_qty")
    for page in scan(OutputAllocation.objects.filter(sku=None), " ".join(["allocated_qty", *sent[1:]])):
        planned, shipped, received, returned, cancelled = page.sums(
            FulfillmentItem.objects.all(), sent, "output_allocation_id"
        )
        for allocation in page:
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
    columns = "allocated_qty entitlement_qty received_qty returned_qty cancelled_qty"
    for business_type, model in right_models().items():
        allocations = OutputAllocation.objects.filter(sku=None, business_type=business_type)
        for page in scan(model.objects.all(), "delivered_qty on_the_way_qty"):
            given = page.grouped(allocations, "business_id", columns)
            for right in page:
                delivered = standing = Decimal()
                for allocation in given[right.pk]:
                    delivered += OutputAllocation.worth(allocation, allocation.received_qty)
                    standing += OutputAllocation.worth(allocation, allocation.standing_qty)
                yield from compare(right, delivered_qty=delivered, on_the_way_qty=standing - delivered)


@invariant
def surplus_equals_its_stock_flows() -> Problems:
    ours = StockFlow.objects.filter(flow_type__in=[StockFlow.Type.HARVEST_SURPLUS, StockFlow.Type.HARVEST_WITHDRAWN])
    for page in scan(OutputBatch.objects.all(), "output_no"):
        stocked = page.totals(ours, "change_qty", "business_no", by="output_no")
        surplus = page.grouped(OutputAllocation.objects.exclude(sku=None), "output_batch_id")
        for batch in page:
            if stocked[batch.output_no] != (on_sale := sum(map(units_of, surplus[batch.pk]))):
                yield batch, f"put {on_sale} units on sale, but SKUs took {stocked[batch.output_no]}"


@invariant
def expired_output_never_leaves() -> Problems:
    leaving = (OutputFlow.Type.ALLOCATE, OutputFlow.Type.SHIP, OutputFlow.Type.SELL)
    for flow in walk(
        OutputFlow.objects.filter(business_type__in=leaving, occurred_at__gte=F("output_batch__expire_at"))
    ):
        yield flow.output_batch, f"flow {flow} moved it after it had expired"
