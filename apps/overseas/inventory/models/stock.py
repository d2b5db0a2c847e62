from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.records import Rank, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types import barcodes
from apps.core.types.fields import KeyField, RefField, UnitsField
from apps.overseas.resources.codes import CODE_LENGTH, LabelCodeField
from apps.overseas.resources.models import LocationType

IN_WAREHOUSE = Scope("overseas", overseas_warehouse="warehouse_id")
BUCKETS = ("receiving", "available", "hold", "allocated", "picked")
# Parts of the hold bucket. The rest of it is merely held.
HOLD_PARTS = ("damaged", "missing")
DAMAGED, MISSING = _("on hold: damaged"), _("on hold: missing")
HOLDS_GOODS = Q(*((f"{bucket}_qty__gt", 0) for bucket in BUCKETS), _connector=Q.OR)


def warehouse_ref() -> Any:
    return RefField(_("warehouse"), to="resources.Warehouse", blank=False)


def location_ref(label: Any) -> Any:
    return RefField(label, to="resources.Location", null=True)


def location_code(label: Any) -> Any:
    return KeyField(label, max_length=CODE_LENGTH, blank=True)


class Customer(Versioned):
    """An owner of goods, as one warehouse knows them."""

    warehouse_id = warehouse_ref()
    code = LabelCodeField(_("customer code"))
    name = models.CharField(_("name"), max_length=100)
    contact = models.CharField(_("contact"), max_length=255, blank=True)
    is_active = models.BooleanField(_("enabled"), default=True)

    scope = IN_WAREHOUSE

    class Meta:
        db_table = "ll_customer"
        verbose_name = _("warehouse customer")
        verbose_name_plural = _("warehouse customers")
        default_permissions = ("view", "add", "change")
        constraints = [models.UniqueConstraint(fields=["warehouse_id", "code"], name="uk_customer_code")]

    def __str__(self) -> str:
        """Pickers read it `with_warehouse`, because a customer of two warehouses has a record in each."""
        site = getattr(self, "warehouse_code", "")
        return f"{self.code} {self.name} · {site}" if site else f"{self.code} {self.name}"

    def unique_error_message(self, model_class: Any, unique_check: Any) -> ValidationError:
        return ValidationError(_("This warehouse already has a customer %(code)s.") % {"code": self.code})


class CustomerSku(Versioned):
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="skus", verbose_name=_("customer"))
    code = LabelCodeField(_("SKU code"))
    name = models.CharField(_("name"), max_length=100)
    # Null, so that any number of SKUs can be without one.
    barcode = LabelCodeField(_("product barcode"), null=True, blank=True)
    is_active = models.BooleanField(_("enabled"), default=True)

    scope = Customer.scope.through("customer")

    class Meta:
        db_table = "ll_customer_sku"
        verbose_name = _("customer SKU")
        verbose_name_plural = _("customer SKUs")
        default_permissions = ("view", "add", "change")
        constraints = [
            models.UniqueConstraint(fields=["customer", "code"], name="uk_customer_sku"),
            models.UniqueConstraint(fields=["barcode", "customer"], name="uk_customer_barcode"),
        ]

    def __str__(self) -> str:
        return f"{self.code} {self.name}"

    def unique_error_message(self, model_class: Any, unique_check: Any) -> ValidationError:
        code = self.barcode if "barcode" in unique_check else self.code
        return ValidationError(_("This customer already has a SKU with the code %(code)s.") % {"code": code})

    def clean(self) -> None:
        """A scan must mean one SKU, whether it reads a barcode or a SKU's code."""
        others = CustomerSku.objects.filter(customer=self.customer_id).exclude(pk=self.pk)
        edited = {self.code, self.barcode} if self._state.adding else set(self.changes().values())
        for code, columns in ((self.code, ["barcode"]), (self.barcode, ["barcode", "code"])):
            # Two SKUs that already have one number in two spellings can still be renamed or disabled.
            alike = barcodes.spellings(code) if code and code in edited else [code]
            clash = Q(*((f"{column}__in", alike) for column in columns), _connector=Q.OR)
            if code and (other := others.filter(clash).first()):
                raise ValidationError(_("%(code)s already stands for %(sku)s.") % {"code": code, "sku": other})


class SkuStock(CustomerSku):
    """A SKU, seen with the sums of its positions."""

    class Meta:
        proxy = True
        verbose_name = _("stock by SKU")
        verbose_name_plural = _("stock by SKU")
        default_permissions = ("view",)


class StockPallet(Versioned):
    """The stock's side of a physical pallet, under the same id. Its lock guards everything on the pallet."""

    warehouse_id = warehouse_ref()
    pallet_code = LabelCodeField(_("pallet code"))
    warehouse_location_id = location_ref(_("slot"))
    warehouse_location_code = location_code(_("slot code"))
    location_type = models.CharField(_("slot type"), max_length=16, choices=LocationType, blank=True)
    resource_version = models.PositiveIntegerField(_("pallet version"), default=0)
    in_use = models.BooleanField(_("in use"), default=False)
    relabelling = models.BooleanField(_("frozen for relabelling"), default=False)
    needs_repair = models.BooleanField(_("awaits repair"), default=False)
    checked_at = models.DateTimeField(_("last reconciled at"), default=clock.now)

    scope = IN_WAREHOUSE
    lock_rank = Rank.RESOURCE

    class Meta:
        db_table = "ll_inventory_pallet"
        verbose_name = _("pallet")
        verbose_name_plural = _("pallets")
        default_permissions = ("view",)
        permissions = [
            ("move_pallet", _("Move pallets from the office")),
            ("move_by_pda", _("Move pallets with the PDA")),
            ("rebind_overflow", _("Move pallets out of A0")),
            ("override_overflow", _("Use A0 while normal slots are free")),
            ("manage_stock", _("Hold, split, merge and count stock")),
            ("import_stock", _("Import opening stock")),
            ("report_pallet", _("Report a misplaced pallet")),
            ("repair_pallet", _("Repair pallets and stuck moves")),
        ]
        constraints = [models.UniqueConstraint(fields=["warehouse_id", "pallet_code"], name="uk_stock_pallet_code")]
        indexes = [
            models.Index(fields=["pallet_code"]),
            models.Index(fields=["in_use", "checked_at"], name="idx_stock_pallet_check"),
        ]

    def __str__(self) -> str:
        return self.pallet_code

    def has_open_move(self) -> bool:
        return self.moves.filter(open_pallet_id=self.pk).exists()

    @property
    def place(self) -> dict[str, Any]:
        """The columns that its positions copy."""
        return {name: getattr(self, name) for name in ("warehouse_location_id", "warehouse_location_code")}


def pallet_key(related_name: str, **options: Any) -> Any:
    return models.ForeignKey(
        StockPallet,
        models.PROTECT,
        related_name=related_name,
        db_column="warehouse_pallet_id",
        verbose_name=_("pallet"),
        **options,
    )


class Reservation(Versioned):
    """A resource lock that this side relies on. A key is never used twice, so a late release harms nothing."""

    pallet = pallet_key("reservations")
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="+", verbose_name=_("customer"))
    resource_lock_id = RefField(_("resource lock"), to="resources.ResourceLock", unique=True)
    reservation_key = KeyField(_("reservation key"), max_length=100)
    released_at = models.DateTimeField(_("given up at"), null=True)

    scope = StockPallet.scope.through("pallet")

    class Meta:
        db_table = "ll_pallet_reservation"
        verbose_name = _("pallet reservation")
        verbose_name_plural = _("pallet reservations")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"#{self.pk}"


class Position(Versioned):
    """One receipt of one SKU on one pallet."""

    pallet = pallet_key("positions")
    warehouse_location_id = location_ref(_("slot"))
    warehouse_location_code = location_code(_("slot code"))
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="positions", verbose_name=_("customer"))
    sku = models.ForeignKey(CustomerSku, models.PROTECT, related_name="positions", verbose_name=_("SKU"))
    plan = models.ForeignKey("InboundPlan", models.PROTECT, null=True, related_name="+", verbose_name=_("inbound plan"))
    received_at = models.DateTimeField(_("goods received at"))
    receiving_qty = UnitsField(_("being received"), default=0)
    available_qty = UnitsField(_("free to ship"), default=0)
    hold_qty = UnitsField(_("on hold"), default=0)
    damaged_qty = UnitsField(DAMAGED, default=0)
    missing_qty = UnitsField(MISSING, default=0)
    allocated_qty = UnitsField(_("to be picked"), default=0)
    picked_qty = UnitsField(_("picked"), default=0)
    # Only for its index, which passes over the positions that are used up.
    has_goods = models.GeneratedField(expression=HOLDS_GOODS, output_field=models.BooleanField(), db_persist=False)  # type: ignore[arg-type]

    scope = StockPallet.scope.through("pallet")
    secret_fields = ("has_goods",)
    # Only ever locked under its pallet, so another pallet may follow.
    lock_rank = Rank.RESOURCE

    class Meta:
        db_table = "ll_inventory_position"
        verbose_name = _("stock position")
        verbose_name_plural = _("stock positions")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["has_goods", "pallet"], name="idx_position_goods")]

    def __str__(self) -> str:
        return f"{self.pallet} · {self.sku.code}"

    @property
    def total_qty(self) -> int:
        return sum(getattr(self, f"{bucket}_qty") for bucket in BUCKETS)

    @property
    def standing_qty(self) -> int:
        """What the books have on the pallet, and so what a count is compared with."""
        return self.available_qty + self.hold_qty + self.allocated_qty

    @property
    def merely_held_qty(self) -> int:
        return self.hold_qty - self.damaged_qty - self.missing_qty


def bucket_label(bucket: str) -> Any:
    column: Any = Position._meta.get_field(f"{bucket}_qty")
    return column.verbose_name
