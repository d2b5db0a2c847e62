"""How each business line takes part in an order's transactions. Later apps fill these in `ready()`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db import models

from apps.core.commands import Context
from apps.orders.models import OrderBinding, OrderLine

Handler = Callable[[Context, Sequence[OrderBinding]], None]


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


# By business type.
POLICIES: dict[str, Policy] = {}
# A SKU's stock source -> the business type that sells it.
SOLD_AS: dict[str, str] = {}
