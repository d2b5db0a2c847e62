from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Product, Sku
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, StatusField, UnitsField


class ResaleStock(Versioned):
    """The bridge from one shop SKU to the batches that it sells. The SKU's lock guards it."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        ON_SALE = "on_sale", _("On sale")
        PAUSED = "paused", _("Paused")
        CLEARING = "clearing", _("Off sale, orders in flight")
        CLOSED = "closed", _("Closed")

    resale_stock_no = NumberField(_("resale stock no."), prefix="RS")
    resale_product = models.ForeignKey(Product, models.PROTECT, related_name="+", verbose_name=_("resale product"))
    resale_sku_value = models.OneToOneField(
        Sku, models.PROTECT, related_name="resale_stock", verbose_name=_("resale SKU")
    )
    resale_sku_unique_snapshot = models.CharField(_("SKU no."), max_length=32)
    stock_source = models.CharField(_("stock source"), max_length=16, choices=Sku.StockSource, default="cloud_only")
    published_qty = UnitsField(_("put on sale"), default=0)
    available_qty = UnitsField(_("available"), default=0)
    withheld_qty = UnitsField(_("held back by a pause or a freeze"), default=0)
    locked_qty = UnitsField(_("in resale orders"), default=0)
    effective_sold_qty = UnitsField(_("resold"), default=0)
    returned_qty = UnitsField(_("taken off sale"), default=0)
    is_visible = models.BooleanField(_("shown in the shop"), default=False)
    is_saleable = models.BooleanField(_("can be ordered"), default=False)
    last_reconciled_at = models.DateTimeField(_("last reconciled at"), null=True)
    last_corrected_at = models.DateTimeField(_("last corrected at"), null=True)
    status = StatusField(choices=Status, default=Status.DRAFT)

    FIGURES = ("published_qty", "available_qty", "withheld_qty", "locked_qty", "effective_sold_qty", "returned_qty")
    open = Transition([Status.DRAFT, Status.CLEARING, Status.CLOSED], Status.ON_SALE)
    pause = Transition([Status.ON_SALE], Status.PAUSED)
    resume = Transition([Status.PAUSED], Status.ON_SALE)
    clear = Transition([Status.ON_SALE], Status.CLEARING)
    close = Transition([Status.ON_SALE, Status.CLEARING], Status.CLOSED)

    scope = Scope("cloud", "finance")
    lock_rank = Rank.CHILD
    unused_fields = ("is_visible", "is_saleable")

    class Meta:
        db_table = "eb_farm_cloud_resale_stock"
        verbose_name = _("resale stock")
        verbose_name_plural = _("resale stocks")
        default_permissions = ("view",)
        permissions = [("manage_resale", _("Pause, resume and reconcile resale SKUs"))]
        indexes = [models.Index(fields=["status"], name="idx_resale_stock_status")]
        constraints = [
            models.CheckConstraint(name="resale_stock_cloud_only", condition=Q(stock_source="cloud_only")),
            models.CheckConstraint(
                name="resale_stock_adds_up",
                condition=Q(
                    published_qty=F("available_qty")
                    + F("withheld_qty")
                    + F("locked_qty")
                    + F("effective_sold_qty")
                    + F("returned_qty")
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.resale_stock_no

    @property
    def unsold_qty(self) -> int:
        return self.available_qty + self.withheld_qty
