from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import NumberField, StatusField
from apps.overseas.inventory.models.stock import IN_WAREHOUSE, warehouse_ref


class LoadPlan(Versioned):
    """The orders that leave together on one vehicle. Its lock guards which orders those are."""

    class Status(models.TextChoices):
        PLANNED = "PLANNED", _("Awaiting departure")
        DISPATCHED = "DISPATCHED", _("Left the warehouse")
        CANCELLED = "CANCELLED", _("Cancelled")

    MAX_ORDERS = 200

    load_no = NumberField(_("load no."), prefix="LD")
    warehouse_id = warehouse_ref()
    vehicle = models.CharField(_("vehicle or trailer"), max_length=64)
    planned_on = models.DateField(_("planned to leave on"), null=True, blank=True)
    dispatched_at = models.DateTimeField(_("left at"), null=True)
    status = StatusField(choices=Status, default=Status.PLANNED)

    dispatch = Transition([Status.PLANNED], Status.DISPATCHED)
    cancel = Transition([Status.PLANNED], Status.CANCELLED)

    scope = IN_WAREHOUSE
    lock_rank = Rank.GROUP_ORDER

    class Meta:
        db_table = "ll_outbound_load"
        verbose_name = pgettext_lazy("vehicle", "load")
        verbose_name_plural = pgettext_lazy("vehicle", "loads")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.load_no
