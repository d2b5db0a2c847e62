from datetime import datetime, time, timedelta

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import Merchant
from apps.catalog.models.products import Product, Sku
from apps.core.display import moment
from apps.core.records import Journal, Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, StatusField, UnitsField


def lot_key(related_name: str, *, null: bool = False) -> models.ForeignKey:
    """Without a constraint, which would make every order share-lock its lot out of the lock order."""
    return models.ForeignKey(
        "catalog.Lot", models.PROTECT, null=null, related_name=related_name, db_constraint=False, verbose_name=_("lot")
    )


def last_good_day(expire_at: datetime | None) -> str:
    """As a pack prints it, or for a harvest the moment. Empty without a date."""
    if not expire_at:
        return ""
    local = expire_at.astimezone(timezone.get_default_timezone())
    return str(local.date() - timedelta(days=1)) if local.time() == time() else moment(expire_at)


class Lot(Versioned):
    """Units of one product with one origin and one expiry. They stay in it wherever they go."""

    class Origin(models.TextChoices):
        STOCK = "stock", pgettext_lazy("lot", "Seller's stock")
        BEFORE_LOTS = "before_lots", pgettext_lazy("lot", "Stock from before lots")
        # These two are the labels of their models, so that a freeze on the origin is found in one query.
        SUPPLY = "supply.supply", pgettext_lazy("lot", "Cloud supply")
        HARVEST = "harvest.outputbatch", pgettext_lazy("lot", "Harvest")

    class Status(models.TextChoices):
        SOUND = "active", pgettext_lazy("lot", "Not recalled")
        RECALLED = "recalled", pgettext_lazy("lot", "Recalled")

    # A supply's or a harvest's lot bears that record's number.
    lot_no = NumberField(_("lot no."), prefix="LT")
    origin = models.CharField(_("comes from"), max_length=32, choices=Origin)
    # The SKU, supply or output batch.
    origin_id = models.BigIntegerField(_("source id"))
    merchant = models.ForeignKey(
        Merchant, models.PROTECT, related_name="+", db_constraint=False, verbose_name=_("merchant")
    )
    # Whose shelf life and licence count, wherever the units go. Empty for a harvest.
    product = models.ForeignKey(
        Product, models.PROTECT, null=True, related_name="+", db_constraint=False, verbose_name=_("product")
    )
    goods = models.CharField(_("goods"), max_length=255)
    maker_code = models.CharField(_("batch code on the pack"), max_length=64, blank=True, db_index=True)
    expire_at = models.DateTimeField(_("expires at"), null=True, db_index=True)
    sell_by_at = models.DateTimeField(_("goes off sale at"), null=True, db_index=True)
    # Its product's, so that whoever has read the lot needs no further statement.
    licensed_until = models.DateTimeField(_("licensed until"), null=True)
    status = StatusField(choices=Status, default=Status.SOUND)

    recall = Transition([Status.SOUND], Status.RECALLED)
    clear = Transition([Status.RECALLED], Status.SOUND)

    scope = Scope("shop", "cloud", "agriculture", merchant="merchant").narrowed(
        cloud={"origin": Origin.SUPPLY}, agriculture={"origin": Origin.HARVEST}
    )
    lock_rank = Rank.CHILD
    frozen_fields = ("origin", "origin_id")

    class Meta:
        verbose_name = _("lot")
        verbose_name_plural = _("lots")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["origin_id", "origin"], name="idx_lot_origin"),
            models.Index(fields=["status"], name="idx_lot_status"),
        ]
        constraints = [
            models.CheckConstraint(
                name="lot_sells_before_it_expires",
                condition=Q(expire_at__isnull=True, sell_by_at__isnull=True)
                | Q(expire_at__isnull=False, sell_by_at__isnull=False, sell_by_at__lte=F("expire_at")),
            )
        ]

    def __str__(self) -> str:
        return f"{self.lot_no} {self.goods}"

    @property
    def is_recalled(self) -> bool:
        return self.status == self.Status.RECALLED

    @property
    def keeps_until(self) -> str:
        return last_good_day(self.expire_at)

    def outlasts(self, expire_at: datetime) -> bool:
        return self.expire_at is None or self.expire_at > expire_at

    @property
    def is_sellers_stock(self) -> bool:
        return self.origin in (self.Origin.STOCK, self.Origin.BEFORE_LOTS)


class LotStock(Versioned):
    """A SKU's lock guards these, and they sum to its stock. A resale SKU has none: its batches have the lots."""

    sku = models.ForeignKey(Sku, models.PROTECT, related_name="lot_stocks", verbose_name=_("SKU"))
    lot = lot_key("stocks")
    quantity = UnitsField(_("stock"), default=0)

    scope = Sku.scope.through("sku")
    lock_rank = Rank.CHILD

    class Meta:
        verbose_name = _("stock of a lot")
        verbose_name_plural = _("stock by lot")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["sku", "lot"], name="uk_lot_stock")]
        indexes = [models.Index(fields=["quantity"], name="idx_lot_stock_held")]

    def __str__(self) -> str:
        return f"{self.sku} {self.lot.lot_no}"


class PossibleMix(Journal):
    """Units of `lot` went into a SKU before stock had lots, so its stock from that time may hold some."""

    stock_lot = lot_key("+")
    lot = lot_key("+")
    since = models.DateTimeField(_("occurred at"))

    class Meta:
        verbose_name = _("possible mix of lots")
        verbose_name_plural = _("possible mixes of lots")
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.lot)
