from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.core.records import Rank, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField
from apps.core.types.money import ZERO
from apps.places.regions import region_name, split_codes

PLACES = 6
SMALLEST = Decimal("0.000001")


def measure_field(label: Any, lowest: Decimal = SMALLEST, **options: Any) -> Any:
    """Pieces, kilograms or cubic metres. A small box is a few millionths of a cubic metre."""
    limits = [MinValueValidator(lowest)]
    return models.DecimalField(label, max_digits=14, decimal_places=PLACES, validators=limits, **options)


def region_list(listed: str) -> str:
    return "、".join(map(region_name, split_codes(listed)))


class Priced(Versioned):
    first = measure_field(_("first measure"), ZERO, default=Decimal(1))
    first_price = MoneyField(_("first price"))
    step = measure_field(_("each further"), default=Decimal(1))
    step_price = MoneyField(_("further price"))

    class Meta:
        abstract = True
        constraints = [models.CheckConstraint(name="%(class)s_step", condition=Q(step__gt=0))]


class FreightTemplate(Priced):
    """Its own prices are the default row, so that there is always exactly one."""

    class ChargeBy(models.TextChoices):
        COUNT = "count", _("Count (pieces)")
        WEIGHT = "weight", _("Weight (kg)")
        VOLUME = "volume", _("Volume (m³)")

    class Delivery(models.TextChoices):
        EVERYWHERE = "everywhere", _("Everywhere")
        EXCEPT_LISTED = "except_listed", _("Everywhere except the listed regions")
        ONLY_LISTED = "only_listed", _("Only the listed regions")

    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="freight_templates", verbose_name=_("merchant"))
    name = models.CharField(_("name"), max_length=100)
    charge_by = models.CharField(_("charged by"), max_length=16, choices=ChargeBy, default=ChargeBy.COUNT)
    delivery_rule = models.CharField(_("delivers to"), max_length=16, choices=Delivery, default=Delivery.EVERYWHERE)
    listed_regions = models.TextField(_("listed regions"), blank=True)

    scope = Scope("shop", "cloud", merchant="merchant")

    class Meta(Priced.Meta):
        verbose_name = _("freight template")
        verbose_name_plural = _("freight templates")
        default_permissions = ("view", "add", "change")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if bool(self.listed_regions) == (self.delivery_rule == self.Delivery.EVERYWHERE):
            raise ValidationError(_("List regions if, and only if, the template does not deliver everywhere."))


class FreightRate(Priced):
    template = models.ForeignKey(FreightTemplate, models.PROTECT, related_name="rates", verbose_name=_("template"))
    regions = models.TextField(_("regions"))

    scope = FreightTemplate.scope.through("template")
    lock_rank = Rank.CHILD

    class Meta(Priced.Meta):
        verbose_name = _("regional price")
        verbose_name_plural = _("regional prices")
        default_permissions = ()

    def __str__(self) -> str:
        return region_list(self.regions)


class FreeFreight(Versioned):
    template = models.ForeignKey(FreightTemplate, models.PROTECT, related_name="free_rows", verbose_name=_("template"))
    regions = models.TextField(_("regions"), blank=True, help_text=_("Leave empty for everywhere."))
    min_measure = measure_field(_("measure at least"), ZERO, default=ZERO)
    min_amount = MoneyField(_("and amount at least"), default=ZERO)

    scope = FreightTemplate.scope.through("template")
    lock_rank = Rank.CHILD

    class Meta:
        verbose_name = _("free freight rule")
        verbose_name_plural = _("free freight rules")
        default_permissions = ()

    def __str__(self) -> str:
        return region_list(self.regions) or gettext("Everywhere")
