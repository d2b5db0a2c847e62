"""Money in less money out equals what is owed plus what was earned. No term is worked out from the others."""

from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet, Sum

from apps.core.types.money import ZERO, round_money
from apps.payments.models import DailyBill, Payment, Provider, Refund
from apps.reports.earnings.book import Book
from apps.reports.earnings.items import PAID_OUTSIDE, RESULT
from apps.reports.owed.debts import to_buyers, to_holders, to_merchants
from apps.reports.periods import ALL_TIME
from apps.wallets.models import Bill, MerchantBill, TopUp, Withdrawal

# The debts that are summaries of bills, which the equation reads in their place.
IN_BILLS = ("wallets", "balances", "locked")


class Equation(NamedTuple):
    came_in: Decimal
    went_out: Decimal
    owed: Decimal
    # Before the costs that were paid outside the product.
    earned: Decimal

    @property
    def gap(self) -> Decimal:
        return self.came_in - self.went_out - self.owed - self.earned


def _sums(rows: QuerySet, *columns: Any) -> list[Decimal]:
    sums = rows.aggregate(**{f"sum{place}": column for place, column in enumerate(columns)})
    return [round_money(total or ZERO) for total in sums.values()]


def equation() -> Equation:
    """Read it in one snapshot. What the platform withdraws from its own wallet stays its own, and so is left out."""
    is_opening = Q(bill_type=Bill.Type.OPENING)
    wallets, carried_over = _sums(Bill.objects.all(), Sum("amount"), Sum("amount", filter=is_opening))
    merchants, merchants_carried_over = _sums(
        MerchantBill.objects.filter(wallet__merchant__is_platform=None),
        Sum(F("amount") + F("locked_change")),
        Sum("amount", filter=is_opening),
    )
    came_in = (
        Payment.objects.filter(status=Payment.Status.SUCCEEDED).exclude(provider=Provider.BALANCE),
        TopUp.objects.filter(status=TopUp.Status.SUCCEEDED),
    )
    went_out = (
        Refund.objects.filter(status=Refund.Status.SUCCEEDED, bill=None),
        Withdrawal.objects.filter(status=Withdrawal.Status.SUCCEEDED, merchant__is_platform=None),
    )
    others = [debt for debt in (*to_buyers(), *to_holders(), *to_merchants()) if debt.code not in IN_BILLS]
    return Equation(
        came_in=carried_over + merchants_carried_over + sum(_total(rows) for rows in came_in),
        went_out=_total(DailyBill.objects.all(), "fee_amount") + sum(_total(rows) for rows in went_out),
        owed=wallets + merchants + sum(debt.total for debt in others),
        earned=ZERO + Book(ALL_TIME).total(set(RESULT) - set(PAID_OUTSIDE)),
    )


def _total(rows: QuerySet, column: str = "amount") -> Decimal:
    return _sums(rows, Sum(column))[0]
