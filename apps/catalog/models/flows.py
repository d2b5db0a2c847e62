from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.catalog.models.lots import lot_key
from apps.catalog.models.products import Sku
from apps.core.records import Journal
from apps.core.types.fields import KeyField, MoneyField, NumberField, UnitsField
from apps.core.types.money import ZERO


class StockFlow(Journal):
    class Type(models.TextChoices):
        OPENING = "opening", _("Opening stock")
        ADJUSTMENT = "adjustment", _("Manual adjustment")
        SUPPLY_RESERVED = "supply_reserved", _("Reserved for a supply")
        SUPPLY_RETURNED = "supply_returned", _("Returned from a supply")
        RESALE_PUBLISHED = "resale_published", _("Consigned goods put on sale")
        RESALE_WITHDRAWN = "resale_withdrawn", _("Consigned goods taken off sale")
        ORDER_PLACED = "order_placed", _("Order placed")
        ORDER_CANCELLED = "order_cancelled", _("Order cancelled")
        REFUND_RETURNED = "refund_returned", _("Returned after a refund")
        SENT_AGAIN = "sent_again", _("Sent again instead of a refund")
        BUYBACK = "buyback", _("Bought back")
        HARVEST_SURPLUS = "harvest_surplus", _("Surplus of a harvest")
        HARVEST_WITHDRAWN = "harvest_withdrawn", _("Surplus taken off sale")
        ACQUISITION = "acquisition", _("Acquired by the platform")
        LOT_CHANGED = "lot_changed", _("An order got another lot")
        LOT_ASSIGNED = "lot_assigned", _("Assigned to another lot")
        WRITTEN_OFF = "written_off", _("Written off")
        EXPIRED = "expired", _("Written off at expiry")

    flow_no = NumberField(_("flow no."), prefix="SF")
    sku = models.ForeignKey(Sku, models.PROTECT, related_name="flows", verbose_name=_("SKU"))
    # Empty for a resale SKU.
    lot = lot_key("flows", null=True)
    flow_type = models.CharField(_("type"), max_length=32, choices=Type)
    change_qty = models.IntegerField(_("change"))
    stock_after = UnitsField(_("stock after"))
    # Of the platform's own units that were sold, given or lost, at the cost price of that moment.
    cost_amount = MoneyField(_("cost of the goods"), default=ZERO)
    business_no = models.CharField(_("source no."), max_length=32, blank=True)
    remark = models.TextField(_("remark"), blank=True)
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)

    scope = Sku.scope.through("sku")

    class Meta:
        verbose_name = _("SKU stock flow")
        verbose_name_plural = _("SKU stock flows")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["flow_type"]),
            models.Index(fields=["business_no"]),
            models.Index(fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return self.flow_no
