"""What land and adoption have in common."""

from apps.accounts.models import Merchant
from apps.farm.rights import allocating
from apps.orders.models import GroupOrder, Order
from tests.simulation.lines.payments import pay
from tests.simulation.lines.shop import new_tariff
from tests.simulation.model import farm
from tests.simulation.registry import measure, yuan


def new_plan(world, build, on, unit, *, weighed=False, **more):
    tariff, template = new_tariff(world, Merchant.platform(), charge_by="weight") if weighed else ((), None)
    promised = world.random.randint(5, 40) * 1000 if unit == "piece" else world.random.randint(5_000, 40_000)
    price, rate = world.random.randint(10_000, 99_999), world.one_of([3333, 4000, 7001])
    terms = {"price": yuan(price), "service_rate": rate, "promised_qty": measure(promised), "promised_unit": unit}
    terms |= {"term_days": world.random.randint(15, 40), "minimum_qty": measure(3000), "freight_template": template}
    plan = build(on, **terms, **more)
    world.known[type(plan), plan.pk] = farm.Plan(price, rate, promised, 2 if unit == "jin" else 1, tariff)
    return plan


def order(world, command, plan, **inputs):
    buyer = world.one_of(world.buyers)
    right = world.send(command, buyer, plan_id=plan.pk, **inputs)
    ours = farm.Right(world.books, buyer.pk, (right.business_type, right.pk), world.known[type(plan), plan.pk])
    world.known[Order, right.order_id], world.known[GroupOrder, right.order.group_order_id] = ours, [ours]
    if world.chance(0.9):
        pay(world, right.order.group_order)


def declare(line, commands, any_asset):
    """`commands` is the module of one kind. `any_asset` takes the world and a right."""

    def reserve(world, command, **inputs):
        right = world.pick(command)
        world.send(command, world.maker, right, asset=any_asset(world, right), **inputs)

    line.action(5)(lambda world: reserve(world, commands.reserve_asset))
    line.action(0.2)(lambda world: reserve(world, commands.reserve_replacement, reason="Better"))

    @line.action(15)
    def confirm(world):
        command = commands.confirm_allocation
        reservation = world.pick(command)
        world.seldom_if(world.now >= reservation.lock_expires_at)
        world.send(command, world.maker, reservation, token=allocating.reservation_token(reservation))

    @line.action(0.9)
    def ask_for_a_refund(world):
        kind = world.one_of([commands.cancel, commands.give_up, commands.give_up, commands.end_early])
        right = world.pick(kind)
        ours, inputs = world.known[Order, right.order_id], {}
        quantity, days = ours.remaining, right.rule_snapshot["term_days"] if kind is commands.cancel else 0
        if kind is commands.give_up:
            grain = 1000 if right.promised_unit == "piece" else 1
            quantity = world.up_to(ours.remaining // grain // world.one_of([1, 3])) * grain
            inputs["quantity"] = measure(quantity)
        world.send(kind, right.user, right, reason="Moving away", **inputs)
        if kind is commands.end_early:
            days = max(0, (right.term_end_at - max(right.term_start_at, world.now)).days)
        ours.request = (quantity, days)

    line.routine(0.15, commands.withdraw_allocation)
    line.routine(0.15, commands.delay_output, days=3, extend_term=True)
    line.routine(1, commands.release_reservation)
    line.routine(0.15, commands.freeze_allocation)
    line.routine(1, commands.unfreeze_allocation)
