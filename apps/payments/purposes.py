"""What can be paid for. Each app that takes money adds its purpose in `ready()`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from django.db import models
from django_stubs_ext import StrOrPromise

from apps.core.commands import Context
from apps.wallets.models import Bill

if TYPE_CHECKING:
    from apps.payments.models import Payment, Refund


@dataclass(frozen=True)
class Due:
    user_id: int
    amount: Decimal
    expires_at: datetime
    source_no: str
    subject: str


@dataclass(frozen=True)
class Purpose:
    """Each function gets the source, locked."""

    label: StrOrPromise
    # The source's model. Its lock rank may not be above that of payments.
    model: type[models.Model]
    # Raises a BusinessError if the source cannot be paid now.
    due: Callable[[Context, Any], Due]
    # Money arrived, perhaps late or for the second time. False, with nothing written, has it refunded in full.
    accept: Callable[[Context, Any, "Payment"], bool]
    # A refund that was asked for with `request_refund` has reached the buyer.
    refunded: Callable[[Context, Any, "Refund"], None] | None = None
    payment_bill: str = Bill.Type.ORDER_PAYMENT
    refund_bill: str = Bill.Type.ORDER_REFUND


PURPOSES: dict[str, Purpose] = {}
