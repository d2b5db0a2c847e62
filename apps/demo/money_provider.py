"""The demo has no payment provider. This stands in for one while a story plays, and no setting can select it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from unittest.mock import patch

from django.http import HttpResponse

from apps.core.commands import Context
from apps.core.types.money import at_rate
from apps.payments import drivers
from apps.payments.drivers.base import BadCallbackError, Cashier, OnlineDriver, ProviderError, Report, State
from apps.payments.models import BEIJING, Method, Payment, Provider, Refund

FEE_RATE = 60


class StandIn(OnlineDriver):
    # No real driver has this account, so none ever sends a demo row to its provider.
    account = "demo"

    def __init__(self, provider: str) -> None:
        self.provider = provider
        self.done: dict[str, Report] = {}
        # Payment number -> the error that calls about it get.
        self.trouble: dict[str, str] = {}

    def book(self, number: str, amount: Decimal, at: datetime, *, is_refund: bool = False) -> Report:
        fee = at_rate(amount, FEE_RATE) * (-1 if is_refund else 1)
        report = Report(number, State.DONE, amount, f"DEMO{len(self.done) + 1:012}", at, is_refund, fee=fee)
        return self.done.setdefault(number, report)

    def _require_working(self, payment: Payment) -> None:
        if error := self.trouble.get(payment.payment_no):
            raise ProviderError(error)

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        return Cashier(qr_code=payment.payment_no)

    def query(self, payment: Payment) -> Report:
        self._require_working(payment)
        return self.done.get(payment.payment_no) or Report(payment.payment_no, State.WAITING)

    def close(self, payment: Payment) -> None:
        self._require_working(payment)

    def refund(self, ctx: Context, refund: Refund) -> Report:
        self._require_working(refund.payment)
        return self.book(refund.refund_no, refund.amount, ctx.now, is_refund=True)

    def query_refund(self, refund: Refund) -> Report:
        return self.done.get(refund.refund_no) or Report(refund.refund_no, State.ABSENT, is_refund=True)

    def daily_bill(self, day: date) -> list[Report]:
        return [line for line in self.done.values() if line.at and line.at.astimezone(BEIJING).date() == day]

    def read_callback(self, headers: Mapping[str, str], body: bytes) -> Report:
        raise BadCallbackError("The demo takes no callbacks.")

    def answer_callback(self, problem: str = "") -> HttpResponse:
        return HttpResponse(status=404)


@contextmanager
def stand_ins() -> Iterator[dict[str, StandIn]]:
    """In this process only, and in place of any real drivers."""
    providers: dict[str, StandIn] = {name: StandIn(name) for name in (Provider.WECHAT, Provider.ALIPAY)}
    with patch.multiple(drivers, online_drivers=lambda: providers, offered_methods=lambda user: list(Method)):
        yield providers
