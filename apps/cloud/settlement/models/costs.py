from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import User
from apps.cloud.activities.models import Batch
from apps.core.records import Journal
from apps.core.types.fields import (
    MoneyField,
    NumberField,
)


class OperatingCost(Journal):
    """What a batch cost the platform. A mistake is cancelled by an opposite entry."""

    class Type(models.TextChoices):
        WAREHOUSING = "warehousing", _("Warehousing")
        LOGISTICS = "logistics", _("Logistics")
        MARKETING = "marketing", _("Marketing")
        OTHER = "other", _("Other costs")

    cost_no = NumberField(_("cost no."), prefix="CS")
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="operating_costs", verbose_name=_("batch"))
    cost_type = models.CharField(_("type"), max_length=16, choices=Type)
    amount = MoneyField(_("amount"))
    remark = models.TextField(_("remark"))
    reverses = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="+", verbose_name=pgettext_lazy("cost", "reverses")
    )
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("created by"))

    scope = Batch.scope.through("batch", domains=("finance",))

    class Meta:
        verbose_name = _("operating cost")
        verbose_name_plural = _("operating costs")
        default_permissions = ("view",)
        permissions = [("record_cost", _("Record operating costs"))]

    def __str__(self) -> str:
        return self.cost_no
