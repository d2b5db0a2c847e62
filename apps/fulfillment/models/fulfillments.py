from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import Merchant, User
from apps.catalog.lot_labels import shelf_label, with_lot
from apps.catalog.models import lot_key
from apps.core.records import Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, RefField, SnapshotField, StatusField
from apps.core.types.phone_numbers import PhoneField
from apps.core.types.quantities import NOTHING, QuantityField, convert, convertible, show_quantity
from apps.orders.models import SHIP_THEMSELVES, BusinessType, Order, OrderLine
from apps.places.models import Farm, Warehouse, WarehouseLocation

# A constraint would share-lock the row pointed to after rows that come later in the lock order.
NO_DB_CONSTRAINT: dict[str, Any] = {"on_delete": models.PROTECT, "db_constraint": False}
PROMISED_UNIT = Coalesce("order__landorder__promised_unit", "order__adoptionorder__promised_unit")


def plain(quantity: Decimal) -> str:
    return f"{quantity.normalize():f}"


class Counted(Versioned):
    """Where the planned goods are. A fulfillment's counters are the sums of its items'."""

    unit_code = models.CharField(_("unit"), max_length=16)
    planned_qty = QuantityField(_("to deliver"))
    packed_qty = QuantityField(_("packed, not sent"), default=NOTHING)
    # Goods that came back and were sent again count twice.
    shipped_qty = QuantityField(_("sent out"), default=NOTHING)
    in_transit_qty = QuantityField(_("with the carrier"), default=NOTHING)
    received_qty = QuantityField(_("signed for"), default=NOTHING)
    returned_qty = QuantityField(_("came back or lost"), default=NOTHING)
    refunded_qty = QuantityField(_("refunded before receipt"), default=NOTHING)
    cancelled_qty = QuantityField(_("no longer to be sent"), default=NOTHING)

    class Meta:
        abstract = True

    @property
    def owed_qty(self) -> Decimal:
        """What the buyer is still waiting for."""
        return self.planned_qty - self.received_qty - self.refunded_qty - self.cancelled_qty

    @property
    def waiting_qty(self) -> Decimal:
        """What has yet to leave the warehouse, packed or not."""
        return max(NOTHING, self.owed_qty - self.in_transit_qty)

    @property
    def unpacked_qty(self) -> Decimal:
        return self.waiting_qty - self.packed_qty


class Fulfillment(Counted):
    """One delivery to one address, in any number of packages. It is locked after its order, which guards it."""

    class Status(models.TextChoices):
        AWAITING_ADDRESS = "awaiting_address", _("Awaiting an address")
        AWAITING_FREIGHT = "awaiting_freight", _("Awaiting the freight")
        PENDING_DISPATCH = "pending_dispatch", _("Awaiting dispatch")
        PARTLY_SHIPPED = "partially_shipped", _("Partly shipped")
        SHIPPED = "shipped", _("Shipped")
        RECEIVED = "received", _("Signed for")
        AFTER_SALE = "after_sale", _("Came back or lost, in after-sales")
        COMPLETED = "completed", _("Completed")
        CANCELLED = "cancelled", _("Cancelled")

    class AddressStatus(models.TextChoices):
        PENDING = "pending", _("To be confirmed")
        CONFIRMED = "confirmed", pgettext_lazy("address", "Confirmed")
        LOCKED = "locked", pgettext_lazy("address", "Locked")

    class SplitReason(models.TextChoices):
        NONE = "none", _("Normal delivery")
        PLATFORM = "platform_split", _("Further delivery, split by the platform")
        BUYER = "buyer_split", _("Split off by the buyer")

    class Payer(models.TextChoices):
        PLATFORM = "platform", _("Platform")
        BUYER = "buyer", _("Buyer")

    class DeliveryType(models.TextChoices):
        EXPRESS = "express", _("Courier")

    fulfillment_no = NumberField(_("fulfillment no."), prefix="FF")
    business_type = models.CharField(_("business"), max_length=32, choices=BusinessType)
    business_id = models.BigIntegerField(_("source id"))
    sequence_no = models.PositiveIntegerField(_("delivery round"))
    order = models.ForeignKey(Order, related_name="fulfillments", verbose_name=_("order"), **NO_DB_CONSTRAINT)
    user = models.ForeignKey(User, related_name="+", verbose_name=_("buyer"), **NO_DB_CONSTRAINT)
    farm = models.ForeignKey(Farm, null=True, related_name="+", verbose_name=_("farm"), **NO_DB_CONSTRAINT)
    warehouse = models.ForeignKey(
        Warehouse, null=True, related_name="+", verbose_name=_("warehouse"), **NO_DB_CONSTRAINT
    )
    # Empty when the platform ships.
    merchant = models.ForeignKey(
        Merchant, null=True, related_name="+", verbose_name=_("shipped by merchant"), **NO_DB_CONSTRAINT
    )
    goods_name = models.CharField(_("goods"), max_length=255)
    unit_name = models.CharField(_("unit"), max_length=16)
    whole_units = models.BooleanField(_("counted in whole units"))

    address_status = models.CharField(
        _("address status"), max_length=16, choices=AddressStatus, default=AddressStatus.PENDING
    )
    address_version = models.PositiveIntegerField(_("address version"), default=0)
    address_snapshot = SnapshotField(_("address snapshot"))
    # The snapshot again as columns, which can be searched and whose changes the audit log keeps.
    receiver_name = models.CharField(_("receiver"), max_length=50, blank=True)
    receiver_phone = PhoneField(_("receiver's phone"), blank=True)
    receiver_address = models.CharField(_("delivery address"), max_length=255, blank=True)

    freight_rule_snapshot = SnapshotField(_("freight rules"))
    split_reason = models.CharField(_("kind of delivery"), max_length=16, choices=SplitReason)
    freight_payer = models.CharField(_("freight paid by"), max_length=16, choices=Payer)
    delivery_type = models.CharField(
        _("delivery type"), max_length=16, choices=DeliveryType, default=DeliveryType.EXPRESS
    )
    current_freight_order = models.ForeignKey(
        "OutputFreightOrder", null=True, related_name="+", verbose_name=_("freight order"), **NO_DB_CONSTRAINT
    )

    auto_receipt_days = models.PositiveSmallIntegerField(_("receipt confirms itself after (days)"))
    after_sale_days = models.PositiveSmallIntegerField(_("after-sale period (days)"))
    address_due_at = models.DateTimeField(_("address due at"), null=True)
    overdue_at = models.DateTimeField(_("buyer overdue since"), null=True)
    receive_due_at = models.DateTimeField(_("receipt confirms itself at"), null=True)
    next_reminder_at = models.DateTimeField(_("next reminder at"), null=True)
    received_at = models.DateTimeField(_("received at"), null=True)
    after_sale_ends_at = models.DateTimeField(_("after-sale period ends at"), null=True)
    status = StatusField(choices=Status, default=Status.AWAITING_ADDRESS)

    WITH_BUYER = (Status.AWAITING_ADDRESS, Status.AWAITING_FREIGHT)
    TO_SHIP = (Status.PENDING_DISPATCH, Status.PARTLY_SHIPPED)
    UNSHIPPED = (*WITH_BUYER, *TO_SHIP, Status.AFTER_SALE)
    ask_for_freight = Transition(WITH_BUYER, Status.AWAITING_FREIGHT)
    release = Transition([*WITH_BUYER, Status.PARTLY_SHIPPED, Status.AFTER_SALE], Status.PENDING_DISPATCH)
    ship_part = Transition([Status.PENDING_DISPATCH, Status.AFTER_SALE], Status.PARTLY_SHIPPED)
    ship = Transition([*TO_SHIP, Status.AFTER_SALE], Status.SHIPPED)
    receive = Transition([Status.PARTLY_SHIPPED, Status.SHIPPED, Status.AFTER_SALE], Status.RECEIVED)
    hold = Transition([Status.PARTLY_SHIPPED, Status.SHIPPED], Status.AFTER_SALE)
    complete = Transition([*TO_SHIP, Status.SHIPPED, Status.RECEIVED, Status.AFTER_SALE], Status.COMPLETED)
    cancel = Transition([*WITH_BUYER, Status.PENDING_DISPATCH], Status.CANCELLED)

    scope = Scope(
        "cloud",
        "agriculture",
        "shop",
        owner="user",
        fulfillment="pk",
        farm="farm",
        warehouse="warehouse",
        merchant="merchant",
    ).narrowed(
        shop={"business_type__in": SHIP_THEMSELVES},
        agriculture={"business_type__in": [kind for kind in BusinessType if kind not in SHIP_THEMSELVES]},
    )
    unused_fields = ("delivery_type",)
    personal_fields = ("address_snapshot", "receiver_name", "receiver_phone", "receiver_address")
    frozen_fields = ("business_type", "business_id", "sequence_no", "user_id", "freight_payer")
    buyer_deadlines = ("address_due_at", "receive_due_at", "after_sale_ends_at")

    class Meta:
        db_table = "eb_farm_fulfillment"
        verbose_name = _("fulfillment")
        verbose_name_plural = _("fulfillments")
        default_permissions = ("view",)
        permissions = [
            ("ship_fulfillment", _("Pack and ship parcels, and take them back")),
            ("manage_fulfillment", _("Correct addresses and cancel fulfillments")),
        ]
        constraints = [
            models.UniqueConstraint(fields=["business_type", "business_id", "sequence_no"], name="uk_fulfillment"),
            models.CheckConstraint(
                name="fulfillment_splitter_pays",
                condition=Q(split_reason="none")
                | Q(split_reason="platform_split", freight_payer="platform")
                | Q(split_reason="buyer_split", freight_payer="buyer"),
            ),
        ]
        indexes = [
            models.Index(fields=["receiver_phone"]),
            models.Index(fields=["status", "next_reminder_at", "id"], name="idx_fulfillment_reminder"),
            models.Index(fields=["status", "after_sale_ends_at", "id"], name="idx_fulfillment_complete"),
        ]

    def __str__(self) -> str:
        return self.fulfillment_no

    @property
    def waiting_qty(self) -> Decimal:
        """Goods that were refunded on their way must not stand in for another item's that have yet to leave."""
        if self.in_transit_qty and self.refunded_qty:
            return sum((item.waiting_qty for item in FulfillmentItem.objects.filter(fulfillment=self.pk)), NOTHING)
        return max(NOTHING, self.owed_qty - self.in_transit_qty)

    @property
    def is_lost(self) -> bool:
        """It is held because of a lost parcel, or ended with nothing but lost ones."""
        ended_empty = self.status == self.Status.COMPLETED and not self.received_qty
        if not self.returned_qty or not (ended_empty or self.status == self.Status.AFTER_SALE):
            return False
        lost = sum(package.quantity for package in self.packages.all() if package.is_lost)
        return lost == self.returned_qty or lost > self.refunded_qty + self.cancelled_qty

    def get_status_display(self) -> str:  # type: ignore[no-redef]
        if self.status == self.Status.AFTER_SALE:
            return str(_("Lost, in after-sales") if self.is_lost else _("Came back, in after-sales"))
        return str(_("Lost, and closed") if self.is_lost else self.Status(self.status).label)

    @property
    def freight_template_id(self) -> int | None:
        return self.freight_rule_snapshot["freight_template_id"]

    @property
    def tariff(self) -> dict | None:
        return self.freight_rule_snapshot["tariff"]

    @property
    def unit_weight_kg(self) -> Decimal | None:
        weight = self.freight_rule_snapshot["unit_weight_kg"]
        return Decimal(weight) if weight else None

    def measure(self, quantity: Decimal) -> str:
        return f"{plain(quantity)} {self.unit_name}"

    @cached_property
    def promised_unit(self) -> str | None:
        """A list annotates it with `PROMISED_UNIT`."""
        if self.business_type not in (BusinessType.LAND, BusinessType.ADOPTION):
            return None
        return Fulfillment.objects.values_list(PROMISED_UNIT, flat=True).get(pk=self.pk)

    @property
    def buyers_unit(self) -> str | None:
        """Where a harvest is weighed in another unit than its plan promised, the plan's."""
        promised = self.promised_unit
        return promised if promised and promised != self.unit_code and convertible(self.unit_code, promised) else None

    def measure_for_buyer(self, quantity: Decimal) -> str:
        unit = self.buyers_unit
        return show_quantity(convert(quantity, self.unit_code, unit), unit) if unit else self.measure(quantity)

    def has_several_goods(self) -> bool:
        """Different goods, and different lots of them, are packed item by item."""
        return len({(item.goods_name, item.lot_id) for item in self.items.all() if item.planned_qty}) > 1


class FulfillmentItem(Counted):
    """The goods of one output allocation, a flash purchase, or one lot of a shop or resale order's line."""

    fulfillment = models.ForeignKey(Fulfillment, models.PROTECT, related_name="items", verbose_name=_("fulfillment"))
    order_line = models.ForeignKey(
        OrderLine, null=True, related_name="delivery_items", verbose_name=_("order line"), **NO_DB_CONSTRAINT
    )
    output_allocation_id = RefField(_("output allocation"), to="harvest.OutputAllocation", null=True)
    output_batch_id = RefField(_("output batch"), to="harvest.OutputBatch", null=True)
    goods_name = models.CharField(_("goods"), max_length=255)
    # Where these two are empty, the fulfillment's apply.
    unit_name = models.CharField(_("unit"), max_length=16, blank=True)
    unit_weight_kg = models.DecimalField(_("weight of a unit (kg)"), max_digits=14, decimal_places=6, null=True)
    lot = lot_key("delivery_items")
    lot_no = models.CharField(_("lot no."), max_length=32, blank=True)
    location = models.ForeignKey(
        WarehouseLocation, null=True, related_name="+", verbose_name=_("warehouse location"), **NO_DB_CONSTRAINT
    )

    scope = Fulfillment.scope.through("fulfillment")

    class Meta:
        db_table = "eb_farm_fulfillment_item"
        verbose_name = _("fulfillment item")
        verbose_name_plural = _("fulfillment items")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["fulfillment", "output_allocation_id"], name="uk_fulfillment_item"),
            models.CheckConstraint(
                name="fulfillment_item_within_plan",
                condition=Q(packed_qty__gte=0, in_transit_qty__gte=0, received_qty__lte=F("planned_qty")),
            ),
        ]

    def __str__(self) -> str:
        return self.goods_name

    @property
    def unit(self) -> str:
        return self.unit_name or self.fulfillment.unit_name

    def measure(self, quantity: Decimal) -> str:
        return f"{plain(quantity)} {self.unit}"

    def describe(self, quantity: Decimal) -> str:
        """With its lot, for staff."""
        return with_lot(f"{self} × {self.measure(quantity)}", shelf_label(self.lot))

    def weight_kg(self, quantity: Decimal) -> Decimal | None:
        of_one = self.unit_weight_kg or self.fulfillment.unit_weight_kg
        return of_one * quantity if of_one else None
