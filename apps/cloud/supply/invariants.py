from collections import Counter, defaultdict

from django.db.models import Exists, F, OuterRef, Q

from apps.catalog.models import StockFlow
from apps.cloud.supply.models import Acquisition, Delivery, Inspection, InventoryFlow, Supply, SupplyReturn
from apps.cloud.supply.pools import COUNTERS
from apps.core.invariants import Problems, compare, invariant, recomputes, scan, walk


@invariant
@recomputes(Supply)
def supply_quantities_equal_their_flows() -> Problems:
    flows = InventoryFlow.objects.filter(batch_id__isnull=True)
    columns = sorted({column for pool in COUNTERS.values() for column in pool})
    for page in scan(Supply.objects.all(), " ".join(["status", "approved_qty", "cancelled_qty", *columns])):
        counted: dict[int, Counter[str]] = defaultdict(Counter)
        for (pk, source, target), quantity in page.totals(
            flows, "change_qty", "supply", "pool_from", "pool_to"
        ).items():
            counted[pk].subtract(dict.fromkeys(COUNTERS[source], quantity))
            counted[pk].update(dict.fromkeys(COUNTERS[target], quantity))
        for supply in page:
            expected = {column: counted[supply.pk][column] for column in columns}
            if supply.status == Supply.Status.CLOSED and not any(expected.values()):
                expected["cancelled_qty"] = supply.approved_qty  # Withdrawn before anything was reserved.
            yield from compare(supply, **expected)


@invariant
def supplies_match_their_deliveries_and_source() -> Problems:
    on_the_way = Delivery.objects.filter(status=Delivery.Status.IN_TRANSIT)
    standing = Inspection.objects.exclude(status=Inspection.Status.REVERSED)
    own_flows = StockFlow.objects.filter(flow_type__in=[StockFlow.Type.SUPPLY_RESERVED, StockFlow.Type.SUPPLY_RETURNED])
    columns = """supply_no source_reserved_qty in_transit_qty delivered_qty accepted_qty rejected_qty shortage_qty
        returned_qty rejected_returned_qty"""
    for page in scan(Supply.objects.all(), columns):
        in_transit = page.totals(on_the_way, "dispatched_qty", "supply")
        arrived = page.totals(Delivery.objects.all(), "arrived_qty", "supply")
        accepted, rejected, short = page.sums(standing, ("accepted_qty", "rejected_qty", "shortage_qty"), "supply")
        taken = page.totals(own_flows, -F("change_qty"), "business_no", by="supply_no")
        for row in page:
            yield from compare(
                row,
                in_transit_qty=in_transit[row.pk],
                delivered_qty=arrived[row.pk],
                accepted_qty=accepted[row.pk],
                rejected_qty=rejected[row.pk],
                shortage_qty=short[row.pk],
            )
            held = row.source_reserved_qty + row.delivered_qty - row.returned_qty - row.rejected_returned_qty
            if taken[row.supply_no] != held:
                yield row, f"holds {held} units, but its source SKU gave {taken[row.supply_no]}"


@invariant
def corrections_replace_their_inspections() -> Problems:
    corrected = Q(status=Inspection.Status.REVERSED) | Exists(Inspection.objects.filter(corrects=OuterRef("pk")))
    for page in scan(Inspection.objects.filter(corrected)):
        corrections = page.grouped(Inspection.objects.all(), "corrects_id")
        for row in page:
            if not corrections[row.pk] or row.status != Inspection.Status.REVERSED:
                yield row, "its status does not say whether it was corrected"
                continue
            correction = corrections[row.pk][-1]
            if correction.received_qty + correction.shortage_qty != row.received_qty + row.shortage_qty:
                yield correction, "accounts for other units than the inspection that it corrects"


@invariant
def only_the_platforms_own_goods_skip_the_audit() -> Problems:
    for supply in walk(
        Supply.objects.filter(approved_qty__gt=0, audit_by=None).exclude(source_type=Supply.SourceType.PLATFORM)
    ):
        yield supply, "is a merchant's, and nobody audited it"


@invariant
def supplies_match_their_returns_and_acquisitions() -> Problems:
    returning = SupplyReturn.objects.filter(status__in=SupplyReturn.OPEN)
    completed = SupplyReturn.objects.filter(status=SupplyReturn.Status.COMPLETED)
    accepted, refused = SupplyReturn.Kind.ACCEPTED, SupplyReturn.Kind.REFUSED
    columns = "return_pending_qty returned_qty rejected_returning_qty rejected_returned_qty platform_acquired_qty"
    for page in scan(Supply.objects.all(), columns):
        under_way = page.totals(returning, "return_qty", "supply", "kind")
        restored = page.totals(completed, "restored_source_qty", "supply", "kind")
        acquired = page.totals(Acquisition.objects.filter(status=Acquisition.Status.EXECUTED), "quantity", "supply")
        for supply in page:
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
    for row in walk(SupplyReturn.objects.all()):
        completed = row.status == SupplyReturn.Status.COMPLETED
        yield from compare(row, restored_source_qty=row.received_qty if completed else 0)


@invariant
def executed_acquisitions_were_reviewed_stocked_and_paid() -> Problems:
    for row in walk(Acquisition.objects.select_related("stock_flow", "posting")):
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
    for page in scan(InventoryFlow.objects.all(), "supply_id unit_code"):
        supplies = page.grouped(Supply.objects.all(), "pk", "source_sku_snapshot", by="supply_id")
        units = {pk: supply.unit_code for pk, (supply,) in supplies.items()}
        for flow in page:
            if flow.unit_code != units.get(flow.supply_id):
                yield flow, f"is in {flow.unit_code}, its supply in {units.get(flow.supply_id)}"
