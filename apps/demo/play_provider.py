"""The demo's payment provider. It takes play money, on a page of our own, and no setting can select it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from unittest.mock import patch

from django.http import HttpResponse
from django.test import override_settings
from django.urls import reverse

from apps.core.commands import Context
from apps.core.types.money import at_rate
from apps.demo.models import PlayEntry
from apps.payments import drivers
from apps.payments.drivers.base import BadCallbackError, Cashier, OnlineDriver, ProviderError, Report, State
from apps.payments.handovers import Handover, Way
from apps.payments.models import BEIJING, Method, Payment, Provider, Refund

FEE_RATE = 60
PROVIDERS = (Provider.WECHAT, Provider.ALIPAY)


def _report(entry: PlayEntry) -> Report:
    fee = at_rate(entry.amount, FEE_RATE) * (-1 if entry.is_refund else 1)
    return Report(entry.number, State.DONE, entry.amount, f"DEMO{entry.pk:012}", entry.at, entry.is_refund, fee=fee)


class PlayDriver(OnlineDriver):
    # No real driver has this account, so none ever sends a demo row to its provider.
    account = "demo"
    is_play = True

    def __init__(self, provider: str) -> None:
        self.provider = provider
        # For the stories: the error that calls about a payment get, by its number.
        self.trouble: dict[str, ProviderError] = {}
        # And the payments whose payers have closed their accounts.
        self.gone: set[str] = set()
        # And the lines of a day's bill that make no sense.
        self.odd_lines: dict[date, list[Report]] = {}

    def book(self, number: str, amount: Decimal, at: datetime, *, is_refund: bool = False) -> Report:
        facts = {"provider": self.provider, "amount": amount, "at": at, "is_refund": is_refund}
        return _report(PlayEntry.objects.get_or_create(facts, number=number)[0])

    def _require_working(self, payment: Payment) -> None:
        if error := self.trouble.get(payment.payment_no):
            raise error

    def _find(self, number: str, otherwise: State) -> Report:
        entry = PlayEntry.objects.filter(number=number).first()
        return _report(entry) if entry else Report(number, otherwise)

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        return Cashier(redirect_url=reverse("play-cashier", args=[payment.payment_no]))

    def query(self, payment: Payment) -> Report:
        self._require_working(payment)
        return self._find(payment.payment_no, State.WAITING)

    def close(self, payment: Payment) -> None:
        self._require_working(payment)

    def refund(self, ctx: Context, refund: Refund) -> Report:
        self._require_working(refund.payment)
        if refund.payment.payment_no in self.gone:
            return Report(refund.provider_no, State.TOO_LATE, refund.amount, is_refund=True)
        return self.book(refund.provider_no, refund.amount, ctx.now, is_refund=True)

    def query_refund(self, refund: Refund) -> Report:
        return self._find(refund.provider_no, State.ABSENT)

    def upload_shipping(self, ctx: Context, payment: Payment, handover: Handover) -> Way:
        self._require_working(payment)
        return handover.way

    def daily_bill(self, day: date) -> list[Report]:
        start = datetime.combine(day, time(), BEIJING)
        of_day = PlayEntry.objects.filter(provider=self.provider, at__gte=start, at__lt=start + timedelta(days=1))
        return [*map(_report, of_day.order_by("pk")), *self.odd_lines.get(day, ())]

    def read_callback(self, headers: Mapping[str, str], body: bytes) -> Report:
        raise BadCallbackError("The demo takes no callbacks.")

    def answer_callback(self, problem: str = "") -> HttpResponse:
        return HttpResponse(status=404)


@contextmanager
def for_a_story() -> Iterator[dict[str, PlayDriver]]:
    """In this process only, and in place of any real drivers."""
    providers: dict[str, PlayDriver] = {name: PlayDriver(name) for name in PROVIDERS}
    with patch.object(drivers, "online_drivers", lambda: providers), override_settings(PAYMENT_METHODS=Method.values):
        yield providers
