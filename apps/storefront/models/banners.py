from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import validate_image_address
from apps.catalog.models import Product
from apps.catalog.models.categories import priority_field
from apps.cloud.activities.models import Activity
from apps.core.records import Versioned
from apps.core.scopes.declaration import Scope
from apps.farm.adoption.models import AdoptionPlan
from apps.farm.land.models import LandPlan


def _target(model: type[models.Model], label: Any) -> Any:
    return models.ForeignKey(model, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=label)


class Banner(Versioned):
    """A picture at the top of the shop's home page."""

    TARGETS = ("product", "sale", "land_plan", "adoption_plan")

    title = models.CharField(_("title"), max_length=40)
    subtitle = models.CharField(_("second line"), max_length=60, blank=True)
    image = models.CharField(
        _("picture"),
        max_length=500,
        validators=[validate_image_address],
        help_text=_("About 1200 × 520 pixels. Other shapes are cropped to that."),
    )
    shows_title = models.BooleanField(
        _("write the title on the picture"), default=True, help_text=_("Untick it if the picture has its own words.")
    )
    product = _target(Product, _("product"))
    sale = _target(Activity, _("flash sale"))
    land_plan = _target(LandPlan, _("land plan"))
    adoption_plan = _target(AdoptionPlan, _("adoption plan"))
    priority = priority_field()
    is_active = models.BooleanField(_("enabled"), default=True)

    scope = Scope("shop")

    class Meta:
        verbose_name = _("banner")
        verbose_name_plural = _("banners")
        default_permissions = ("view", "add", "change")

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        self.priority = self.priority or 0
        if len(self._kinds()) != 1:
            raise ValidationError(_("Choose exactly one product, flash sale or plan for the banner to open."))

    def _kinds(self) -> list[str]:
        return [name for name in self.TARGETS if getattr(self, f"{name}_id")]

    @property
    def kind(self) -> str:
        return self._kinds()[0]

    @property
    def target_id(self) -> int:
        return getattr(self, f"{self.kind}_id")
