from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import NumberField, StatusField, UnitsField
from apps.overseas.inventory.models.stock import Position


class Count(Versioned):
    class Status(models.TextChoices):
        PENDING = "PENDING", _("Awaiting approval")
        COMPLETED = "COMPLETED", _("Completed")
        REJECTED = "REJECTED", _("Rejected")

    count_no = NumberField(_("count no."), prefix="CT")
    position = models.ForeignKey(Position, models.PROTECT, related_name="counts", verbose_name=_("stock position"))
    book_qty = UnitsField(_("on the books"))
    counted_qty = UnitsField(_("counted"))
    # Empty on counts that were decided before this was recorded, like `damaged_qty`.
    held_qty = UnitsField(_("counted on hold"), null=True)
    hold_change = models.IntegerField(_("change of units on hold"), default=0)
    damaged_qty = UnitsField(_("counted as damaged"), null=True)
    damaged_change = models.IntegerField(_("change of damaged units"), default=0)
    remark = models.CharField(_("remark"), max_length=500, blank=True)
    counted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("counted by")
    )
    status = StatusField(choices=Status, default=Status.PENDING)

    approve = Transition([Status.PENDING], Status.COMPLETED)
    reject = Transition([Status.PENDING], Status.REJECTED)

    scope = Position.scope.through("position")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "ll_inventory_count"
        verbose_name = _("stock count")
        verbose_name_plural = _("stock counts")
        default_permissions = ("view",)
        permissions = [("approve_count", _("Approve count adjustments"))]

    def __str__(self) -> str:
        return self.count_no
