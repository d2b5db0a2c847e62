"""What a shop or resale order asks of the app that sends every parcel. The order is locked, unless it only reads."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from apps.catalog.models import Lot
from apps.core.commands import Context
from apps.core.registry import Registry
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderLine
from apps.payments.handovers import Handover


class Shipment(NamedTuple):
    """An order's parcels at a glance. The carrier and the number are those of the latest."""

    carrier: str = ""
    tracking_no: str = ""
    receipt_due_at: datetime | None = None
    parcels_on_their_way: int = 0
    # Not sent yet, or back with the seller.
    has_unsent: bool = False
    # Some of that waits at the dispatch desk.
    is_ready: bool = False


class Taken(NamedTuple):
    order_id: int
    sku_id: int
    lot: Lot
    units: int


class Place(NamedTuple):
    """Where the units of one lot are that a line's deliveries are for."""

    lot: Lot
    planned: int
    # These three are still owed.
    lost: int
    unsent: int
    moving: int


class Label(NamedTuple):
    carrier: str
    tracking_no: str
    # Confirms a number that another buyer's parcel has.
    shared_tracking: bool = False


class Shipping(ABC):
    """A later app registers the one subclass."""

    @abstractmethod
    def shipment(self, order: Order) -> Shipment:
        """It makes no query if `goods_relations` were prefetched."""

    @abstractmethod
    def units_unsent(self, line: OrderLine) -> int:
        """Those that the seller holds for the buyer. It only reads."""

    @abstractmethod
    def places(self, line: OrderLine) -> list[Place]:
        """In the order that the lots were taken. It only reads."""

    @abstractmethod
    def is_taken(self, order: Order, tracking_no: str) -> bool:
        """Whether another buyer's parcel has this number. It only reads."""

    @abstractmethod
    def handover(self, orders: Sequence[Order]) -> Handover | None:
        """All of their parcels, or None while goods wait to be sent. It only reads."""

    @abstractmethod
    def open(self, ctx: Context, orders: Sequence[Order], taken: Sequence[Taken]) -> None:
        """They were just paid."""

    @abstractmethod
    def send_again(self, ctx: Context, order: Order, taken: Sequence[Taken]) -> None:
        """In place of goods that the buyer has, at no cost to them. Call `lock` before locking the stock."""

    @abstractmethod
    def redirect(self, ctx: Context, order: Order) -> None:
        """What is not sent yet goes to the address that the order has now."""

    @abstractmethod
    def ship(self, ctx: Context, order: Order, label: Label) -> None:
        """All that waits, as one parcel."""

    @abstractmethod
    def relabel(self, ctx: Context, order: Order, label: Label) -> None:
        """The one parcel that is on its way."""

    @abstractmethod
    def receive(self, ctx: Context, order: Order) -> None:
        """Every parcel that is on its way."""

    @abstractmethod
    def lock(self, ctx: Context, order: Order) -> None:
        """All that `withdraw` changes."""

    @abstractmethod
    def withdraw(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        """Refunded units are no longer owed. The order's lines already count them."""

    @abstractmethod
    def follow(self, ctx: Context, order: Order) -> None:
        """Store it, as received if nothing is left to arrive."""


SHIPPING: Registry[str, Shipping] = Registry("Who sends the parcels of shop and resale orders")


def shipping() -> Shipping:
    (only,) = SHIPPING.values()
    return only


def shipment_of(order: Order) -> Shipment:
    return shipping().shipment(order) if order.ships_itself and order.paid_at else Shipment()
