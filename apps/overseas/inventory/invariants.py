from typing import Any

from django.db.models import F

from apps.core.invariants import Problems, compare, invariant, recomputes, totals
from apps.core.records import bulk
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
    sums = {name: totals(Flow.objects.all(), f"{name}_change", "position") for name in names}
    for position in Position.objects.iterator():
        yield from compare(position, **{f"{name}_qty": sums[name][position.pk] for name in names})


@invariant
def damaged_and_missing_units_are_on_hold() -> Problems:
    for row in Position.objects.filter(hold_qty__lt=F("damaged_qty") + F("missing_qty")):
        yield row, f"{row.damaged_qty} damaged and {row.missing_qty} missing, but {row.hold_qty} on hold"


@invariant
def orders_lack_what_was_not_found() -> Problems:
    ordered = totals(OutboundLine.objects.all(), "ordered_qty", "order")
    found = totals(PickTask.objects.all(), F("quantity") - F("short_qty"), "order")
    for order in OutboundOrder.objects.iterator():
        unallocated = order.status in (OutboundOrder.Status.PENDING, OutboundOrder.Status.CANCELLED)
        yield from compare(order, short_qty=0 if unallocated else ordered[order.pk] - found[order.pk])


@invariant
def orders_leave_with_their_load() -> Problems:
    status = OutboundOrder.Status
    allowed = {LoadPlan.Status.PLANNED: (*PLANNABLE, status.LOADED), LoadPlan.Status.DISPATCHED: (status.DISPATCHED,)}
    for order in OutboundOrder.objects.exclude(load_plan=None).select_related("load_plan").iterator():
        load: Any = order.load_plan
        if order.status not in allowed.get(load.status, ()) or order.warehouse_id != load.warehouse_id:
            yield order, f"it is {order.status}, and its load {load} is {load.status} in warehouse {load.warehouse_id}"


@invariant
def positions_match_their_cartons_and_picks() -> Problems:
    scanned = totals(Carton.objects.filter(status=Carton.Status.SCANNED), "received_qty", "pallet", "plan", "sku")
    tasks = PickTask.objects.filter(status__in=PickTask.cancel.sources)
    wanted = totals(tasks, F("quantity") - F("picked_qty") - F("short_qty"), "position")
    picked = totals(tasks, "picked_qty", "position")
    for row in Position.objects.iterator():
        receiving = scanned[row.pallet_id, row.plan_id, row.sku_id]
        yield from compare(row, receiving_qty=receiving, allocated_qty=wanted[row.pk], picked_qty=picked[row.pk])


@invariant
def receipts_equal_posted_cartons() -> Problems:
    cartons = totals(Carton.objects.filter(status=Carton.Status.POSTED), "received_qty", "plan")
    receipts = totals(StockReceipt.objects.all(), "received_qty", "plan")
    flows = totals(Flow.objects.filter(flow_type=Flow.Type.POST), -F("receiving_change"), "business_no")
    for plan in InboundPlan.objects.iterator():
        if not cartons[plan.pk] == receipts[plan.pk] == flows[plan.plan_no]:
            yield plan, f"cartons {cartons[plan.pk]}, receipts {receipts[plan.pk]}, flows {flows[plan.plan_no]}"


@invariant
def pallet_positions_agree_or_await_repair() -> Problems:
    cases = set(RepairCase.objects.filter(status=RepairCase.Status.PENDING).values_list("pallet", flat=True))
    for pallets in bulk.chunks(queries.surveyed(StockPallet.objects.all()).iterator()):
        physical = gateway.read_pallets([pallet.pk for pallet in pallets])
        for pallet in pallets:
            yield from compare(pallet, needs_repair=pallet.pk in cases)
            if not pallet.needs_repair and (findings := queries.findings(pallet, physical[pallet.pk])):
                yield pallet, f"its records disagree ({', '.join(findings)}), and no repair case is open"
