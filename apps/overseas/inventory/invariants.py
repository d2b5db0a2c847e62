from typing import Any

from django.db.models import F

from apps.core.invariants import ONE, Problems, compare, invariant, recomputes, scan, walk
from apps.overseas.inventory import gateway, queries
from apps.overseas.inventory.models import (
    Carton,
    Flow,
    InboundPlan,
    LoadPlan,
    OutboundLine,
    OutboundOrder,
    PickTask,
    Position,
    RepairCase,
    StockPallet,
    StockReceipt,
)
from apps.overseas.inventory.models.stock import BUCKETS, HOLD_PARTS
from apps.overseas.inventory.shipping import PLANNABLE


@invariant
@recomputes(Position)
def positions_equal_their_flows() -> Problems:
    names = (*BUCKETS, *HOLD_PARTS)
    columns, changes = [f"{name}_qty" for name in names], [f"{name}_change" for name in names]
    for page in scan(Position.objects.all(), " ".join(columns)):
        sums = dict(zip(columns, page.sums(Flow.objects.all(), changes, "position"), strict=True))
        for position in page:
            yield from compare(position, **{column: sums[column][position.pk] for column in columns})


@invariant
def damaged_and_missing_units_are_on_hold() -> Problems:
    for row in walk(Position.objects.filter(hold_qty__lt=F("damaged_qty") + F("missing_qty"))):
        yield row, f"{row.damaged_qty} damaged and {row.missing_qty} missing, but {row.hold_qty} on hold"


@invariant
def orders_lack_what_was_not_found() -> Problems:
    for page in scan(OutboundOrder.objects.all(), "status short_qty"):
        ordered = page.totals(OutboundLine.objects.all(), "ordered_qty", "order")
        found = page.totals(PickTask.objects.all(), F("quantity") - F("short_qty"), "order")
        for order in page:
            unallocated = order.status in (OutboundOrder.Status.PENDING, OutboundOrder.Status.CANCELLED)
            yield from compare(order, short_qty=0 if unallocated else ordered[order.pk] - found[order.pk])


@invariant
def orders_leave_with_their_load() -> Problems:
    status = OutboundOrder.Status
    allowed = {LoadPlan.Status.PLANNED: (*PLANNABLE, status.LOADED), LoadPlan.Status.DISPATCHED: (status.DISPATCHED,)}
    for order in walk(OutboundOrder.objects.exclude(load_plan=None).select_related("load_plan")):
        load: Any = order.load_plan
        if order.status not in allowed.get(load.status, ()) or order.warehouse_id != load.warehouse_id:
            yield order, f"it is {order.status}, and its load {load} is {load.status} in warehouse {load.warehouse_id}"


@invariant
def positions_match_their_cartons_and_picks() -> Problems:
    cartons = Carton.objects.filter(status=Carton.Status.SCANNED)
    tasks = PickTask.objects.filter(status__in=PickTask.cancel.sources)
    for page in scan(Position.objects.all(), "pallet_id plan_id sku_id receiving_qty allocated_qty picked_qty"):
        scanned = page.totals(cartons, "received_qty", "sku", "pallet", "plan", by="sku_id")
        wanted, picked = page.sums(tasks, (F("quantity") - F("picked_qty") - F("short_qty"), "picked_qty"), "position")
        for row in page:
            receiving = scanned[row.sku_id, row.pallet_id, row.plan_id]
            yield from compare(row, receiving_qty=receiving, allocated_qty=wanted[row.pk], picked_qty=picked[row.pk])


@invariant
def receipts_equal_posted_cartons() -> Problems:
    posted = Flow.objects.filter(flow_type=Flow.Type.POST)
    for page in scan(InboundPlan.objects.all(), "plan_no"):
        cartons = page.totals(Carton.objects.filter(status=Carton.Status.POSTED), "received_qty", "plan")
        receipts = page.totals(StockReceipt.objects.all(), "received_qty", "plan")
        flows = page.totals(posted, -F("receiving_change"), "business_no", by="plan_no")
        for plan in page:
            if not cartons[plan.pk] == receipts[plan.pk] == flows[plan.plan_no]:
                yield plan, f"cartons {cartons[plan.pk]}, receipts {receipts[plan.pk]}, flows {flows[plan.plan_no]}"


@invariant
def pallet_positions_agree_or_await_repair() -> Problems:
    for page in scan(queries.surveyed(StockPallet.objects.all())):
        cases = page.totals(RepairCase.objects.filter(status=RepairCase.Status.PENDING), ONE, "pallet")
        physical = gateway.read_pallets([pallet.pk for pallet in page])
        for pallet in page:
            yield from compare(pallet, needs_repair=pallet.pk in cases)
            if not pallet.needs_repair and (findings := queries.findings(pallet, physical[pallet.pk])):
                yield pallet, f"its records disagree ({', '.join(findings)}), and no repair case is open"
