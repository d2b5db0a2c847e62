from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from apps.catalog.models import Product
from apps.payments.models import BEIJING
from apps.reports.earnings.items import Line


class Owner(NamedTuple):
    """Whose an amount is, in each of the ways that earnings are broken down."""

    line: str
    # A batch's supplier, an order's seller, and otherwise the platform itself.
    merchant_id: int
    batch_id: int | None = None
    goods: str = ""


class Entry(NamedTuple):
    """It is dated when the product learnt of it, and rests on columns that never change."""

    at: datetime
    item: str
    owner: Owner
    amount: Decimal
    record_type: str
    record_id: int

    @property
    def day(self) -> date:
        return self.at.astimezone(BEIJING).date()


@cache
def label(model: Any) -> str:
    return str(model._meta.label_lower)


def goods_key(pk: int, model: Any = Product) -> str:
    return f"{label(model)}:{pk}"


def cloud_owner(merchant_id: int, batch_id: int | None, product_id: int) -> Owner:
    return Owner(Line.CLOUD, merchant_id, batch_id, goods_key(product_id))


def of_batch(path: str) -> tuple[str, str, str]:
    """The columns for `cloud_owner`, of rows that reach a batch by `path`."""
    return f"{path}__merchant", path, f"{path}__source_product"
