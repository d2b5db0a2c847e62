from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.core.history.models import OperatorJournal
from apps.overseas.inventory.models.stock import DAMAGED, MISSING, Position, location_code
from apps.overseas.resources.codes import CODE_LENGTH


class Flow(OperatorJournal):
    class Type(models.TextChoices):
        OPENING = "OPENING", _("Opening stock")
        SCAN = "SCAN", _("Carton scanned")
        UNDO_SCAN = "UNDO_SCAN", _("Scan undone")
        POST = "POST", _("Stock posted")
        MOVE = "MOVE", _("Moved")
        REPAIR = "REPAIR", _("Position repaired")
        HOLD = "HOLD", _("Put on hold")
        RELEASE = "RELEASE", _("Hold lifted")
        SPLIT = "SPLIT", _("Pallet split")
        MERGE = "MERGE", _("Pallets merged")
        COUNT = "COUNT", _("Count adjustment")
        ALLOCATE = "ALLOCATE", _("Allocated to an order")
        CANCEL = "CANCEL", _("Order cancelled")
        PICK = "PICK", _("Goods picked")
        UNDO_PICK = "UNDO_PICK", _("Pick undone")
        SHORT_PICK = "SHORT_PICK", _("Short pick")
        DISPATCH = "DISPATCH", _("Left the warehouse")

    position = models.ForeignKey(Position, models.PROTECT, related_name="flows", verbose_name=_("stock position"))
    flow_type = models.CharField(_("type"), max_length=16, choices=Type)
    business_no = models.CharField(pgettext_lazy("stock movement", "document no."), max_length=CODE_LENGTH, blank=True)
    from_location_code = location_code(_("from slot"))
    location_code = location_code(_("slot code"))
    receiving_change = models.IntegerField(_("being received"), default=0)
    available_change = models.IntegerField(_("free to ship"), default=0)
    hold_change = models.IntegerField(_("on hold"), default=0)
    damaged_change = models.IntegerField(DAMAGED, default=0)
    missing_change = models.IntegerField(MISSING, default=0)
    allocated_change = models.IntegerField(_("to be picked"), default=0)
    picked_change = models.IntegerField(_("picked"), default=0)
    reason = models.TextField(_("reason"), blank=True)

    scope = Position.scope.through("position")

    class Meta:
        db_table = "ll_inventory_flow"
        verbose_name = _("stock movement")
        verbose_name_plural = _("stock movements")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["business_no"]),
            models.Index(fields=["occurred_at"]),
            models.Index(fields=["flow_type"]),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"
