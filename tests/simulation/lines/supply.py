"""From a merchant's shelf into the warehouse, and back."""

from datetime import timedelta

from apps.accounts.models import Merchant
from apps.catalog.models import Sku
from apps.cloud.supply import commands
from apps.cloud.supply.models import Acquisition, Delivery, Inspection, Supply, SupplyReturn
from tests.cloud.leftovers import clerk
from tests.factories import WarehouseFactory
from tests.simulation.lines.lots import add_stock, new_lot, note_freezes
from tests.simulation.model import flash
from tests.simulation.model.lots import Shelf, end_of, last_good_day
from tests.simulation.registry import Line, follows, read, shown, yuan

line = Line("supply")
POOLS = (
    "undispatched",
    "in_transit",
    "pending_inspection",
    "rejected_held",
    "rejected_returning",
    "cloud_available",
    "allocated_activity",
    "return_pending",
    "returned",
    "platform_acquired",
    "spoilt",
)
# Where a return's units start, travel and end.
ROUTES = {
    SupplyReturn.Kind.ACCEPTED: ("cloud_available", "return_pending", "returned"),
    SupplyReturn.Kind.REFUSED: ("rejected_held", "rejected_returning", None),
}


@line.set_up
def warehouse(world):
    world.warehouse = WarehouseFactory()
    world.clerks = {merchant.pk: clerk(merchant) for merchant in Merchant.objects.exclude(pk=Merchant.platform().pk)}


def held(world, supply_id, pool):
    return world.books["supply"][supply_id, pool]


def _move(world, supply_id, source, target, units, *, to_shelf=False):
    world.books.move("supply", supply_id, source, target, units)
    ours = world.known[Supply, supply_id]
    if to_shelf and source in ("undispatched", "in_transit"):
        ours.restore(Shelf(world.books, ours.goods.sku), units)
    elif to_shelf:
        Shelf(world.books, ours.goods.sku).add(ours.lot, units)


def _stock_up(world, goods, units):
    if Shelf(world.books, goods.sku).for_sale(world.now) < units and world.chance(0.9):
        add_stock(world, goods, units)


@line.action(3)
def apply(world):
    coming = ("undispatched", "in_transit", "cloud_available")
    fresh = [
        ours.id for ours in world.all_of(Supply) if ours.lot and ours.lot.is_on_sale(world.now + timedelta(days=9))
    ]
    world.seldom_if(sum(held(world, pk, pool) for pk in fresh for pool in coming) > 150)
    goods = world.one_of(world.merchandise[:1] * 3 + world.merchandise)
    price, units = world.random.randint(100, goods.price), world.random.randint(30, 120)
    _stock_up(world, goods, units)
    if world.chance(0.4):  # So that the supply takes of two lots.
        add_stock(world, goods, units // 2)
    offer = {"sku": Sku.objects.get(pk=goods.sku), "supply_price": yuan(price), "proposed_qty": units}
    supply = world.send(commands.apply_to_supply, world.maker, **offer)
    world.known[Supply, supply.pk] = flash.Supply(
        supply.pk, goods, price, units, is_own=goods.merchant not in world.clerks
    )


@line.action(15)
def approve(world):
    supply = world.pick(commands.approve_supply)
    ours = world.known[Supply, supply.pk]
    units, charge = ours.quantity - world.one_of([0, 7]), world.one_of([0, 33])
    terms = {"approved_qty": units, "unit_charge": yuan(charge), "delivery_days": 2, "deduction_rules": "Damage"}
    _stock_up(world, ours.goods, units)
    world.send(commands.approve_supply, world.checker, supply, warehouse=world.warehouse, **terms)
    ours.quantity, ours.unit_charge = units, charge


def _with_stock(world, command):
    supply = world.pick(command)
    _stock_up(world, world.known[Supply, supply.pk].goods, world.known[Supply, supply.pk].quantity)
    world.send(command, world.maker, supply)


line.action(15)(lambda world: _with_stock(world, commands.submit_supply))
line.action(15)(lambda world: _with_stock(world, commands.reserve_supply))


@follows(Supply, "reserve")
def reserved(world, pk):
    ours = world.known[Supply, pk]
    note_freezes(world)
    ours.reserve(Shelf(world.books, ours.goods.sku), new_lot(world, read(Supply, pk, "lot"), "supply"), world.now)
    _move(world, pk, None, "undispatched", ours.quantity)


@line.action(15)
def dispatch(world):
    supply = world.pick(commands.dispatch_supply)
    units = world.up_to(held(world, supply.pk, "undispatched"))
    world.known[Delivery, world.send(commands.dispatch_supply, world.maker, supply, quantity=units).pk] = units
    _move(world, supply.pk, "undispatched", "in_transit", units)


@line.action(1)
def cancel_the_rest(world):
    supply = world.send(commands.cancel_remainder, world.maker, world.pick(commands.cancel_remainder), reason="Frost")
    _move(world, supply.pk, "undispatched", None, held(world, supply.pk, "undispatched"), to_shelf=True)


def _judge(world, command, row, source, units, short, *, is_kept=True, **inputs):
    rejected, pending = (world.one_of([0, 0, units // 6]) for _verdict in range(2)) if is_kept else (units - short, 0)
    verdicts = {"accepted_qty": units - short - rejected - pending, "rejected_qty": rejected, "pending_qty": pending}
    ours = world.known[Supply, row.supply_id]
    expires_at = inputs.get("expire_at") or ours.expected_expiry
    world.known[Inspection, world.send(command, world.maker, row, **verdicts, **inputs).pk] = pending
    if source == "in_transit":
        ours.date_delivery(expires_at, is_kept=is_kept)
    for pool, quantity in zip(
        ("cloud_available", "rejected_held", "pending_inspection"), verdicts.values(), strict=True
    ):
        _move(world, row.supply_id, source, pool, quantity)
    _move(world, row.supply_id, source, None, short, to_shelf=True)


@line.action(15)
def inspect(world):
    delivery = world.pick(commands.inspect_delivery)
    units, ours, pack = world.known[Delivery, delivery.pk], world.known[Supply, delivery.supply_id], {}
    if (life := ours.goods.shelf_life) and world.chance(0.5):
        pack["expire_at"] = end_of(last_good_day(world.random.randint(life * 2 // 3, life), world.now))
        pack["every_pack_checked"] = True
    expires_at = pack.get("expire_at") or ours.expected_expiry
    is_kept = world.chance(0.1 if expires_at and expires_at <= world.now else 0.97)
    short = world.one_of([0, 0, units // 10])
    _judge(world, commands.inspect_delivery, delivery, "in_transit", units, short, is_kept=is_kept, **pack)


@line.action(1.5)
def write_off(world):
    pools = {"cloud_available": "spoilt", "pending_inspection": None, "rejected_held": None}
    spoilt = [ours for ours in world.all_of(Supply) if ours.lot and not ours.lot.can_leave(world.now)]
    ours = world.one_of(ours for ours in spoilt if any(held(world, ours.id, pool) for pool in pools))
    promised = Acquisition.objects.filter(supply=ours.id, supply_return=None, status__in=Acquisition.OPEN)
    world.send(commands.write_off_supply, world.maker, Supply.objects.get(pk=ours.id), reason="Destroyed")
    staying = {"cloud_available": sum(world.known[Acquisition, row.pk][0] for row in promised)}
    for pool, target in pools.items():
        units = max(0, held(world, ours.id, pool) - staying.get(pool, 0))
        _move(world, ours.id, pool, target, units)
        ours.lose(world.books, units)


@line.action(5)
def inspect_again(world):
    earlier = world.pick(commands.reinspect)
    _judge(world, commands.reinspect, earlier, "pending_inspection", world.known[Inspection, earlier.pk], 0)


@line.action(1)
def request_return(world):
    kind = world.one_of(ROUTES)
    start, under_way, _end = ROUTES[kind]
    supply = world.pick(commands.request_return, **{f"{start}_qty__gt": 0})
    units = world.up_to(min(8, held(world, supply.pk, start)))
    row = world.send(commands.request_return, world.maker, supply, kind=kind, quantity=units, reason="Unsold")
    world.known[SupplyReturn, row.pk] = {"sent": units, "received": units}
    _move(world, supply.pk, start, under_way, units)


@line.action(0.3)
def discard(world):
    supply = world.pick(commands.discard_refused, rejected_held_qty__gt=0)
    units = world.up_to(held(world, supply.pk, "rejected_held"))
    world.send(commands.discard_refused, world.maker, supply, quantity=units, reason="Rotten")
    _move(world, supply.pk, "rejected_held", None, units)
    world.known[Supply, supply.pk].lose(world.books, units)


@line.action(3)
def sign_or_dispute(world):
    row = world.pick(commands.sign_return)
    ours, signer = world.known[SupplyReturn, row.pk], world.clerks.get(row.merchant_id, world.maker)
    if world.chance(0.5):
        world.send(commands.sign_return, signer, row)
        ours["received"] = ours["sent"]
    else:
        units = world.random.randrange(ours["sent"])
        world.send(commands.dispute_return, signer, row, received_qty=units, reason="Short")
        ours["received"] = units


@follows(SupplyReturn, "cancel", "complete")
def return_ended(world, pk):
    supply_id, kind, status = read(SupplyReturn, pk, "supply", "kind", "status")
    ours, (start, under_way, end) = world.known[SupplyReturn, pk], ROUTES[kind]
    received = 0 if status == SupplyReturn.Status.CANCELLED else ours["received"]
    _move(world, supply_id, under_way, end, received, to_shelf=True)
    rest = {commands.write_off_difference: None, commands.execute_acquisition: "platform_acquired"}
    _move(world, supply_id, under_way, rest.get(world.command, start), ours["sent"] - received)
    if world.command is commands.write_off_difference:
        world.known[Supply, supply_id].lose(world.books, ours["sent"] - received)


@line.action(0.5)
def prepare_acquisition(world):
    supply = world.pick(commands.prepare_acquisition, cloud_available_qty__gt=0)
    world.seldom_if(not world.known[Supply, supply.pk].lot.is_on_sale(world.now))
    units, price = world.random.randint(1, 6), world.up_to(world.known[Supply, supply.pk].price)
    terms = {"quantity": units, "unit_price": yuan(price), "reason": "Agreed"}
    world.known[Acquisition, world.send(commands.prepare_acquisition, world.maker, supply, **terms).pk] = (units, price)


@line.action(2)
def compensate(world):
    row = world.pick(commands.compensate_loss)
    ours, supply = world.known[SupplyReturn, row.pk], world.known[Supply, row.supply_id]
    price = 0 if supply.is_own else world.up_to(supply.price)
    acquisition = world.send(commands.compensate_loss, world.maker, row, unit_price=yuan(price), reason="Lost")
    world.known[Acquisition, acquisition.pk] = (ours["sent"] - ours["received"], price)


@line.action(3)
def acquire(world):
    row = world.pick(commands.execute_acquisition)
    world.seldom_if(not (row.supply_return_id or world.known[Supply, row.supply_id].lot.is_on_sale(world.now)))
    world.send(commands.execute_acquisition, world.maker, row)


@follows(Acquisition, "execute")
def acquired(world, pk):
    supply_id, lost_in, sku = read(Acquisition, pk, "supply", "supply_return", "target_sku")
    units, price = world.known[Acquisition, pk]
    world.books["merchant"][world.known[Supply, supply_id].goods.merchant] += units * price
    world.books["gained"]["cloud"] -= units * price
    if not lost_in:
        _move(world, supply_id, "cloud_available", "platform_acquired", units)
        Shelf(world.books, sku).add(world.known[Supply, supply_id].lot, units)


line.routine(0.7, commands.reject_supply, "checker")
line.routine(0.5, commands.withdraw_supply)
line.routine(3, commands.dispatch_return, handover_method="collected")
line.routine(0.5, commands.cancel_return)
line.routine(1, commands.keep_difference)
line.routine(2, commands.write_off_difference)
line.routine(3, commands.approve_acquisition, "checker")
line.routine(0.5, commands.reject_acquisition, "checker")
line.routine(0.4, commands.cancel_acquisition)


@shown("supply")
def pools(world):
    return (((supply.pk, pool), getattr(supply, f"{pool}_qty")) for supply in Supply.objects.all() for pool in POOLS)
