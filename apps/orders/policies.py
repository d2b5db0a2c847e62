"""How each business line takes part in an order's transactions. Apps fill these in `ready()`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from django.db import models

from apps.core.commands import Context
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderBinding, OrderLine

Handler = Callable[[Context, Sequence[OrderBinding]], None]
# The request's order and lines are locked. The caller stores the order.
RefundHandler = Callable[[Context, AfterSale, Sequence[AfterSaleLine]], None]


@dataclass(frozen=True)
class Refunds:
    granted: RefundHandler
    requested: RefundHandler | None = None
    # Rejected, withdrawn or lapsed.
    dropped: RefundHandler | None = None
    # Whether staff may still refund a completed order.
    after_completion: bool = False
    # The business line opens the requests and names their amounts; nobody asks for units of the order.
    by_amount: bool = False
    # For a business line that moves its goods without the order's own shipment:
    # whether anything can still be refunded, how many of a line's units have not left, and where goods go back to.
    still_possible: Callable[[Order], bool] | None = None
    on_hand: Callable[[OrderLine], int] | None = None
    return_address: Callable[[Order], str] | None = None


@dataclass(frozen=True)
class Policy:
    finance: str
    stock: str
    fulfillment: str
    paid: Handler
    cancelled: Handler
    received: Handler | None = None
    # For goods ordered by SKU: takes their stock, and returns each line's aggregate. The SKUs are locked.
    reserve: Callable[[Context, Sequence[OrderLine]], Sequence[models.Model]] | None = None
    # Of these SKUs, those whose sales pay this buyer. A coupon spent on them would come back as cash.
    earns_from: Callable[[int, Collection[int]], Collection[int]] | None = None
    # Without these its orders cannot be refunded.
    refunds: Refunds | None = None


# By business type.
POLICIES: dict[str, Policy] = {}
# A SKU's stock source -> the business type that sells it.
SOLD_AS: dict[str, str] = {}
