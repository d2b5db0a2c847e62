from decimal import Decimal

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku, goods_name
from apps.core.records import Rank, Versioned
from apps.core.types.fields import MoneyField, SnapshotField, UnitsField
from apps.core.types.money import ZERO
from apps.orders.models.orders import Order


class OrderLine(Versioned):
    order = models.ForeignKey(Order, models.PROTECT, related_name="lines", verbose_name=_("order"))
    # Empty for a land or adoption plan, which the snapshot describes all the same.
    sku = models.ForeignKey(Sku, models.PROTECT, null=True, related_name="+", verbose_name=_("SKU"))
    sku_snapshot = SnapshotField(_("SKU snapshot"))
    quantity = UnitsField(_("quantity"))
    unit_price = MoneyField(_("unit price"))
    paid_amount = MoneyField(_("amount"))
    subsidy_amount = MoneyField(_("platform subsidy"), default=ZERO)
    refunded_qty = UnitsField(_("refunded"), default=0)
    refunded_amount = MoneyField(_("refunded amount"), default=ZERO)

    scope = Order.scope.through("order")
    lock_rank = Rank.ORDER_LINE
    frozen_fields = ("quantity", "unit_price", "paid_amount", "subsidy_amount", "sku_snapshot")

    class Meta:
        verbose_name = _("order line")
        verbose_name_plural = _("order lines")
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="order_line_quantity", condition=Q(quantity__gt=0, refunded_qty__lte=F("quantity"))
            )
        ]

    def __str__(self) -> str:
        return goods_name(self.sku_snapshot)

    @property
    def stocked_sku(self) -> Sku:
        """For lines of goods, which always have one."""
        assert self.sku
        return self.sku

    @property
    def goods_amount(self) -> Decimal:
        return self.unit_price * self.quantity

    @property
    def kept_qty(self) -> int:
        return self.quantity - self.refunded_qty
