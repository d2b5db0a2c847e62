"""What every way of paying offers, in terms that belong to no provider."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse

from apps.accounts.models import User
from apps.core.commands import Context
from apps.core.outside import UnavailableError, outside_call, require_no_transaction
from apps.core.types.money import ZERO
from apps.payments.handovers import Handover, Way
from apps.payments.models import Payment, Refund

QR_CODES_LAST = timedelta(hours=2)


class ProviderError(Exception):
    """The provider refused, or gave no answer that can be trusted. The call may still have taken effect."""


class LastingError(ProviderError):
    """Trying again is of no use until a person has acted."""


class BadCallbackError(Exception):
    """Forged, stale, malformed, or meant for another merchant."""


class State(Enum):
    ABSENT = auto()
    WAITING = auto()
    DONE = auto()
    # A closed trade, or a refund that the provider will never pay under its number.
    ENDED = auto()
    # A refund that can go on once a person has acted in the provider's console.
    STUCK = auto()
    # A refund that the provider takes under no number: the payment is too old, or its payer's account is gone.
    TOO_LATE = auto()
    # The same, because the payment has had all the refunds that it may have.
    TOO_MANY = auto()
    # A line of a bill. Its text is the `detail`.
    UNREADABLE = auto()


@dataclass(frozen=True)
class Report:
    """A provider's word on one payment or refund: a reply, a callback or a line of its bill."""

    number: str
    state: State
    amount: Decimal = ZERO
    provider_id: str = ""
    # When a payment was made or a refund accepted, which decides whose day's bill shows it.
    at: datetime | None = None
    is_refund: bool = False
    detail: str = ""
    # What the provider kept, known only from its bill. Negative when it gives a fee back.
    fee: Decimal = ZERO


@dataclass(frozen=True)
class Cashier:
    """What the buyer's client needs in order to pay. One of the first four is set, or none if nothing is left to do."""

    redirect_url: str | None = None
    qr_code: str | None = None
    mini_program: dict[str, str] | None = None
    jsapi: dict[str, str] | None = None
    # The provider's own limit, which can end before the payment does.
    lasts: timedelta | None = None


class Terms(NamedTuple):
    """What a provider is told of the payer. It takes a number again only with the same terms."""

    app_id: str = ""
    payer: str = ""


class Driver(ABC):
    provider: str
    account = ""

    @abstractmethod
    def create(self, ctx: Context, payment: Payment) -> Cashier: ...

    @abstractmethod
    def refund(self, ctx: Context, refund: Refund) -> Report:
        """Safe to repeat."""


class OnlineDriver(Driver):
    """The money is elsewhere, so outcomes come later, and a call can end without an answer."""

    is_play = False

    def offers(self, method: str, user: User) -> bool:
        return True

    def terms(self, ctx: Context, payment: Payment, payer_ticket: str) -> Terms:
        """Before each launch. Raise a `BusinessError` if the provider would not take it."""
        return Terms()

    @abstractmethod
    def query(self, payment: Payment) -> Report: ...

    @abstractmethod
    def close(self, payment: Payment) -> None:
        """Returns only if the payment can no longer be made."""

    @abstractmethod
    def query_refund(self, refund: Refund) -> Report: ...

    def upload_shipping(self, ctx: Context, payment: Payment, handover: Handover) -> Way | None:
        """Safe to repeat. Gives the way that the provider now has on record, or None if it needs none."""
        return None

    @abstractmethod
    def daily_bill(self, day: date) -> list[Report]: ...

    @abstractmethod
    def read_callback(self, headers: Mapping[str, str], body: bytes) -> Report:
        """Checks signature, age and merchant. The caller checks number and amount."""

    @abstractmethod
    def answer_callback(self, problem: str = "") -> HttpResponse: ...

    @property
    def callback_url(self) -> str:
        return settings.PUBLIC_URL + reverse("payment-callback", args=[self.provider])


def return_url(payment: Payment) -> str:
    """Where a provider's page sends the buyer back to. The shop's address names the payment."""
    if settings.PAYMENT_RETURN_URL.rstrip("/") not in ("", settings.PUBLIC_URL + reverse("shop").rstrip("/")):
        return str(settings.PAYMENT_RETURN_URL)
    return settings.PUBLIC_URL + reverse("shop-cashier", args=[payment.pk])


@contextmanager
def provider_call(provider: str) -> Iterator[None]:
    """Wraps a call and the reading of its reply. The SDKs raise anything, a bare Exception included."""
    require_no_transaction()
    try:
        with outside_call(provider, settings.PAYMENT_TIMEOUT):
            yield
    except ProviderError:
        raise
    except UnavailableError as error:
        raise ProviderError(error.message) from error
    except Exception as error:
        raise ProviderError(f"{type(error).__name__}: {error}") from error
