"""The overseas warehouse: holds, splits, merges, counts and outbound orders."""

from collections import Counter

from apps.overseas.inventory import commands, lists
from apps.overseas.inventory.models import Count, InboundPlan, LoadPlan, OutboundOrder, PickTask, Position, StockPallet
from tests.simulation.lines.receiving import SLOTS, key, shift
from tests.simulation.model.books import expect
from tests.simulation.registry import Line, follows

line = Line("dispatch")


def held(world, position, bucket):
    return world.books["position"][position, bucket]


def _some(world, command, bucket):
    position = world.pick(command, **{f"{bucket}_qty__gt": 0})
    return position, world.up_to(held(world, key(position), bucket))


@line.action(0.3)
def hold(world):
    position, units = _some(world, commands.hold, "available")
    world.send(commands.hold, world.maker, position, quantity=units, damaged=world.chance(0.5), reason="Looked at")
    shift(world, key(position), "available", "hold", units)


@line.action(0.5)
def release(world):
    position = world.pick(commands.release_hold, hold_qty__gt=0)
    parts = {"": position.merely_held_qty, "damaged": position.damaged_qty, "missing": position.missing_qty}
    part = world.one_of([name for name, units in parts.items() if units])
    units = world.up_to(parts[part])
    world.send(commands.release_hold, world.maker, position, quantity=units, part=part, reason="Looked at")
    shift(world, key(position), "hold", "available", units)


def _carry(world, position, onto, bucket, units):
    shift(world, position, bucket, None, units)
    shift(world, (onto.pk, *position[1:]), None, bucket, units)


@line.action(0.4)
def split(world):
    position, units = _some(world, commands.split, "available")
    onto = world.send(commands.split, world.maker, position, quantity=units, reason="Too tall")
    _carry(world, key(position), onto, "available", units)
    world.places[onto.pk] = "RECEIVING"


@line.action(0.6)
def merge(world):
    pallet, onto = world.pick(commands.merge, in_use=True), world.any_row(StockPallet, in_use=True)
    world.seldom_if(pallet == onto)
    world.send(commands.merge, world.maker, pallet, pallet_code=onto.pallet_code, reason="Half empty")
    for (position, bucket), units in list(world.books["position"].items()):
        if position[0] == pallet.pk:
            _carry(world, position, onto, bucket, units)
    del world.places[pallet.pk]


@line.action(0.5)
def count(world):
    position = world.pick(commands.count_position, available_qty__gt=0)
    available, on_hold, allocated = (held(world, key(position), name) for name in ("available", "hold", "allocated"))
    found = max(-available, world.random.randint(-3, 2))
    counted = {"counted_qty": available + on_hold + allocated + found, "held_qty": on_hold}
    world.known[Count, world.send(commands.count_position, world.maker, position, **counted).pk] = (
        key(position),
        found,
    )


@follows(Count, "approve")
def counted(world, pk):
    position, found = world.known[Count, pk]
    shift(world, position, None, "available", found)


@line.action(1.3)
def order(world):
    position = world.any_row(Position, available_qty__gt=0)
    units = world.up_to(held(world, key(position), "available")) + world.one_of([0, 0, 5])
    wanted = {"customer": position.customer, "lines": lists.typed_order_lines(f"{position.sku.code} {units}")}
    order = world.send(commands.create_order, world.maker, ship_to="Ontario, CA", **wanted)
    world.known[OutboundOrder, order.pk] = {"sku": position.sku_id, "needed": units}


@line.action(3)
def allocate(world):
    order = world.pick(
        commands.allocate,
        pk__in=[pk for (kind, pk), ours in world.known.items() if kind is OutboundOrder and ours["needed"]],
    )
    ours = world.known[OutboundOrder, order.pk]
    world.send(commands.allocate, world.maker, order)
    tasks = [task for task in order.tasks.order_by("pk") if (PickTask, task.pk) not in world.known]
    for task in tasks:
        world.known[PickTask, task.pk] = Counter(allocated=task.quantity)
        ours["needed"] -= task.quantity
        shift(world, key(task.position), "available", "allocated", task.quantity)
    expect(ours["needed"] == 0, "an order was allocated more or less than it needs")
    _expect_oldest_first(world, ours["sku"], max(world.known[InboundPlan, task.position.plan_id] for task in tasks))


def _expect_oldest_first(world, sku, newest_taken):
    busy = StockPallet.objects.filter(needs_repair=False, moves__open_pallet_id__gt=0) | StockPallet.objects.filter(
        needs_repair=True
    )
    out_of_reach = set(busy.values_list("pk", flat=True))
    for ((pallet, plan, its_sku), bucket), units in world.books["position"].items():
        if (
            units
            and (bucket, its_sku) == ("available", sku)
            and world.places[pallet] in SLOTS
            and pallet not in out_of_reach
        ):
            expect(world.known[InboundPlan, plan] >= newest_taken, "an older receipt was passed over")


@follows(InboundPlan, "arrive")
def arrived(world, pk):
    world.known[InboundPlan, pk] = world.now


def _advance(world, task, source, target, units=None):
    ours = world.known[PickTask, task.pk]
    units = ours[source] if units is None else units
    ours.update({source: -units, target: units})
    shift(world, key(task.position), source, target, units)
    return units


@line.action(6)
def pick(world):
    task = world.pick(commands.pick)
    units = world.up_to(world.known[PickTask, task.pk]["allocated"])
    world.send(commands.pick, world.maker, task, pallet_code=task.pallet.pallet_code, quantity=units)
    _advance(world, task, "allocated", "picked", units)


@line.action(0.5)
def pick_short(world):
    task = world.send(commands.short_pick, world.maker, world.pick(commands.short_pick), reason="Not there")
    world.known[OutboundOrder, task.order_id]["needed"] += _advance(world, task, "allocated", "hold")


@line.action(0.4)
def undo_pick(world):
    _advance(world, world.send(commands.undo_pick, world.maker, world.pick(commands.undo_pick)), "picked", "allocated")


@line.action(0.6)
def plan_a_load(world):
    order = world.any_row(OutboundOrder, status__in=["PICKING", "PICKED"], load_plan=None)
    load = LoadPlan.objects.filter(status="PLANNED").first()
    load = load or world.send(commands.create_load, world.maker, warehouse=world.site.warehouse, vehicle="T1")
    world.send(commands.add_orders, world.maker, load, orders=[order])


@follows(PickTask, "dispatch")
def dispatched(world, pk):
    _advance(world, PickTask.objects.get(pk=pk), "picked", None)


@follows(PickTask, "cancel")
def cancelled(world, pk):
    _advance(world, PickTask.objects.get(pk=pk), "allocated", "available")


line.routine(2, commands.approve_count, "checker")
line.routine(0.5, commands.reject_count, "checker")
line.routine(4, commands.load, vehicle="T1")
line.routine(4, commands.dispatch, where={"load_plan": None}, accept_short=True)
line.routine(2, commands.dispatch_load, where={"orders__status": "LOADED"}, accept_short=True)
line.routine(0.2, commands.remove_from_load)
line.routine(0.1, commands.cancel_load)
line.routine(0.4, commands.cancel_order)
