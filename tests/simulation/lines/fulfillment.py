"""Parcels and their freight, for flash purchases and harvests alike."""

from itertools import accumulate
from operator import sub

from apps.cloud.purchases.models.freight import CloudFreightOrder, FreightRefund
from apps.farm.harvest import commands as harvest
from apps.farm.harvest.models import OutputAllocation, OutputBatch
from apps.fulfillment import commands
from apps.fulfillment.models import OutputFreightOrder, Package
from apps.orders.models import BusinessType, Order
from apps.payments.models import Refund
from tests.simulation.lines.dispositions import freight_paid
from tests.simulation.lines.parcels import KINDS, number, shipper
from tests.simulation.lines.payments import any_method
from tests.simulation.model.arithmetic import freight
from tests.simulation.model.books import expect
from tests.simulation.model.delivery import Delivery
from tests.simulation.registry import Line, fen, follows, measure, read, thousandths

line = Line("fulfillment")
# Shop and resale orders have a line of their own.
OTHERS = {"business_type__in": [kind for kind in BusinessType.values if kind not in KINDS]}
THEIR_PARCELS = {"fulfillment__business_type__in": OTHERS["business_type__in"]}


@line.action(6)
def confirm_address(world):
    fulfillment = world.pick(commands.confirm_address, status__in=["awaiting_address", "awaiting_freight"])
    world.send(commands.confirm_address, fulfillment.user, fulfillment, address_id=world.addresses[fulfillment.user_id])


@line.action(15)
def pay_freight(world):
    order = world.pick(commands.pay_output_freight)
    world.send(commands.pay_output_freight, order.user, order, method=any_method(world))


@follows(OutputFreightOrder, "confirm")
def weighed(world, pk):
    order, allocation = read(OutputFreightOrder, pk, "fulfillment__order", "fulfillment__items__output_allocation_id")
    grams = world.known[OutputAllocation, allocation].waiting
    right = world.known[Order, order]
    freight_paid(world, OutputFreightOrder, pk, right, freight(right.plan.tariff, grams, step=1000))


@follows(Refund, "succeed")
def freight_went_back(world, pk):
    """Money that came too late has no origin, and the model never counted it."""
    purpose, source, origin = read(Refund, pk, "payment__purpose", "payment__source_id", "origin_id")
    amount = fen(read(Refund, pk, "amount"))
    for model in (CloudFreightOrder, OutputFreightOrder):
        if origin and purpose == model.purpose:
            world.known[model, source].give_back(amount)
    if origin and purpose == CloudFreightOrder.purpose:
        delivery = world.known[Delivery, read(CloudFreightOrder, source, "fulfillment")]
        if read(FreightRefund, origin, "reason_type") == "lost":
            expect(amount in delivery.freight_parts, "a lost parcel got another share of the freight")
        else:
            rests = accumulate(delivery.freight_parts, sub, initial=delivery.freight)
            expect(amount in rests, "not all that was left of the freight went back")


@line.action(6)
def pack(world):
    fulfillment = world.pick(commands.pack_parcel, **OTHERS)
    grain = 1000 if fulfillment.whole_units else 1
    quantity = world.up_to(thousandths(fulfillment.unpacked_qty) // grain) * grain if world.chance(0.5) else None
    label = _label(world) if world.chance(0.8) else {}
    world.send(
        commands.pack_parcel,
        shipper(world, fulfillment.merchant_id),
        fulfillment,
        quantity=quantity and measure(quantity),
        **label,
    )


def _label(world):
    return {"carrier_code": "SF", "tracking_no": number(world)}


@line.action(5)
def ship(world):
    package = world.pick(commands.ship_package)
    world.send(commands.ship_package, shipper(world, package.fulfillment.merchant_id), package, **_label(world))


@line.action(0.4)
def reship(world):
    package = world.pick(harvest.reship_parcel)
    batch = world.any_row(OutputBatch, status="available", unit_code=package.fulfillment.unit_code)
    world.send(harvest.reship_parcel, world.maker, package, batch=batch, reason="Crushed")


def _contents(world, pk):
    if read(Package, pk, "fulfillment__business_type") in KINDS:
        return None, 0, None
    allocation, quantity, intact = read(
        Package, pk, "fulfillment__items__output_allocation_id", "quantity", "goods_intact"
    )
    return world.known.get((OutputAllocation, allocation)), thousandths(quantity), intact


def _delivery(world, pk):
    return world.known.get((Delivery, read(Package, pk, "fulfillment")))


@follows(Package, "receive")
def arrived(world, pk):
    if delivery := _delivery(world, pk):
        delivery.arrive(int(read(Package, pk, "quantity")))


@follows(Package, "ship")
def left(world, pk):
    share, quantity, _intact = _contents(world, pk)
    if share:
        share.ship(quantity, world.now)
    if delivery := _delivery(world, pk):
        delivery.with_courier += quantity // 1000


@follows(Package, "take_back")
def came_back(world, pk):
    share, quantity, intact = _contents(world, pk)
    if share:
        share.undo("shipped", quantity, intact, world.now)
    if delivery := _delivery(world, pk):
        delivery.with_courier -= quantity // 1000
        delivery.lost += 0 if intact else quantity // 1000


@line.action(3)
def sign(world):
    package = world.pick(commands.receive_package, **THEIR_PARCELS)
    world.send(commands.receive_package, package.fulfillment.user, package)


@line.action(1)
def unpack(world):
    package = world.pick(commands.unpack_package)
    world.send(commands.unpack_package, shipper(world, package.fulfillment.merchant_id), package)


line.routine(0.25, commands.return_package, where=THEIR_PARCELS, goods_intact=True)
line.routine(0.25, commands.return_package, where=THEIR_PARCELS, goods_intact=False)
line.routine(
    4, commands.refund_lost_parcel, where={"goods_intact": False, "fulfillment__refunded_qty": 0, **THEIR_PARCELS}
)
line.routine(1, commands.send_again)
line.routine(0.3, commands.cancel_fulfillment)
