from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Journal
from apps.core.types.fields import KeyField, MoneyField
from apps.core.types.quantities import QuantityField
from apps.orders.models import AfterSale


class RightRefund(Journal):
    """What an after-sale request gives up, and how its amount came about. The request holds the status."""

    class Kind(models.TextChoices):
        CANCEL = "cancel", _("Cancelled before allocation")
        GIVE_UP = "give_up", _("Entitlement given up")
        END_EARLY = "end_early", _("Service ended early")

    after_sale = models.OneToOneField(
        AfterSale, models.PROTECT, related_name="%(class)s", verbose_name=_("after-sale request")
    )
    kind = models.CharField(_("type"), max_length=16, choices=Kind)
    quantity = QuantityField(_("quantity given up"))
    unserved_days = models.PositiveIntegerField(_("days not served"))
    cumulative_amount = MoneyField(_("due with earlier refunds"))
    amount = MoneyField(_("due this time"))
    idempotency_key = KeyField(_("result key"), max_length=128, null=True, unique=True)

    secret_fields = ("idempotency_key",)

    right: Any
    right_id: int

    class Meta:
        abstract = True
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} · {self.right}"
