"""Each account's opening balance, movements and closing balance for a period, from its journal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.cloud.payables.adjusting.recalls import CHARGES
from apps.cloud.payables.debts import still_to_deduct
from apps.cloud.payables.models import Payable
from apps.core.display import admin_for, money
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import has_whole_domain
from apps.core.types.money import ZERO, round_money
from apps.fulfillment.models import ParcelLoss
from apps.payments.models import DailyBill, Discrepancy, Payment, Provider, Refund
from apps.reports.periods import Period, today
from apps.wallets.models import Bill, MerchantBill, TopUp, Withdrawal


class Movement(NamedTuple):
    label: Any
    entries: int
    amount: Decimal
    # Each has its part of the amount in `figure`.
    rows: QuerySet


@dataclass
class Account:
    code: str
    title: Any
    period: Period
    opening: Decimal = ZERO
    movements: dict[str, Movement] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def closing(self) -> Decimal:
        return self.opening + sum(movement.amount for movement in self.movements.values())

    def add(self, code: str, label: Any, rows: QuerySet, at: str, column: str = "amount", sign: int = 1) -> None:
        start, end = self.period.bounds(rows, at)
        before = Q(**{f"{at}__lt": start})
        sums = rows.filter(**{f"{at}__lt": end}).aggregate(
            before=Sum(column, filter=before, default=ZERO),
            during=Sum(column, filter=~before, default=ZERO),
            entries=Count("pk", filter=~before & ~Q(**{column: 0})),
        )
        self.opening += sign * round_money(sums["before"])
        if sums["entries"]:
            listed = self.period.within(rows, at).exclude(**{column: 0}).annotate(figure=sign * F(column))
            amount = ZERO + sign * round_money(sums["during"])
            self.movements[code] = Movement(label, sums["entries"], amount, listed.order_by(at, "pk"))


def _of_bills(name: str, title: str, period: Period, bills: QuerySet, column: str = "amount") -> Account:
    account = Account(name, title, period)
    for code, label in bills.model.Type.choices:
        account.add(code, label, bills.filter(bill_type=code), "created_at", column)
    return account


def _recall_charges(request: HttpRequest) -> Iterator[str]:
    page = admin_for(request, Payable)
    if page and (owed := still_to_deduct(page.get_queryset(request).filter(pk__in=CHARGES.all()))):
        note = _("Approved recall charges that have yet to be posted to suppliers, as of today: %(amount)s.")
        yield note % {"amount": money(owed)}


def _merchants(request: HttpRequest, period: Period, bills: QuerySet) -> list[Account]:
    balance = _of_bills("balances", _("Merchant money: balance"), period, bills)
    commission = period.within(bills, "created_at").aggregate(total=Sum("commission", default=ZERO))["total"]
    note = _("Released order money is net of the platform's commission, which was %(amount)s.")
    balance.notes.append(note % {"amount": money(commission)})
    locked = _of_bills("locked", _("Merchant money: locked"), period, bills, "locked_change")
    if bills.filter(wallet__merchant__is_platform=True).exists():
        locked.notes.append(
            _("Both of the merchants' accounts include the platform's own shop, to which nothing is owed.")
        )
    if period.start <= today() < period.end:
        balance.notes.extend(_recall_charges(request))
    return [balance, locked]


def _channel(period: Period, provider: Provider) -> Account:
    account = Account(provider.value, provider.label, period)
    payments = Payment.objects.filter(provider=provider, status=Payment.Status.SUCCEEDED)
    purposes = dict(Payment._meta.get_field("purpose").flatchoices)
    for code in payments.order_by("purpose").values_list("purpose", flat=True).distinct():
        label = _("Received: %(purpose)s") % {"purpose": purposes.get(code, code)}
        account.add(code, label, payments.filter(purpose=code), "paid_at")
    refunds = Refund.objects.filter(payment__provider=provider, manual_reference="", bill=None)
    account.add("refunds", _("Refunds completed"), refunds, "succeeded_at", sign=-1)
    bills = DailyBill.objects.filter(provider=provider)
    account.add("fees", _("Provider's fees, by daily bill"), bills.exclude(fee_amount=None), "day", "fee_amount", -1)

    account.notes.append(_("The balance is all takings so far, net. Transfers to the bank are not recorded here."))
    if unread := period.within(bills, "day").filter(fee_amount=None).count():
        account.notes.append(_("Daily bills not yet read, whose fees are missing: %(count)s.") % {"count": unread})
    if differing := _open_differences(period, provider).count():
        account.notes.append(_("Differences from its bills still to be looked into: %(count)s.") % {"count": differing})
    return account


def _open_differences(period: Period, provider: Provider) -> QuerySet:
    """Those that bear on its balances. One from a bill belongs to that bill's day, however late it was found."""
    earlier = Q(daily_bill__day__lt=period.end) | Q(daily_bill=None, created_at__lt=period.moments[1])
    return Discrepancy.objects.filter(earlier, provider=provider, status=Discrepancy.Status.UNRESOLVED)


def _withdrawals(period: Period) -> Account:
    """Their money has left a balance, and not yet the bank."""
    account, rows = Account("withdrawals", _("Withdrawals on their way"), period), Withdrawal.objects.all()
    account.add("requested", _("Withdrawals requested"), rows, "created_at")
    account.add("paid", _("Withdrawals paid out"), rows, "paid_at", sign=-1)
    account.add("returned", _("Returned to the balance unpaid"), rows.filter(paid_at=None), "returned_at", sign=-1)
    return account


def _refunds(period: Period) -> Account:
    account = Account("refunds", _("Refunds on their way"), period)
    rows = Refund.objects.exclude(payment__provider=Provider.BALANCE)
    account.add("granted", _("Refunds of online payments granted"), rows, "created_at")
    account.add("completed", _("Refunds completed"), rows, "succeeded_at", sign=-1)
    return account


def _by_hand(period: Period) -> Account:
    account = Account("by-hand", _("Transfers made by hand"), period)
    account.add(
        "top-ups", _("Manual top-ups credited"), TopUp.objects.filter(status=TopUp.Status.SUCCEEDED), "reviewed_at"
    )
    paid = Withdrawal.objects.exclude(paid_at=None)
    account.add("paid", _("Withdrawals paid out"), paid, "paid_at", sign=-1)
    account.add("bounced", _("Payouts that the bank sent back"), paid, "returned_at")
    account.add(
        "refunds", _("Refunds paid by hand"), Refund.objects.exclude(manual_reference=""), "succeeded_at", sign=-1
    )
    return account


def _parcel_losses(period: Period) -> Account:
    account = Account("parcels", _("The platform's losses on parcels"), period)
    losses = ParcelLoss.objects.filter(merchant=None)
    account.add("goods", _("Goods lost"), losses, "created_at", "cost_amount", -1)
    account.add("freight", _("Freight refunded for lost parcels"), losses, "created_at", "freight_amount", -1)
    account.notes.append(_("Flash goods count at their supply price. The money itself moves in the accounts above."))
    return account


def accounts(request: HttpRequest, period: Period) -> Iterator[Account]:
    """Those whose records this person may see. Only merchants' money can be narrowed by a scope."""

    def may_see(*models: Any) -> bool:
        return has_whole_domain(request.user, Domain.FINANCE) and all(admin_for(request, model) for model in models)

    if may_see(Bill):
        yield _of_bills("wallets", _("Buyers' wallets"), period, Bill.objects.all())
    if page := admin_for(request, MerchantBill):
        bills = page.get_queryset(request)
        if may_see() or bills.exists():
            yield from _merchants(request, period, bills)
    if may_see(Withdrawal):
        yield _withdrawals(period)
    if may_see(Payment, Refund, DailyBill):
        yield _refunds(period)
        yield from (_channel(period, provider) for provider in Provider if provider != Provider.BALANCE)
    if may_see(TopUp, Withdrawal, Refund):
        yield _by_hand(period)
    if may_see(ParcelLoss):
        yield _parcel_losses(period)
