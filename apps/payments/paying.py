"""What a source's commands call, inside their transaction. Nothing here calls a provider."""

from datetime import datetime, timedelta

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.core.types.money import require_money
from apps.payments import drivers
from apps.payments.methods import offered_methods
from apps.payments.models import PROVIDER_OF, Method, Payment
from apps.payments.purposes import PAYMENT_PURPOSES, Due

# How long past its expiry a source waits for a provider that does not answer.
PATIENCE = timedelta(minutes=30)
MAX_ONLINE_ATTEMPTS = 10


def start_payment(ctx: Context, purpose: str, source: models.Model, method: str) -> Payment:
    """Balance pays at once. An online payment waits to be launched. Call this before locking more than the source."""
    source = ctx.lock_row(PAYMENT_PURPOSES[purpose].model, source.pk)
    due = PAYMENT_PURPOSES[purpose].due(ctx, source)
    if not require_money(due.amount, allow_zero=True):
        method = Method.FREE
    elif method != Method.BALANCE:
        return _start_online(ctx, purpose, source, due, method)

    abandon_payments(ctx, purpose, source.pk)
    payment = _create(purpose, source, due, method, status=Payment.Status.SUCCEEDED, paid_at=ctx.now, accepted=True)
    if not PAYMENT_PURPOSES[purpose].accept(ctx, source, payment):
        raise errors.illegal_state(source)
    drivers.BALANCE.create(ctx, payment)
    payment.store(ctx)
    return payment


def _start_online(ctx: Context, purpose: str, source: models.Model, due: Due, method: str) -> Payment:
    offered = offered_methods(User.objects.get(pk=due.user_id))
    if method not in offered:
        message = _("This payment method is not available. Use one of: %(methods)s.") % {"methods": ", ".join(offered)}
        raise BusinessError("METHOD_NOT_OFFERED", message)
    earlier = _payments(purpose, source.pk)
    still_open = earlier.filter(status=Payment.Status.PENDING, close_at__gt=ctx.now)
    if same := still_open.filter(method=method, amount=due.amount).first():
        return same
    if earlier.count() >= MAX_ONLINE_ATTEMPTS:
        message = _("An online payment can be started at most %(limit)s times for one order.")
        raise BusinessError("TOO_MANY_PAYMENTS", message % {"limit": MAX_ONLINE_ATTEMPTS})
    abandon_payments(ctx, purpose, source.pk)
    account = drivers.online_drivers()[PROVIDER_OF[method]].account
    return _create(purpose, source, due, method, account=account, next_check_at=due.expires_at)


def _create(purpose: str, source: models.Model, due: Due, method: str, **values: object) -> Payment:
    return Payment(
        purpose=purpose,
        source_id=source.pk,
        source_no=due.source_no,
        subject=due.subject[:40],
        user_id=due.user_id,
        method=method,
        provider=PROVIDER_OF[method],
        amount=due.amount,
        expires_at=due.expires_at,
        close_at=due.expires_at,
        **values,
    ).insert()


def _payments(purpose: str, source_id: int) -> QuerySet[Payment]:
    return Payment.objects.filter(purpose=purpose, source_id=source_id)


def latest_payment(purpose: str, source_id: int) -> Payment | None:
    """The payment that the source accepted, or else its newest attempt."""
    return _payments(purpose, source_id).order_by("-accepted", "-pk").first()


def abandon_payments(ctx: Context, purpose: str, source_id: int) -> None:
    """Have the job close a locked source's open payments at their provider."""
    pending = direct.select(
        Payment, only=("close_at",), purpose=purpose, source_id=source_id, status=Payment.Status.PENDING.value
    )
    if ids := [payment.pk for payment in pending if payment.close_at > ctx.now]:
        Payment.objects.filter(pk__in=ids, status=Payment.Status.PENDING).update(
            close_at=ctx.now, next_check_at=ctx.now
        )


def awaiting_provider(purpose: str, now: datetime) -> QuerySet:
    """The ids of sources that must not lapse yet, because their buyer may have paid."""
    launched = Payment.objects.filter(purpose=purpose, status=Payment.Status.PENDING, launched_at__isnull=False)
    return launched.filter(expires_at__gt=now - PATIENCE).values("source_id")


def require_provider_answered(ctx: Context, purpose: str, source_id: int) -> None:
    if awaiting_provider(purpose, ctx.now).filter(source_id=source_id).exists():
        raise BusinessError("PAYMENT_OPEN", _("An online payment is still open. The provider is asked about it first."))
