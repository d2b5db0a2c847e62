"""Each batch's and line's result, and the terms of the equation that the books must balance by."""

from collections import Counter
from datetime import timedelta

from apps.accounts.models import Merchant
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.demo.models import PlayEntry
from apps.fulfillment.models import OutputFreightOrder
from apps.orders.models import GroupOrder, Order
from apps.payments.models import BEIJING, DailyBill, Payment, Refund
from apps.reports.earnings.book import Book
from apps.reports.earnings.report import figures_by
from apps.reports.equation import equation
from apps.reports.owed.debts import IN_GOODS, debts
from apps.reports.periods import Period
from tests.simulation.model import earnings
from tests.simulation.model.arithmetic import at_rate
from tests.simulation.registry import fen, shown

FREIGHT = {model.purpose: model for model in (CloudFreightOrder, OutputFreightOrder)}


def _paid_orders(world):
    return [order for order in world.all_of(Order) if order.purse is not None]


def _fees(world):
    """By earner, from the provider's own books, for the days whose bills have been read."""
    read = set(DailyBill.objects.exclude(fee_amount=None).values_list("provider", "day"))
    payments = {payment.payment_no: payment for payment in Payment.objects.exclude(provider="balance")}
    payments |= {number: payments[of] for number, of in _refunds()}
    daily, fees = Counter(), Counter()
    for entry in PlayEntry.objects.all():
        if (entry.provider, day := entry.at.astimezone(BEIJING).date()) in read:
            fee = at_rate(fen(entry.amount), earnings.FEE_RATE)
            daily[payments[entry.number], day] += -fee if entry.is_refund else fee
    for (payment, _day), fee in daily.items():
        orders = []
        if payment.accepted and payment.purpose == "order":
            orders = world.known[GroupOrder, payment.source_id]
        elif payment.accepted and payment.purpose in FREIGHT:
            orders = [world.known[FREIGHT[payment.purpose], payment.source_id].order]
        for earner, share in earnings.fee_shares(fee, orders):
            fees[earner] += share
    return fees


def _refunds():
    return Refund.objects.exclude(payment__provider="balance").values_list("refund_no", "payment__payment_no")


def _expected(world):
    money, outside = earnings.results(world.books, world.all_of(Batch), _paid_orders(world), Merchant.platform().pk)
    for model in FREIGHT.values():
        for freight in world.all_of(model):
            money[earnings.earners(freight.order)[0][0]] += freight.amount
    money.subtract(_fees(world))
    return money, outside


@shown("result")
def results(world):
    expected, (money, outside) = world.books["result"], _expected(world)
    expected.clear()
    for earner in {**money, **outside}:  # The order of a set would depend on the ids.
        for key in ("cloud", ("batch", earner)) if isinstance(earner, int) else (earner,):
            expected[key] += money[earner] - outside[earner]
    book = Book(Period.of_days(world.now.date() - timedelta(days=3650), world.now.astimezone(BEIJING).date()))
    yield from ((line, fen(figures.result)) for line, figures in figures_by(book, "line").items())
    yield from ((("batch", pk), fen(figures.result)) for pk, figures in figures_by(book, "batch_id").items() if pk)


@shown("equation")
def terms(world):
    books, platform, orders = world.books, Merchant.platform().pk, _paid_orders(world)

    def to_others(kind):
        return sum(amount for merchant, amount in books[kind].items() if merchant != platform)

    claims = sum(earnings.claim(batch, orders) for batch in world.all_of(Batch))
    owed = books["wallet"].total() + to_others("merchant") + to_others("locked") + books["withdrawing"].total() + claims
    cash = books["bank"].total() - books["card"].total() - _fees(world).total()
    books["equation"] = Counter({"cash": cash, "owed": owed, "owed, by its page": owed})
    books["equation"]["earned"] = _expected(world)[0].total()
    found = equation()
    yield from (("cash", fen(found.came_in - found.went_out)), ("owed", fen(found.owed)), ("earned", fen(found.earned)))
    yield "owed, by its page", sum(fen(debt.total) for debt in debts() if debt.due != IN_GOODS)
