from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.catalog.models import FreightTemplate
from apps.core.commands.forms import plausible_year
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, RateField, StatusField, UnitsField
from apps.core.types.money import FEN
from apps.core.types.quantities import COUNTED, POSITIVE, QuantityField, Unit, convertible, unit_field
from apps.places.models import Farm, Zone
from apps.places.models.plots import require_own_zone

MAX_DAYS = 3650


def days_field(label: Any, least: int = 1, most: int = MAX_DAYS, **options: Any) -> Any:
    validators = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveSmallIntegerField(label, validators=validators, **options)


class Plan(Versioned):
    """What is on offer. An order copies `terms()`, so staff may edit a plan without reaching its orders."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        ON_SALE = "enabled", _("Open for orders")
        OFF_SALE = "disabled", _("Closed for orders")

    name = models.CharField(_("name"), max_length=100)
    farm = models.ForeignKey(Farm, models.PROTECT, related_name="+", verbose_name=_("farm"))
    zone = models.ForeignKey(
        Zone,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("farm zone"),
        help_text=_("Leave it empty for the whole farm."),
    )
    introduction = models.TextField(_("introduction"), max_length=5000, blank=True)
    cover_image = image_address(_("cover"), editable=False)
    term_days = days_field(_("term (days)"))
    season_start_at = models.DateTimeField(
        _("season starts at"),
        null=True,
        blank=True,
        validators=[plausible_year],
        help_text=_("No term starts earlier. Leave it empty if terms may start at once."),
    )
    price = MoneyField(_("price"), validators=[MinValueValidator(FEN)])
    service_rate = RateField(
        _("value of the service"), help_text=_("The rest of the price is the value of what is delivered.")
    )
    promised_qty = QuantityField(_("promised quantity"), validators=POSITIVE)
    minimum_qty = QuantityField(_("guaranteed minimum"), help_text=_("Below it the buyer may insist on a refund."))
    promised_unit = unit_field(_("unit of delivery"), default=Unit.KG)
    delay_tolerance_days = days_field(_("tolerated delay (days)"), 0, 365, default=15)
    exception_confirmation_days = days_field(_("time to answer an incident plan (days)"), 1, 90, default=7)
    exception_rules = models.TextField(_("what happens after a mishap"), max_length=2000, blank=True)
    freight_template = models.ForeignKey(
        FreightTemplate,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("freight template"),
        help_text=_("Without one the price includes the freight."),
    )
    unit_weight = QuantityField(
        _("shipping weight of one unit (kg)"),
        null=True,
        blank=True,
        validators=POSITIVE,
        help_text=_("For freight by weight, when the unit of delivery is not a weight."),
    )
    delivery_rules = models.TextField(_("how it is delivered"), max_length=2000, blank=True)
    sale_capacity = UnitsField(
        _("sale capacity"), validators=[MinValueValidator(1)], help_text=_("How many orders it serves at one time.")
    )
    status = StatusField(choices=Status, default=Status.DRAFT)

    publish = Transition([Status.DRAFT, Status.OFF_SALE], Status.ON_SALE)
    withdraw = Transition([Status.ON_SALE], Status.OFF_SALE)

    scope = Scope("agriculture", farm="farm", zone="zone")
    lock_rank = Rank.SKU

    TERMS: ClassVar[tuple[str, ...]] = (
        "name",
        "farm_id",
        "zone_id",
        "cover_image",
        "term_days",
        "season_start_at",
        "price",
        "service_rate",
        "promised_qty",
        "minimum_qty",
        "promised_unit",
        "delay_tolerance_days",
        "exception_confirmation_days",
        "exception_rules",
        "freight_template_id",
        "unit_weight",
        "delivery_rules",
    )
    rights: Any

    class Meta:
        abstract = True
        default_permissions = ("view", "add", "change")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        require_own_zone(self.zone, self.farm_id)
        if self.promised_qty is not None and self.minimum_qty is not None:
            if self.minimum_qty > self.promised_qty:
                raise ValidationError(_("The guaranteed minimum cannot exceed the promised quantity."))
            if self.promised_unit in COUNTED and (self.promised_qty % 1 or self.minimum_qty % 1):
                raise ValidationError(_("This unit is counted in whole numbers."))
        if template := self.freight_template:
            if not template.merchant.is_platform or template.charge_by == FreightTemplate.ChargeBy.VOLUME:
                raise ValidationError(_("Choose one of the platform's own freight templates, by count or by weight."))
            weighed = self.unit_weight or convertible(self.promised_unit, Unit.KG)
            if template.charge_by == FreightTemplate.ChargeBy.WEIGHT and not weighed:
                raise ValidationError(_("This template charges by weight, so enter the shipping weight of one unit."))

    def terms(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.TERMS}

    @classmethod
    def describe_offer(cls, terms: dict[str, Any]) -> str:
        """What one order gets, in a few words."""
        raise NotImplementedError

    def require_complete(self) -> None:
        """Refuse unless a buyer could order it as it stands."""
        raise NotImplementedError

    @classmethod
    def with_sold_count(cls, plans: models.QuerySet) -> models.QuerySet:
        """`sold_qty` for a whole list, in one query."""
        standing = models.Q(rights__status__in=cls.rights.field.model.PLACED)
        return plans.annotate(sold_count=models.Count("rights", filter=standing))

    @property
    def sold_qty(self) -> int:
        """The orders that hold a place now, unpaid ones too. Exact while the plan is locked."""
        return self.rights.filter(status__in=self.rights.model.PLACED).count()
