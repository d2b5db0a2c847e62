"""Paying by card. The provider's callbacks come late, twice, out of order, and for orders that have lapsed."""

from apps.core.commands import Context
from apps.demo.models import PlayEntry
from apps.orders import commands as orders
from apps.orders.models import GroupOrder
from apps.payments import commands
from apps.payments.models import Method, OnlineTopUp, Payment, Refund
from apps.wallets.models import Wallet
from tests.simulation import background
from tests.simulation.registry import Line, fen, follows, read, shown, yuan

line = Line("payments")


@line.set_up
def no_callbacks_yet(world):
    world.callbacks = []


def any_method(world):
    return world.one_of([Method.ALIPAY_QR, Method.ALIPAY_WAP]) if world.chance(0.15) else Method.BALANCE


def pay(world, group):
    world.send(orders.pay_order, group.user, group, method=any_method(world))


@line.action(0.7)
def top_up_online(world):
    buyer, amount = world.one_of(world.buyers), world.random.randint(1, 500_000)
    top_up = world.send(commands.start_top_up, buyer, amount=yuan(amount), method=Method.ALIPAY_QR)
    world.known[OnlineTopUp, top_up.pk] = (buyer.pk, amount)


@follows(OnlineTopUp, "credit")
def topped_up(world, pk):
    buyer, amount = world.known[OnlineTopUp, pk]
    world.books["card"][buyer] -= amount
    world.books["wallet"][buyer] += amount


@line.action(0.4)
def return_a_top_up(world):
    wallet = world.any_row(Wallet, online_balance__gt=0)
    amount = world.up_to(fen(wallet.online_balance))
    world.send(commands.return_top_ups, wallet.user, amount=yuan(amount))
    world.books["wallet"][wallet.user_id] -= amount
    world.books["card"][wallet.user_id] += amount


@line.action(15)
def pay_at_the_provider(world):
    payment = world.pick(commands.launch_payment, launched_at=None)
    world.seldom_if(world.now >= payment.close_at)
    world.send(commands.launch_payment, payment.user, payment)
    if world.chance(0.85):
        report = world.providers[payment.provider].book(payment.payment_no, payment.amount, world.now)
        world.callbacks += [(payment, report)] * world.one_of([1, 1, 2])


@line.action(10)
def call_back(world):
    payment, report = callback = world.one_of(world.callbacks)
    world.send(commands.take_payment_callback, None, payment, report=report)
    world.callbacks.remove(callback)


def deliver_callbacks(world):
    """A provider keeps trying until it is heard."""
    with background.working(world):
        while world.callbacks:
            payment, report = world.callbacks.pop()
            commands.take_payment_callback(Context(now=world.now), payment, report=report)


line.routine(1, commands.check_payment, "owner", {"status": "pending"})
line.routine(1, orders.cancel_order, "owner")


@line.action(4)
def pay_later(world):
    group = world.pick(orders.pay_order)
    world.seldom_if(world.now >= group.expires_at)
    pay(world, group)


@follows(GroupOrder, "pay")
def paid(world, pk):
    for order in world.known[GroupOrder, pk]:
        for lot in order.lots:
            lot.sell(world.now)
        order.pay(online=read(GroupOrder, pk, "pay_method") not in (Method.BALANCE, Method.FREE))


@follows(GroupOrder, "cancel")
def cancelled(world, pk):
    for order in world.known[GroupOrder, pk]:
        order.cancel()


@shown("card")
def the_providers_books(world):
    """Not the product's figures, but what it really had charged and refunded."""
    buyers = dict(Payment.objects.values_list("payment_no", "user"))
    buyers.update(Refund.objects.values_list("refund_no", "payment__user"))
    for entry in PlayEntry.objects.all():
        yield buyers[entry.number], fen(entry.amount) * (1 if entry.is_refund else -1)
