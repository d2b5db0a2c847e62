from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Transition, Versioned
from apps.core.types.fields import StatusField
from apps.payments.handovers import Way
from apps.payments.models.payments import Payment


class ShippingUpload(Versioned):
    """WeChat freezes a mini-program's payment until it is told how the buyer gets what they paid for."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for the goods to go")
        SUCCEEDED = "succeeded", _("WeChat has been told")
        NOT_NEEDED = "not_needed", _("Not needed")
        FAILED = "failed", _("Failed")

    payment = models.OneToOneField(
        Payment, models.PROTECT, related_name="shipping_upload", verbose_name=_("payment record")
    )
    way = models.PositiveSmallIntegerField(_("reported as"), choices=Way, null=True)
    uploaded_at = models.DateTimeField(_("WeChat told at"), null=True)
    attempt_count = models.PositiveIntegerField(_("attempts"), default=0)
    next_attempt_at = models.DateTimeField(_("next attempt at"), null=True)
    last_error = models.CharField(_("last error"), max_length=255, blank=True)
    status = StatusField(choices=Status, default=Status.WAITING)

    succeed = Transition([Status.WAITING], Status.SUCCEEDED)
    drop = Transition([Status.WAITING], Status.NOT_NEEDED)
    fail = Transition([Status.WAITING], Status.FAILED)
    retry = Transition([Status.FAILED], Status.WAITING)

    scope = Payment.scope.through("payment")

    class Meta:
        verbose_name = _("WeChat shipping upload")
        verbose_name_plural = _("WeChat shipping uploads")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["status", "next_attempt_at", "id"], name="idx_shipping_upload_due")]

    def __str__(self) -> str:
        return str(self.payment)
