"""The overseas warehouse: containers, pallets and their moves."""

from datetime import timedelta
from unittest.mock import patch

from django.db.models import Q

from apps.core.background.jobs import run_job
from apps.overseas.inventory import commands, ledger, lists
from apps.overseas.inventory.models import Carton, InboundPlan, Move, PlanPallet, Position, RepairCase, StockPallet
from apps.overseas.inventory.models.stock import BUCKETS
from apps.overseas.resources import commands as resources
from apps.overseas.resources.models import Pallet
from tests.overseas.site import Site
from tests.simulation import background
from tests.simulation.faults import LostConnectionError
from tests.simulation.model.books import expect
from tests.simulation.registry import Line, follows, hears, read, shown

line = Line("receiving")
SLOTS = [f"B{number}" for number in range(1, 9)]


@line.set_up
def site(world):
    world.site, world.places = Site(*SLOTS), {}


def shift(world, position, source, target, units):
    """A position is a pallet, a receipt and a SKU."""
    world.books.move("position", position, source, target, units)


def key(position):
    return position.pallet_id, position.plan_id, position.sku_id


@line.action(1)
def announce(world):
    cartons = [(world.one_of(["MUG", "LAMP"]), world.random.randint(5, 40)) for _ in range(world.random.randint(1, 3))]
    lines = lists.typed_cartons("\n".join(f"{sku} 1 {units}" for sku, units in cartons))
    customer = world.one_of([world.site.acme, world.site.acme, world.site.beta])
    container = {"container_no": "BOX", "allow_duplicate": True}
    plan = world.send(commands.create_plan, world.maker, customer=customer, lines=lines, **container)
    for pk, (_sku, units) in zip(plan.cartons.order_by("pk").values_list("pk", flat=True), cartons, strict=True):
        world.known[Carton, pk] = {"expected": units}


@line.action(5)
def add_pallet(world):
    """Mostly a new one; else one that is in use or was emptied."""
    plan = world.any_row(InboundPlan, ~Q(pallets__status="RECEIVING"), cartons__status="EXPECTED", status="RECEIVING")
    code = world.any_row(StockPallet).pallet_code if world.chance(0.3) else f"P{len(world.history)}"
    entry = world.send(commands.add_pallet, world.maker, plan, pallet_code=code)
    if not entry.already_placed:
        world.places[entry.pallet_id] = "RECEIVING"


def _open_pallet(world, **where):
    return world.any_row(PlanPallet, status="RECEIVING", plan__status="RECEIVING", **where)


@line.action(12)
def scan(world):
    entry = _open_pallet(world, plan__cartons__status="EXPECTED")
    carton = world.any_row(Carton, plan=entry.plan_id, status="EXPECTED")
    ours = world.known[Carton, carton.pk]
    units, damaged = ours["expected"] - world.one_of([0, 0, 1]), world.one_of([0, 0, 2])
    found = {"carton_code": carton.carton_code, "quantity": units, "damaged_qty": damaged}
    world.send(commands.scan_carton, world.maker, entry.plan, pallet_code=str(entry.pallet), **found)
    ours.update(position=(entry.pallet_id, entry.plan_id, carton.sku_id), units=units, damaged=damaged)
    shift(world, ours["position"], None, "receiving", units)


@line.action(0.5)
def undo_scan(world):
    carton = world.any_row(Carton, status="SCANNED")
    world.send(commands.undo_scan, world.maker, carton.plan, carton_code=carton.carton_code)
    ours = world.known[Carton, carton.pk]
    shift(world, ours["position"], "receiving", None, ours["units"])


@line.action(4)
def post(world):
    entry = _open_pallet(world, plan__cartons__status="SCANNED")
    world.send(commands.post_pallet, world.maker, entry.plan, pallet_code=str(entry.pallet))


@follows(Carton, "post")
def posted(world, pk):
    ours = world.known[Carton, pk]
    shift(world, ours["position"], "receiving", "available", ours["units"] - ours["damaged"])
    shift(world, ours["position"], "receiving", "hold", ours["damaged"])


def _any_place(world):
    free = [slot for slot in SLOTS if slot not in world.places.values()]
    return world.one_of(free if free and world.chance(0.75) else [*SLOTS, "A0", "A0", "A0"])


def _move(world, **where):
    pallet = world.pick(commands.move_pallet, in_use=True, **where)
    world.seldom_if(
        any(
            units
            for (at, bucket), units in world.books["position"].items()
            if at[0] == pallet.pk and bucket in ("receiving", "allocated", "picked")
        )
    )
    command = world.one_of([commands.move_pallet, commands.move_by_pda])
    override = {"override": True, "reason": "Urgent"} if command is commands.move_pallet and world.chance(0.5) else {}
    world.send(command, world.maker, pallet, location_code=_any_place(world), **override)


line.action(1.5)(_move)
line.action(4)(lambda world: _move(world, warehouse_location_code="RECEIVING"))


@line.action(0.3)
def move_during_an_outage(world):
    """The stock's side keeps failing, so the move is undone, or left to a person."""
    with patch.object(ledger, "relocate", side_effect=LostConnectionError(2013, "injected")):
        try:
            _move(world)
        finally:
            for _attempt in range(world.random.randint(0, 4)):
                world.now += timedelta(minutes=2)
                with background.working(world, "saga", 12):
                    run_job("overseas.resume_moves", world.now)


@follows(Move, "commit")
def moved(world, pk):
    pallet, target = read(Move, pk, "pallet", "target_code")
    world.places[pallet] = target


@hears("overseas.repair_needed")
def case_opened(world, pk):
    """A failure may leave a move stuck or a lock unclaimed. It must never make two records disagree."""
    findings = read(RepairCase, pk, "finding_codes")
    expect(findings in ("REPORTED", "STUCK_MOVE", "ORPHAN_LOCK"), f"a pallet's records disagree: {findings}")


@line.action(3)
def repair(world):
    case = world.pick(commands.repair_pallet)
    stocked = any(
        units for ((pallet, *_), _bucket), units in world.books["position"].items() if pallet == case.pallet_id
    )
    place = _any_place(world) if stocked or case.pallet.plan_pallets.filter(status="RECEIVING") else ""
    world.send(commands.repair_pallet, world.maker, case, reason="Went and looked", location_code=place)
    world.places[case.pallet_id] = place


@line.action(1.5)
def block_or_clear_a_slot(world):
    slot = world.site.slot(world.one_of(SLOTS))
    world.seldom_if(slot.enabled)
    if slot.enabled:
        world.send(resources.report_blocked, world.maker, slot, reason="Spill")
    else:
        world.send(resources.enable_location, world.maker, slot)


line.routine(8, commands.confirm_arrival)
line.routine(1, commands.complete_plan, where={"cartons__status": "POSTED"}, accept_shortage=True)
line.routine(0.1, commands.cancel_plan)
line.routine(0.1, commands.report_misplaced)
line.routine(1, commands.resume_move)


@shown("position")
def stock(world):
    return (((key(row), bucket), getattr(row, f"{bucket}_qty")) for row in Position.objects.all() for bucket in BUCKETS)


@shown("place")
def places(world):
    """Both sides' records of each pallet that holds goods, unless a person has been asked to look for it."""
    expect(not Move.objects.filter(status__in=Move.OPEN).exists(), "a move was left half done")
    stocked = {pallet for ((pallet, *_), _bucket), units in world.books["position"].items() if units}
    sound = dict(
        StockPallet.objects.filter(pk__in=stocked, needs_repair=False).values_list("pk", "warehouse_location_code")
    )
    taken = [world.places[pallet] for pallet in sound if world.places[pallet] in SLOTS]
    expect(len(taken) == len(set(taken)), "two pallets stand in one slot")
    world.books["place"].clear()
    world.books["place"].update({(pallet, world.places[pallet]): 2 for pallet in sound})
    physical = Pallet.objects.filter(pk__in=sound).values_list("pk", "location__location_code")
    return ((place, 1) for place in [*sound.items(), *physical])
