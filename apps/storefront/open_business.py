"""What keeps a buyer's account from being closed."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts import resets
from apps.cloud.purchases.belongings import OpenHoldings
from apps.cloud.settlement.belongings import UnpostedPayouts
from apps.cloud.settlement.models import Buyback
from apps.core.display import moment, money
from apps.fulfillment.models import Fulfillment
from apps.incidents.models.plans import Remedy
from apps.incidents.models.recalls import RecallClaim
from apps.incidents.recall.dues import Outcome, due_of, reached_by_recalls, recalls_of
from apps.orders.models import AfterSale, Order
from apps.payments.models import Payment, Refund
from apps.wallets.models import TopUp, Wallet, Withdrawal

# A bank can send a payout back for some days.
BOUNCE_PERIOD = timedelta(days=7)
ENDED_ORDERS = (Order.Status.COMPLETED, Order.Status.CANCELLED, Order.Status.REFUNDED)
ENDED_DELIVERIES = (Fulfillment.Status.COMPLETED, Fulfillment.Status.CANCELLED)


class Obstacle(NamedTuple):
    code: str
    message: str


def _money(user: Any, now: datetime) -> Iterator[Obstacle]:
    wallet = Wallet.objects.filter(user=user).first() or Wallet()
    if wallet.balance:
        message = _("Your balance is ¥%(amount)s. Withdraw or spend it.")
        yield Obstacle("balance", message % {"amount": money(wallet.balance)})
    if wallet.owed:
        yield Obstacle("owed", _("¥%(amount)s is still to be recovered from you.") % {"amount": money(wallet.owed)})
    withdrawals = Withdrawal.objects.filter(user=user)
    paid = withdrawals.filter(status=Withdrawal.Status.SUCCEEDED, paid_at__gt=now - BOUNCE_PERIOD).order_by("paid_at")
    if withdrawals.filter(status__in=Withdrawal.OPEN).exists():
        yield Obstacle("withdrawals", _("A withdrawal has not been paid yet."))
    elif (last := paid.last()) and last.paid_at:
        message = _("The bank can still send your last withdrawal back, until %(time)s.")
        yield Obstacle("withdrawals", message % {"time": moment(last.paid_at + BOUNCE_PERIOD)})
    reviewed = Q(status=TopUp.Status.PENDING_REVIEW)
    if user.top_ups.filter(reviewed).exists() or user.goodwill_credits.filter(reviewed).exists():
        yield Obstacle("credits", _("A credit to your balance is being reviewed."))
    if user.payments.filter(status__in=[Payment.Status.PENDING, Payment.Status.UNRESOLVED]).exists():
        yield Obstacle("payments", _("A payment has no result yet. Most lapse within an hour."))
    unpaid = Refund.objects.filter(payment__user=user).exclude(status=Refund.Status.SUCCEEDED)
    if unpaid.exists() or AfterSale.objects.filter(user=user, status__in=AfterSale.OPEN).exists():
        yield Obstacle("refunds", _("A refund is not finished."))


def _is_owed_for_a_recall(user: Any) -> bool:
    if RecallClaim.objects.filter(order__user=user, status=RecallClaim.Status.WAITING).exists():
        return True
    orders = user.orders.filter(reached_by_recalls())
    dues = (due_of(recall, order) for order in orders for recall in recalls_of(order))
    return any(due and due.outcome == Outcome.NONE for due in dues)


def _goods(user: Any) -> Iterator[Obstacle]:
    if count := user.orders.exclude(status__in=ENDED_ORDERS).count():
        message = _("Unfinished orders: %(count)s. An order ends with its after-sale period, or its farm service.")
        yield Obstacle("orders", message % {"count": count})
    elif Fulfillment.objects.filter(user=user).exclude(status__in=ENDED_DELIVERIES).exists():
        yield Obstacle("deliveries", _("A delivery has not arrived, or is still in its after-sale period."))
    buybacks = Buyback.objects.filter(user=user, status__in=Buyback.OPEN)
    if OpenHoldings().held_for(user) or UnpostedPayouts().held_for(user) or buybacks.exists():
        yield Obstacle("holdings", _("Goods that you consigned have not been paid out in full."))
    if Remedy.objects.filter(user=user, status__in=Remedy.UNSETTLED).exists():
        yield Obstacle("remedies", _("Our offer after an incident has not been settled."))
    if _is_owed_for_a_recall(user):
        yield Obstacle("recalls", _("Goods of yours were recalled. Take the refund, or say that you want none."))


def open_business(user: Any, now: datetime) -> list[Obstacle]:
    found = [*_money(user, now), *_goods(user)]
    if until := resets.held_until(now, user_id=user.pk):
        message = _("Your password or phone was just changed. For your safety, wait until %(time)s.")
        found.append(Obstacle("held", message % {"time": moment(until)}))
    return found
