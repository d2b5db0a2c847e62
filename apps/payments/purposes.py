"""What can be paid for. Each app that takes money adds its purpose in its `wiring.py`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from django.db import models
from django_stubs_ext import StrOrPromise

from apps.core.commands import Context
from apps.core.registry import Registry
from apps.payments.handovers import Handover, Way
from apps.wallets.models import Bill

if TYPE_CHECKING:
    from apps.payments.models import Payment, Refund

S = TypeVar("S", bound=models.Model)


@dataclass(frozen=True)
class Due:
    user_id: int
    amount: Decimal
    expires_at: datetime
    source_no: str
    subject: str


class PaymentPurpose(ABC, Generic[S]):
    """One kind of source, which is the row that a payment pays for.

    Each method but `handover` runs in the transaction that changes the payment or refund. The source is locked,
    and no wallet is yet.
    """

    label: StrOrPromise
    # The source's model. Its lock rank may not be above that of payments.
    model: type[S]
    payment_bill: str = Bill.Type.ORDER_PAYMENT
    refund_bill: str = Bill.Type.ORDER_REFUND

    @abstractmethod
    def due(self, ctx: Context, source: S, /) -> Due:
        """Raise a `BusinessError` if the source cannot be paid now."""

    @abstractmethod
    def accept(self, ctx: Context, source: S, payment: "Payment", /) -> bool:
        """Money arrived, perhaps late or for the second time. False has it refunded in full."""

    def handover(self, source: S, /) -> Handover | None:
        """None while any of what was paid for has yet to go. It only reads, outside any transaction."""
        return Handover(Way.NO_PARCEL)

    def payment_ended(self, ctx: Context, source: S, payment: "Payment", /) -> None:
        """It was closed unpaid, or its provider never answered. Money for it may still arrive."""

    def refund_changed(self, ctx: Context, source: S, refund: "Refund", /) -> None:
        """It was made, tried, or changed its status. Once it has succeeded it changes no more.

        A refund without an `origin_id` returns money that `accept` turned down.
        """


PAYMENT_PURPOSES: Registry[str, PaymentPurpose[Any]] = Registry("What can be paid for, by payment purpose")
