"""What later apps know about an order's goods: where they are, and which were lost on their way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.core.registry import Registry
from apps.core.types.money import ZERO
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderLine


class GoodsStatus(models.TextChoices):
    TO_CHOOSE = "awaiting_choice", _("Awaiting a choice")
    AWAITING_ADDRESS = "awaiting_address", _("Awaiting an address")
    AWAITING_FREIGHT = "awaiting_freight", _("Awaiting the freight")
    TO_SHIP = "pending_shipment", _("To be shipped")
    PARTLY_SHIPPED = "partially_shipped", _("Partly shipped")
    SHIPPED = "shipped", _("Shipped")
    RECEIVED = "received", _("Received")
    CAME_BACK = "returned", _("Came back, in after-sales")
    LOST = "lost", _("Lost, in after-sales")
    TO_PICK_UP = "awaiting_pickup", _("Awaiting pickup")
    PICKED_UP = "picked_up", _("Collected by the buyer")
    CONSIGNED = "consigned", _("Consigned")


class Stage(models.TextChoices):
    """A tab of the buyer's orders. An order that is partly shipped is under two."""

    TO_PAY = "to_pay"
    TO_SHIP = "to_ship"
    TO_RECEIVE = "to_receive"


class GoodsKeeper(ABC):
    """An app that holds or moves the goods of orders. It registers itself in its `wiring.py`."""

    # The relations of an order that `status` reads, for a list to prefetch.
    reads: tuple[str, ...]

    @abstractmethod
    def status(self, order: Order) -> GoodsStatus | None:
        """Of a paid order. Nothing if the goods are not with this keeper, so that at most one keeper answers."""

    @abstractmethod
    def orders_at(self, stage: str, user_id: int) -> models.QuerySet:
        """The ids of this buyer's orders whose goods, or their freight, are at that stage with this keeper."""

    def units_lost(self, line: OrderLine) -> int:
        """Those that are not refunded yet. It only reads."""
        return 0

    def freight_of_lost(self, request: AfterSale) -> Decimal:
        """What granting this request would give back for lost goods. It only reads."""
        return ZERO

    def refunding(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        """The request is being granted, and its units back in stock are known. It may add freight, but lock nothing."""
        return


GOODS_KEEPERS: Registry[str, GoodsKeeper] = Registry("Who knows where an order's goods are")
WITHOUT_GOODS = (Order.Status.UNPAID, Order.Status.CANCELLED, Order.Status.REFUNDED)


def goods_status(order: Order) -> GoodsStatus | None:
    """Nothing where the order's own status says all that there is to say."""
    if order.status in WITHOUT_GOODS:
        return None
    return next(filter(None, (keeper.status(order) for keeper in GOODS_KEEPERS.values())), None)


def at_stage(stage: str, user_id: int) -> models.Q:
    kept = (models.Q(pk__in=keeper.orders_at(stage, user_id)) for keeper in GOODS_KEEPERS.values())
    paid = models.Q(*kept, _connector=models.Q.OR) & ~models.Q(status__in=WITHOUT_GOODS)
    return paid | models.Q(status=Order.Status.UNPAID) if stage == Stage.TO_PAY else paid


def status_label(order: Order) -> str:
    status = goods_status(order)
    return str(status.label if status else order.get_status_display())


def goods_relations(path: str = "") -> list[str]:
    """For `prefetch_related`. `path` leads to the orders, such as `order__`."""
    return [path + name for keeper in GOODS_KEEPERS.values() for name in keeper.reads]


def units_lost(line: OrderLine) -> int:
    return sum(keeper.units_lost(line) for keeper in GOODS_KEEPERS.values())


def freight_of_lost(request: AfterSale) -> Decimal:
    return sum((keeper.freight_of_lost(request) for keeper in GOODS_KEEPERS.values()), ZERO)


def tell_of_refund(ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
    for keeper in GOODS_KEEPERS.values():
        keeper.refunding(ctx, request, refund_lines)
