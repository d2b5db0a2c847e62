from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.core.records import Journal
from apps.core.types.fields import KeyField, MoneyField, RateField, SnapshotField, UnitsField


class Progress(Journal):
    """A batch's cumulative sales after one change, and the milestone that this reached."""

    class Trigger(models.TextChoices):
        RESALE_EFFECTIVE = "resale_effective", _("Resale took effect")
        REFUND = "refund", _("Resale refunded")
        FINAL = "final", _("Final settlement")

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="progress", verbose_name=_("batch"))
    trigger_type = models.CharField(_("cause"), max_length=32, choices=Trigger)
    trigger_id = models.BigIntegerField(_("source id"))
    effective_sold_qty = UnitsField(_("resold"))
    consign_qty = UnitsField(_("consigned"))
    progress_rate = RateField(_("resale progress"))
    confirmed_sales_amount = MoneyField(_("confirmed sales"))
    sold_principal_amount = MoneyField(_("principal of resold units"))
    distributable_profit = MoneyField(_("distributable profit"))
    previous_milestone = models.PositiveSmallIntegerField(_("milestone before"))
    reached_milestone = models.PositiveSmallIntegerField(_("milestone reached"))
    crossed_milestones = SnapshotField(_("milestones crossed"), default=list)
    is_settlement_trigger = models.BooleanField(_("triggers a settlement"))
    calculation_version = models.PositiveIntegerField(_("calculation version"), default=1)
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)

    scope = Batch.scope.through("batch")

    class Meta:
        db_table = "eb_farm_cloud_batch_progress"
        verbose_name = _("progress step")
        verbose_name_plural = _("progress steps")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} #{self.pk}"
