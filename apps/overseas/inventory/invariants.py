from django.db.models import F

from apps.core.invariants import Problems, compare, invariant, totals
from apps.core.records import bulk
from apps.overseas.inventory import gateway, queries
from apps.overseas.inventory.models import (
    Carton,
    Flow,
    InboundPlan,
    PickTask,
    Position,
    RepairCase,
    StockPallet,
    StockReceipt,
)
from apps.overseas.inventory.models.stock import BUCKETS


@invariant
def positions_equal_their_flows() -> Problems:
    sums = {bucket: totals(Flow.objects.all(), f"{bucket}_change", "position") for bucket in BUCKETS}
    for position in Position.objects.iterator():
        yield from compare(position, **{f"{bucket}_qty": sums[bucket][position.pk] for bucket in BUCKETS})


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
