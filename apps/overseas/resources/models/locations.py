from decimal import Decimal
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Transition, Versioned
from apps.core.records.renamed import Renamed
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, StatusField
from apps.overseas.resources.codes import LabelCodeField

# The `customer_id` of what all customers share.
PUBLIC = 0
A0_CODE, A0_ZONE = "A0", "OVERFLOW"
# A sentinel that nothing compares with.
A0_LOAD = Decimal("999999999.000")
RECEIVING_CODE = "RECEIVING"


def known_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(_("Enter a time zone such as America/Los_Angeles or Europe/Berlin."))


class OverseasWarehouse(Versioned, metaclass=Renamed, released_as="Warehouse"):
    class Status(models.TextChoices):
        ENABLED = "enabled", _("Enabled")
        DISABLED = "disabled", _("Disabled")

    class Warning(models.TextChoices):
        CROWDED = "crowded", _("A0 is getting crowded")
        STALE = "stale", _("A pallet has stood in A0 too long")
        FULL = "full", _("A0 is full")

    code = LabelCodeField(_("warehouse code"), unique=True)
    name = models.CharField(_("name"), max_length=100)
    address = models.CharField(_("address"), max_length=255, blank=True)
    time_zone = models.CharField(
        _("time zone"), max_length=64, default="America/Los_Angeles", validators=[known_time_zone]
    )
    receiving_enabled = models.BooleanField(_("receives goods"), default=True)
    overflow_warn_count = models.PositiveSmallIntegerField(
        _("warn when A0 holds (pallets)"), default=20, validators=[MinValueValidator(1)]
    )
    overflow_warn_hours = models.PositiveSmallIntegerField(
        _("warn after a stay in A0 of (hours)"), default=72, validators=[MinValueValidator(1), MaxValueValidator(8760)]
    )
    overflow_limit = models.PositiveSmallIntegerField(
        _("A0 holds at most (pallets)"), default=50, validators=[MaxValueValidator(1000)]
    )
    announced_warning = models.CharField(
        _("last A0 warning sent"), max_length=16, choices=Warning, blank=True, editable=False
    )
    status = StatusField(choices=Status, default=Status.ENABLED)

    enable = Transition([Status.DISABLED], Status.ENABLED)
    disable = Transition([Status.ENABLED], Status.DISABLED)

    scope = Scope("overseas", overseas_warehouse="pk")

    class Meta:
        db_table = "wh_warehouse"
        verbose_name = _("overseas warehouse")
        verbose_name_plural = _("overseas warehouses")
        default_permissions = ("view", "add", "change")
        permissions = [("manage_operators", _("Add and remove a warehouse's operators"))]
        constraints = [
            models.CheckConstraint(
                name="overflow_warns_before_it_stops",
                condition=Q(overflow_warn_count__lte=F("overflow_limit")),
                violation_error_message=_("A0 must warn at or below its limit."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.code} {self.name}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def is_enabled(self) -> bool:
        return self.status == self.Status.ENABLED

    @property
    def is_receiving(self) -> bool:
        return self.is_enabled and self.receiving_enabled


class LocationType(models.TextChoices):
    VIRTUAL = "VIRTUAL", _("Receiving area")
    NORMAL = "NORMAL", _("Normal slot")
    SHARED_OVERFLOW = "SHARED_OVERFLOW", _("A0 overflow")


class Location(Versioned):
    class Status(models.TextChoices):
        ACTIVE = "ACTIVE", _("Shared")
        IDLE = "IDLE", _("Vacant")
        OCCUPIED = "OCCUPIED", _("Occupied")

    warehouse = models.ForeignKey(
        OverseasWarehouse, models.PROTECT, related_name="locations", verbose_name=_("warehouse")
    )
    customer_id = models.PositiveBigIntegerField(_("customer scope"), default=PUBLIC)
    location_code = LabelCodeField(_("slot code"))
    zone_code = KeyField(_("storage zone"), max_length=40)
    location_type = models.CharField(_("type"), max_length=16, choices=LocationType, default=LocationType.NORMAL)
    shared_overflow = models.BooleanField(_("is A0"), default=False)
    # Occupancy. It changes only with a pallet, whose operations are its history.
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.IDLE)
    enabled = models.BooleanField(_("enabled"), default=True)
    blocked = models.BooleanField(_("reported blocked"), default=False)
    disabled_reason = models.CharField(_("why it is disabled"), max_length=500, blank=True)
    max_load_kg = models.DecimalField(
        _("maximum load (kg)"),
        max_digits=12,
        decimal_places=3,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )

    scope = OverseasWarehouse.scope.through("warehouse")
    lock_rank = Rank.RESOURCE

    class Meta:
        db_table = "wh_location"
        verbose_name = _("slot")
        verbose_name_plural = _("slots and A0")
        default_permissions = ("view",)
        permissions = [
            ("manage_location", _("Create, edit, disable and delete slots")),
            ("report_location", _("Report a blocked slot")),
        ]
        constraints = [
            # With the fixed code below, this also allows only one A0.
            models.UniqueConstraint(fields=["warehouse", "location_code"], name="uk_location_code"),
            models.CheckConstraint(
                name="location_type_matrix",
                condition=Q(location_type="NORMAL", shared_overflow=False, status__in=["IDLE", "OCCUPIED"])
                | Q(location_type="VIRTUAL", shared_overflow=False, status="ACTIVE", enabled=True)
                | Q(
                    location_type="SHARED_OVERFLOW",
                    shared_overflow=True,
                    status="ACTIVE",
                    enabled=True,
                    customer_id=PUBLIC,
                    location_code=A0_CODE,
                    zone_code=A0_ZONE,
                    max_load_kg__isnull=False,
                    max_load_kg=A0_LOAD,
                ),
            ),
        ]
        indexes = [
            models.Index(
                fields=["warehouse", "status", "enabled", "zone_code", "location_code"], name="idx_location_free"
            ),
            models.Index(fields=["warehouse", "zone_code", "location_code"], name="idx_location_zone"),
        ]

    def __str__(self) -> str:
        return self.location_code

    @property
    def non_exclusive(self) -> bool:
        """Many pallets may stand here, so none of them ever changes its status."""
        return self.location_type != LocationType.NORMAL

    @property
    def is_consistent(self) -> bool:
        return (
            self.customer_id == PUBLIC
            and self.location_type in LocationType.values
            and self.shared_overflow == (self.location_type == LocationType.SHARED_OVERFLOW)
            and self.non_exclusive == (self.status == self.Status.ACTIVE)
        )
