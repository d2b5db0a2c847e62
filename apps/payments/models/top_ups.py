from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, StatusField
from apps.payments.models.payments import Payment
from apps.wallets.models import Bill


class OnlineTopUp(Versioned):
    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        SUCCEEDED = "succeeded", _("Credited")
        CANCELLED = "cancelled", _("Cancelled")

    top_up_no = NumberField(_("top-up no."), prefix="OT")
    user = models.ForeignKey(User, models.PROTECT, related_name="online_top_ups", verbose_name=_("buyer"))
    amount = MoneyField(_("amount"))
    expires_at = models.DateTimeField(_("pay before"))
    payment = models.OneToOneField(Payment, models.PROTECT, null=True, verbose_name=_("payment record"))
    bill = models.OneToOneField(
        Bill, models.PROTECT, null=True, related_name="online_top_up", verbose_name=_("wallet bill")
    )
    status = StatusField(choices=Status, default=Status.UNPAID)

    credit = Transition([Status.UNPAID], Status.SUCCEEDED)
    lapse = Transition([Status.UNPAID], Status.CANCELLED)

    scope = Scope("finance", owner="user")
    lock_rank = Rank.GROUP_ORDER
    frozen_fields = ("user_id", "amount")

    class Meta:
        verbose_name = _("online top-up")
        verbose_name_plural = _("online top-ups")
        default_permissions = ("view",)
        constraints = [models.CheckConstraint(name="online_top_up_positive", condition=Q(amount__gt=0))]
        indexes = [models.Index(fields=["status", "expires_at", "id"], name="idx_online_top_up_lapse")]

    def __str__(self) -> str:
        return self.top_up_no
