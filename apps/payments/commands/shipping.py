"""Tells WeChat, once for each mini-program payment, that all of its goods have gone."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.core.background.retries import retry_delay
from apps.core.commands import SYSTEM, Context, command, transact
from apps.payments import drivers
from apps.payments.drivers.base import LastingError, ProviderError
from apps.payments.handovers import Way
from apps.payments.models import ShippingUpload
from apps.payments.purposes import PAYMENT_PURPOSES

LOOK_EVERY = timedelta(minutes=15)
MAX_ATTEMPTS = 12


@command("SYS_SHIPPING_UPLOAD", label=_("Report shipments to WeChat"), perm=SYSTEM, saga=True)
def upload_shipping(ctx: Context, upload: ShippingUpload) -> None:
    payment, purpose = upload.payment, PAYMENT_PURPOSES[upload.payment.purpose]
    outcome: Way | ProviderError | None = None
    if payment.refunded_amount < payment.amount:
        if not (handover := purpose.handover(purpose.model._default_manager.get(pk=payment.source_id))):
            ShippingUpload.objects.filter(pk=upload.pk).update(next_attempt_at=ctx.now + LOOK_EVERY)
            return
        try:
            outcome = drivers.driver_for(payment).upload_shipping(ctx, payment, handover)
        except ProviderError as error:
            outcome = error
    transact(ctx, lambda ctx: _record(ctx, ctx.lock_row(ShippingUpload, upload.pk), outcome))


def _record(ctx: Context, upload: ShippingUpload, outcome: Way | ProviderError | None) -> None:
    if upload.status != ShippingUpload.Status.WAITING:
        return
    upload.next_attempt_at, upload.last_error = None, ""
    if outcome is None:
        upload.drop(ctx)
    elif isinstance(outcome, Way):
        upload.way, upload.uploaded_at = outcome, ctx.now
        upload.succeed(ctx)
    else:
        upload.attempt_count, upload.last_error = upload.attempt_count + 1, str(outcome)[:255]
        if isinstance(outcome, LastingError) or upload.attempt_count >= MAX_ATTEMPTS:
            upload.fail(ctx)
        else:
            upload.next_attempt_at = ctx.now + retry_delay(upload.attempt_count)
            upload.store(ctx)


@command(
    "PAY_SHIPPING_RETRY",
    label=_("Retry"),
    perm="payments.resolve_payment",
    hint=_("Remove the cause first, or enter the shipment in the mini-program's console. WeChat is asked what it has."),
    states=ShippingUpload.retry.sources,
    in_bulk=True,
    usual=True,
)
def retry_shipping_upload(ctx: Context, upload: ShippingUpload) -> None:
    upload.attempt_count, upload.next_attempt_at = 0, ctx.now
    upload.retry(ctx)
