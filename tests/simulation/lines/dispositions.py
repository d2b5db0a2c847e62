"""Shipping home, picking up or consigning."""

from datetime import timedelta

from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.cloud.purchases.models.pickups import Pickup, PickupVerification
from apps.cloud.purchases.pickup import commands as pickups
from apps.cloud.purchases.pickup.vouchers import voucher_code
from apps.cloud.purchases.shipping import commands as shipping
from apps.orders.models import Order
from apps.payments.models import Method
from tests.fulfillment.deliveries import saved_address
from tests.simulation.lines.lots import leave
from tests.simulation.lines.payments import any_method
from tests.simulation.model.arithmetic import freight
from tests.simulation.model.delivery import Delivery
from tests.simulation.model.orders import Charge, Refund
from tests.simulation.registry import Line, follows, read

line = Line("dispositions")


@line.set_up
def addresses(world):
    world.addresses = {buyer.pk: saved_address(buyer).pk for buyer in world.buyers}


line.routine(3, choose_disposition, "owner", disposition="consign")


@follows(Purchase, "consign")
def consigned(world, pk):
    world.known[Purchase, pk].consign()


@line.action(1.5)
def choose_pickup(world):
    purchase = world.pick(choose_disposition)
    world.send(choose_disposition, purchase.user, purchase, disposition="pickup", pickup_point_id=world.pickup_point.pk)
    world.known[Purchase, purchase.pk].go_to("to collect")


@line.action(1.5)
def hand_over(world, pickup=None):
    pickup = pickup or world.pick(pickups.verify_pickup)
    ours = world.known[Purchase, pickup.cloud_order_item_id]
    units = world.up_to(ours.held)
    world.send(pickups.verify_pickup, world.maker, pickup, voucher_code=voucher_code(pickup), quantity=units)
    world.known[PickupVerification, pickup.verifications.latest("pk").pk] = (ours, units)
    leave(world, ours.batch.lot)
    ours.collect(units)


@line.action(0.3)
def reverse_a_handover(world):
    entry = world.pick(pickups.reverse_verification, created_at__gt=world.now - timedelta(days=3))
    world.send(pickups.reverse_verification, world.maker, entry, reason="Wrong buyer")
    ours, units = world.known[PickupVerification, entry.pk]
    ours.collect(-units)


@line.action(0.3)
def extend(world):
    pickup = world.pick(pickups.extend_pickup)
    world.send(pickups.extend_pickup, world.maker, pickup, expires_at=world.now + timedelta(days=3))


@line.action(0.3)
def refund_uncollected(world):
    pickup = world.pick(pickups.refund_overdue_pickup)
    request = world.send(pickups.refund_overdue_pickup, world.maker, pickup, reason="Never came")
    ours = world.known[Order, request.order_id]
    ours.request = Refund({ours.batch.supply.goods.sku: ours.held})


line.routine(0.2, pickups.reissue_voucher, "owner", {"status__in": Pickup.OPEN})


@line.action(1.5)
def ship_home(world):
    purchase = world.pick(shipping.ship_home)
    world.send(shipping.ship_home, purchase.user, purchase, address_id=world.addresses[purchase.user_id])


@line.action(15)
def pay_freight(world):
    order = world.pick(shipping.pay_freight)
    world.send(shipping.pay_freight, order.user, order, method=any_method(world))


line.routine(1, shipping.close_freight, "owner")
line.routine(0.15, shipping.refund_freight_order, where={"status": "confirmed"})


def freight_paid(world, model, pk, order, fee):
    buyer, method = read(model, pk, "user", "pay_type")
    world.known[model, pk] = charge = Charge(world.books, buyer, fee)
    charge.order = order
    charge.pay(online=bool(fee) and method != Method.BALANCE)


@follows(CloudFreightOrder, "confirm")
def on_its_way(world, pk):
    ours = world.known[Purchase, read(CloudFreightOrder, pk, "cloud_order_item")]
    freight_paid(world, CloudFreightOrder, pk, ours, freight(ours.batch.supply.goods.tariff, ours.held))
    fulfillment, merchant = read(CloudFreightOrder, pk, "fulfillment", "fulfillment__merchant")
    ours.delivery = Delivery(ours.held, world.known[CloudFreightOrder, pk].amount, by_platform=not merchant)
    world.known[Delivery, fulfillment] = ours.delivery
    ours.hand_over(ours.held)
