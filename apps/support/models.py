from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core import phones
from apps.core.records import Journal, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, StatusField
from apps.orders.models import Order
from apps.wallets.models import Bill


class BuyerNote(Journal):
    """What customer service wants the next colleague to know. The buyer never sees it."""

    user = models.ForeignKey(User, models.PROTECT, related_name="support_notes", verbose_name=_("buyer"))
    text = models.TextField(_("text of the note"), max_length=1000)
    author = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("noted by"))

    scope = Scope("shop")

    class Meta:
        app_label = "console"
        verbose_name = _("note on a buyer")
        verbose_name_plural = _("notes on buyers")
        default_permissions = ("view",)
        permissions = [("write_buyernote", _("Write notes on buyers"))]

    def __str__(self) -> str:
        return Truncator(phones.mask(self.text)).chars(20)


class GoodwillCredit(Versioned):
    """The platform's own money, given to a buyer by way of apology."""

    LIMIT = Decimal("2000.00")

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        SUCCEEDED = "succeeded", _("Credited")
        REJECTED = "rejected", _("Rejected")

    credit_no = NumberField(_("goodwill credit no."), prefix="GW")
    user = models.ForeignKey(User, models.PROTECT, related_name="goodwill_credits", verbose_name=_("buyer"))
    order = models.ForeignKey(
        Order, models.PROTECT, null=True, blank=True, related_name="goodwill_credits", verbose_name=_("order")
    )
    amount = MoneyField(_("amount"))
    reason = models.TextField(_("reason"))
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    bill = models.OneToOneField(
        Bill, models.PROTECT, null=True, related_name="goodwill_credit", verbose_name=_("wallet bill")
    )
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW, db_index=True)

    approve = Transition([Status.PENDING_REVIEW], Status.SUCCEEDED)
    reject = Transition([Status.PENDING_REVIEW], Status.REJECTED)

    scope = Scope("shop", "finance")
    frozen_fields = ("user_id", "amount")

    class Meta:
        app_label = "console"
        verbose_name = _("goodwill credit")
        verbose_name_plural = _("goodwill credits")
        default_permissions = ("view",)
        permissions = [
            ("request_goodwill", _("Request goodwill credits")),
            ("review_goodwill", _("Review goodwill credits")),
        ]
        constraints = [models.CheckConstraint(name="goodwill_positive", condition=Q(amount__gt=0))]

    def __str__(self) -> str:
        return self.credit_no
