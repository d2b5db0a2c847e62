from datetime import datetime
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.attachments.addresses import image_address
from apps.attachments.models import Attachment
from apps.catalog.models.categories import Category, priority_field
from apps.catalog.models.freight import FreightTemplate, measure_field
from apps.catalog.sale_guards import SALE_GUARDS
from apps.core import clock
from apps.core.commands import Context
from apps.core.records import Rank, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types import barcodes
from apps.core.types.fields import MoneyField, NumberField, UnitsField
from apps.core.types.money import FEN, ZERO
from apps.core.types.text import compact, tidy

MAX_IMAGES = 10
LONGEST_SHELF_LIFE = 3650
MOST_COST_PER_PRICE = 5


def _refuse_if_needed(row: Versioned, switch: str, skus: models.QuerySet["Sku"]) -> None:
    if row.pk and row.changes().get(switch) is False:
        for guard in SALE_GUARDS.values():
            if reason := guard.reason_to_keep_on_sale(skus):
                raise ValidationError({switch: reason})


class Product(Versioned):
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="products", verbose_name=_("merchant"))
    name = models.CharField(_("name"), max_length=120)
    unit_code = models.CharField(_("unit"), max_length=16, help_text=_("What one piece is called, such as box or bag."))
    category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="products", verbose_name=_("product category")
    )
    description = models.TextField(
        _("short description"), max_length=5000, blank=True, help_text=_("A sentence or two, shown under the name.")
    )
    details = models.TextField(_("description with pictures"), blank=True)
    priority = priority_field()
    is_featured = models.BooleanField(_("featured on the home page"), default=False)
    image = image_address(_("cover"), editable=False)
    freight_template = models.ForeignKey(
        FreightTemplate,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="products",
        verbose_name=_("freight template"),
        help_text=_("Without one the product ships free."),
    )
    shelf_life_days = models.PositiveSmallIntegerField(
        _("shelf life (days)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(LONGEST_SHELF_LIFE)],
        help_text=_("Leave empty if it does not perish. You are then never asked for a date."),
    )
    buyer_days = models.PositiveSmallIntegerField(
        _("days that a buyer must still get"),
        default=1,
        blank=True,
        validators=[MaxValueValidator(LONGEST_SHELF_LIFE)],
        help_text=_("Goods go off sale this many days before they expire. It applies to stock that comes in later."),
    )
    # Empty if it needs no licence, or has one without an end. `licences.restate` keeps it.
    licensed_until = models.DateTimeField(_("licensed until"), null=True, editable=False, db_index=True)
    is_listed = models.BooleanField(
        _("on sale in the shop"),
        default=True,
        help_text=_("Off sale, it can still be supplied to the cloud warehouse."),
    )
    is_active = models.BooleanField(_("enabled"), default=True)
    is_generated = models.BooleanField(_("made for resale, buyback or acquisition"), default=False, editable=False)

    scope = Scope("shop", "cloud", merchant="merchant")

    class Meta:
        verbose_name = _("product")
        verbose_name_plural = _("products")
        default_permissions = ("view", "add", "change")
        indexes = [
            models.Index(fields=["priority", "id"], name="idx_product_display"),
            models.Index(fields=["is_featured", "priority", "id"], name="idx_product_featured"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def category_needs_licence(self) -> bool:
        """The goods of a generated product come under the licence of the product that supplied them."""
        return not self.is_generated and self.category is not None and self.category.needs_licence

    def is_unlicensed(self, now: datetime) -> bool:
        return self.licensed_until is not None and self.licensed_until <= now

    def announce_edit(self, ctx: Context) -> None:
        """Activities compare their snapshots with the product, and warn of a difference."""
        ctx.emit("product.edited", self)

    def clean(self) -> None:
        if self.freight_template and self.freight_template.merchant_id != self.merchant_id:
            raise ValidationError({"freight_template": _("Choose a template of the product's own merchant.")})
        self.priority = self.priority or 0
        if self.buyer_days is None:
            self.buyer_days = self._meta.get_field("buyer_days").default
        if self.shelf_life_days and self.buyer_days >= self.shelf_life_days:
            message = _("The shelf life must be longer than the %(days)s days that a buyer must still get.")
            raise ValidationError({"shelf_life_days": message % {"days": self.buyer_days}})
        for switch in ("is_active", "is_listed"):
            _refuse_if_needed(self, switch, Sku.objects.filter(product=self.pk))


class ProductImage(Versioned):
    product = models.ForeignKey(Product, models.PROTECT, related_name="images", verbose_name=_("product"))
    attachment = models.ForeignKey(Attachment, models.PROTECT, null=True, related_name="+", verbose_name=_("file"))
    # In place of a file, for one that an import left on its old host.
    imported_address = image_address(_("imported address"), editable=False)
    position = models.IntegerField(_("picture order"))
    removed_at = models.DateTimeField(_("removed at"), null=True)

    scope = Product.scope.through("product")
    lock_rank = Rank.CHILD

    class Meta:
        verbose_name = _("product picture")
        verbose_name_plural = _("product pictures")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return str(self.attachment or self.imported_address)

    @classmethod
    def shown(cls) -> models.QuerySet["ProductImage"]:
        return cls.objects.filter(removed_at__isnull=True).select_related("attachment").order_by("position")

    @property
    def address(self) -> str:
        return self.attachment.address if self.attachment else self.imported_address

    @property
    def is_cover(self) -> bool:
        return self.address == self.product.image


class Sku(Versioned):
    class StockSource(models.TextChoices):
        NORMAL = "normal", _("Own stock")
        CLOUD_ONLY = "cloud_only", _("Consigned goods only")

    product = models.ForeignKey(Product, models.PROTECT, related_name="skus", verbose_name=_("product"))
    unique = NumberField(_("SKU no."), prefix="SK")
    name = models.CharField(_("variant"), max_length=120)
    code = models.CharField(_("barcode or own code"), max_length=64, blank=True, db_index=True)
    price = MoneyField(_("price"), validators=[MinValueValidator(FEN)])
    cost_price = MoneyField(
        _("cost price"),
        null=True,
        blank=True,
        validators=[MinValueValidator(ZERO)],
        help_text=_("What one unit of the platform's own goods costs it. A change applies to later orders only."),
    )
    weight = measure_field(_("weight (kg)"), null=True, blank=True)
    volume = measure_field(_("volume (m³)"), null=True, blank=True)
    stock = UnitsField(_("stock"), default=0, editable=False)
    stock_source = models.CharField(
        _("stock source"), max_length=16, choices=StockSource, default=StockSource.NORMAL, editable=False
    )
    is_active = models.BooleanField(_("enabled"), default=True)

    scope = Product.scope.through("product")
    lock_rank = Rank.SKU

    class Meta:
        verbose_name = _("SKU")
        verbose_name_plural = _("SKUs")
        default_permissions = ("view", "add", "change")
        permissions = [("adjust_stock", _("Adjust stock"))]

    def __str__(self) -> str:
        return f"{self.product.name} / {self.name}"

    def announce_edit(self, ctx: Context) -> None:
        self.product.announce_edit(ctx)

    def clean(self) -> None:
        _refuse_if_needed(self, "is_active", Sku.objects.filter(pk=self.pk))
        if self.cost_price and self.price and (not self.pk or "cost_price" in self.changes()):
            self._require_likely_cost(self.cost_price)
        if (
            self.code
            and self.product_id
            and self.is_active
            and (not self.pk or {"code", "is_active"} & {*self.changes()})
        ):
            self._require_own_code()

    def _require_likely_cost(self, cost: Decimal) -> None:
        """Orders keep it for good, so a slip of the finger could not be taken back."""
        if cost > self.price * MOST_COST_PER_PRICE:
            message = _("That is more than %(times)s times its price. Enter what one unit costs, in yuan.")
            raise ValidationError({"cost_price": message % {"times": MOST_COST_PER_PRICE}})

    def _require_own_code(self) -> None:
        self.code = tidy(self.code)
        siblings = Sku.objects.filter(product__merchant=self.product.merchant_id, is_active=True).exclude(pk=self.pk)
        if holder := siblings.filter(code__in=barcodes.spellings(self.code)).select_related("product").first():
            message = _("The barcode %(code)s already belongs to %(sku)s. Each SKU of a merchant needs its own.")
            raise ValidationError({"code": message % {"code": self.code, "sku": holder}})

    @classmethod
    def enabled(cls) -> models.QuerySet["Sku"]:
        active = cls.objects.filter(is_active=True, product__is_active=True, product__merchant__is_active=True)
        return active.select_related("product")

    @property
    def is_on_sale(self) -> bool:
        return self.is_enabled and self.product.is_listed and not self.product.is_unlicensed(clock.now())

    @property
    def is_enabled(self) -> bool:
        return self.is_active and self.product.is_active and self.product.merchant.is_active

    @property
    def variant_key(self) -> str:
        """The variant's name without the differences that retyping it brings."""
        return compact(self.name).casefold()

    def measure(self, charge_by: str) -> Decimal | None:
        """What one unit counts for in a freight template."""
        return Decimal(1) if charge_by == FreightTemplate.ChargeBy.COUNT else getattr(self, charge_by)

    def describe(self) -> dict[str, Any]:
        """What orders, supplies and batches keep of this SKU, so that later edits change no history."""
        return {
            "product_name": self.product.name,
            "sku_name": self.name,
            "code": self.code,
            "image": self.product.image,
            "unit_code": self.product.unit_code,
            "price": str(self.price.quantize(FEN)),
        }


def goods_name(snapshot: dict[str, Any]) -> str:
    return f"{snapshot['product_name']} / {snapshot['sku_name']}"
