"""How each business line takes part in an order's transactions. It registers its policy in its `wiring.py`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from django.db import models

from apps.catalog.models import Lot
from apps.core.commands import Context
from apps.core.registry import Registry
from apps.orders.goods import units_lost
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderBinding, OrderLine
from apps.orders.refunded_lots import choose_lots
from apps.orders.shipping import Taken, shipping
from apps.payments.handovers import Handover, Way


class RefundPolicy(ABC):
    """What an after-sale request does to a business line's goods and accounts. It does not pay the buyer.

    A refund line of no units is for an amount. A request for freight alone has no refund lines.
    """

    # Whether staff may still refund a completed order.
    after_completion = False
    # The business line opens the requests and names their amounts; nobody asks for units of the order.
    by_amount = False
    # Of a line's units that a buyer has, those of the last lot are refunded first. Otherwise the earliest are.
    unwinds_last_first = False

    def requested(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        """The request was just opened. The order, its lines and its bindings are locked. Raise to refuse."""
        return

    def dropped(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        """It was rejected, withdrawn or has lapsed. The request and all that `requested` names are locked."""
        return

    def before_granting(self, ctx: Context, request: AfterSale) -> None:
        """Long work for `granted`, done before `lock_goods` keeps other orders waiting."""
        return

    @abstractmethod
    def granted(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        """Locked as for `dropped`, and the group order and its payment too. `request_refund` then pays the buyer."""

    def lock_goods(self, ctx: Context, order: Order) -> None:
        """For an order that ships itself: lock what `requested`, `granted` and its receipt would, in lock order."""
        return

    # A business line whose orders do not ship themselves overrides the rest.

    def still_possible(self, order: Order) -> bool:
        """Whether staff are offered a new request. It only reads."""
        return True

    def lots_to_refund(self, line: OrderLine, units: int, kind: str, named: Mapping[int, int]) -> Mapping[int, int]:
        """Of which lots a new request's units are, by id. The `named` ones come first. It only reads."""
        return choose_lots(line, units, kind, named, last_first=self.unwinds_last_first)

    def units_on_hand(self, order: Order, line: OrderLine) -> int:
        """How many of a line's unrefunded units have not left the seller. It only reads."""
        return shipping().units_unsent(line)

    def units_to_refund(self, order: Order, line: OrderLine) -> int:
        """How many of a line's units a new request is offered. It only reads."""
        return line.kept_qty

    def units_with_buyer(self, order: Order, line: OrderLine) -> int:
        """How many unrefunded units can be sent back, or have an amount refunded for them. It only reads."""
        return max(0, line.kept_qty - self.units_on_hand(order, line) - units_lost(line))

    def return_address(self, order: Order) -> str:
        """Where goods usually go back to. It only reads."""
        merchant = order.merchant
        return f"{merchant.address} {merchant.contact_name} {merchant.contact_phone}".strip()


class OrderPolicy(ABC):
    """What placing, paying, cancelling and receiving an order do in one business line."""

    # Each of its orders' bindings records these three.
    finance: str
    stock: str
    fulfillment: str
    refunds: RefundPolicy
    # The stock source of the SKUs that it sells through the cart. Without one it creates its orders itself.
    sells_stock_source: str | None = None

    def reserve(self, ctx: Context, lines: Sequence[OrderLine]) -> Sequence[models.Model]:
        """Required with `sells_stock_source`: take the stock, and give each line's aggregate. The SKUs are locked."""
        raise NotImplementedError

    def lots_taken(self, orders: Sequence[Order]) -> list[Taken]:
        """What these orders took when they were placed, in that order, in one query. Parcels take over at payment."""
        return []

    def lots_of(self, orders: Sequence[Order]) -> list[Lot]:
        """The lots alone, which every payment checks."""
        return [each.lot for each in self.lots_taken(orders)]

    def handover(self, orders: Sequence[Order]) -> Handover | None:
        """How one checkout's buyer gets its goods, or None while that is open. A plot or an animal has no parcel."""
        return shipping().handover(orders) if orders[0].ships_itself else Handover(Way.NO_PARCEL)

    def earns_from(self, user_id: int, sku_ids: Collection[int]) -> Collection[int]:
        """Of these SKUs, those whose sales pay this buyer. A coupon spent on them would come back as cash."""
        return ()

    @abstractmethod
    def paid(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        """The group order, its orders and their bindings are locked."""

    @abstractmethod
    def cancelled(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        """An unpaid order was cancelled or has lapsed. Locked as for `paid`."""

    def received(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        """The last parcel of an order that ships itself has arrived. The order is locked, and guards its bindings."""
        return


ORDER_POLICIES: Registry[str, OrderPolicy] = Registry("What a business line does with its orders, by business type")


def refunds_of(order: Order) -> RefundPolicy:
    return ORDER_POLICIES[order.business_type].refunds


def business_types_by_stock_source() -> dict[str, str]:
    """A SKU whose stock source is not here cannot be ordered through the cart."""
    return {policy.sells_stock_source: name for name, policy in ORDER_POLICIES.items() if policy.sells_stock_source}
