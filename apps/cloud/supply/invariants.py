from collections import Counter, defaultdict

from django.db.models import F, Q

from apps.catalog.models import StockFlow
from apps.cloud.supply.models import Acquisition, Delivery, Inspection, InventoryFlow, Supply, SupplyReturn
from apps.cloud.supply.pools import COUNTERS
from apps.core.invariants import Problems, compare, invariant, recomputes, totals


@invariant
@recomputes(Supply)
def supply_quantities_equal_their_flows() -> Problems:
    counted: dict[int, Counter[str]] = defaultdict(Counter)
    flows = InventoryFlow.objects.filter(batch_id__isnull=True)
    for (supply_id, source, target), quantity in totals(flows, "change_qty", "supply", "pool_from", "pool_to").items():
        counted[supply_id].subtract(dict.fromkeys(COUNTERS[source], quantity))
        counted[supply_id].update(dict.fromkeys(COUNTERS[target], quantity))
    columns = {column for pool in COUNTERS.values() for column in pool}
    for supply in Supply.objects.iterator():
        expected = {column: counted[supply.pk][column] for column in sorted(columns)}
        if supply.status == Supply.Status.CLOSED and not any(expected.values()):
            expected["cancelled_qty"] = supply.approved_qty  # Withdrawn before anything was reserved.
        yield from compare(supply, **expected)


@invariant
def supplies_match_their_deliveries_and_source() -> Problems:
    in_transit = totals(Delivery.objects.filter(status=Delivery.Status.IN_TRANSIT), "dispatched_qty", "supply")
    arrived = totals(Delivery.objects.all(), "arrived_qty", "supply")
    standing = Inspection.objects.exclude(status=Inspection.Status.REVERSED)
    accepted, rejected, short = (
        totals(standing, column, "supply") for column in ("accepted_qty", "rejected_qty", "shortage_qty")
    )
    own_flows = StockFlow.objects.filter(flow_type__in=[StockFlow.Type.SUPPLY_RESERVED, StockFlow.Type.SUPPLY_RETURNED])
    taken = totals(own_flows, -F("change_qty"), "business_no")
    for supply in Supply.objects.iterator():
        pk = supply.pk
        yield from compare(
            supply,
            in_transit_qty=in_transit[pk],
            delivered_qty=arrived[pk],
            accepted_qty=accepted[pk],
            rejected_qty=rejected[pk],
            shortage_qty=short[pk],
        )
        held = supply.source_reserved_qty + supply.delivered_qty - supply.returned_qty - supply.rejected_returned_qty
        if taken[supply.supply_no] != held:
            yield supply, f"holds {held} units, but its source SKU gave {taken[supply.supply_no]}"


@invariant
def corrections_replace_their_inspections() -> Problems:
    corrections = {row.corrects_id: row for row in Inspection.objects.filter(corrects__isnull=False)}
    for row in Inspection.objects.filter(Q(status=Inspection.Status.REVERSED) | Q(pk__in=list(corrections))):
        correction = corrections.get(row.pk)
        if correction is None or row.status != Inspection.Status.REVERSED:
            yield row, "its status does not say whether it was corrected"
        elif correction.received_qty + correction.shortage_qty != row.received_qty + row.shortage_qty:
            yield correction, "accounts for other units than the inspection that it corrects"


@invariant
def only_the_platforms_own_goods_skip_the_audit() -> Problems:
    for supply in Supply.objects.filter(approved_qty__gt=0, audit_by=None).exclude(
        source_type=Supply.SourceType.PLATFORM
    ):
        yield supply, "is a merchant's, and nobody audited it"


@invariant
def supplies_match_their_returns_and_acquisitions() -> Problems:
    under_way = totals(SupplyReturn.objects.filter(status__in=SupplyReturn.OPEN), "return_qty", "supply", "kind")
    completed = SupplyReturn.objects.filter(status=SupplyReturn.Status.COMPLETED)
    restored = totals(completed, "restored_source_qty", "supply", "kind")
    acquired = totals(Acquisition.objects.filter(status=Acquisition.Status.EXECUTED), "quantity", "supply")
    accepted, refused = SupplyReturn.Kind.ACCEPTED, SupplyReturn.Kind.REFUSED
    for supply in Supply.objects.iterator():
        yield from compare(
            supply,
            return_pending_qty=under_way[supply.pk, accepted],
            returned_qty=restored[supply.pk, accepted],
            rejected_returning_qty=under_way[supply.pk, refused],
            rejected_returned_qty=restored[supply.pk, refused],
            platform_acquired_qty=acquired[supply.pk],
        )


@invariant
def returns_restore_only_what_was_signed_for() -> Problems:
    for row in SupplyReturn.objects.iterator():
        completed = row.status == SupplyReturn.Status.COMPLETED
        yield from compare(row, restored_source_qty=row.received_qty if completed else 0)


@invariant
def executed_acquisitions_were_reviewed_stocked_and_paid() -> Problems:
    for row in Acquisition.objects.select_related("stock_flow", "posting").iterator():
        executed = row.status == Acquisition.Status.EXECUTED
        yield from compare(row, total_amount=row.quantity * row.unit_price)
        if executed and row.reviewed_by_id in (None, row.prepared_by_id):
            yield row, "was executed without a second person's review"
        stocked = (row.stock_flow.sku_id, row.stock_flow.change_qty) if row.stock_flow else None
        if stocked != ((row.target_sku_id, row.quantity) if executed and not row.supply_return_id else None):
            yield row, "its stock flow does not match"
        paid = (row.posting.target_id, row.posting.amount) if row.posting else None
        if paid != ((row.merchant_id, row.total_amount) if executed and row.total_amount else None):
            yield row, "its posting does not match"


@invariant
def flows_keep_their_supplys_unit() -> Problems:
    used = set(InventoryFlow.objects.values_list("supply", "unit_code").distinct())
    units = {supply.pk: supply.unit_code for supply in Supply.objects.only("source_sku_snapshot")}
    for supply_id, unit in used - set(units.items()):
        for flow in InventoryFlow.objects.filter(supply=supply_id, unit_code=unit):
            yield flow, f"is in {unit}, its supply in {units.get(supply_id)}"
