"""An unpaid order keeps its goods from other buyers, so a buyer may have only so many."""

from dataclasses import replace

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.models import User
from apps.core import errors
from apps.core.clock import day_start
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.orders.commands.payment import pay_order
from apps.orders.models import GroupOrder

Status = GroupOrder.Status


def pay_now_field() -> forms.BooleanField:
    return forms.BooleanField(label=gettext_lazy("Pay from the balance at once, or place no order"), required=False)


def require_may_hold(ctx: Context) -> None:
    """Call it before any other lock: the account's keeps the count true."""
    (account,) = ctx.lock_where(User, only=("is_active",), id=ctx.user.pk)
    if not account.is_active:  # Closed while this request was on its way.
        raise errors.forbidden()
    midnight = day_start(ctx.now)
    not_paid = {Status.UNPAID.value, Status.CANCELLED.value}
    groups = direct.select(GroupOrder, only=("status", "cancelled_at"), user_id=ctx.user.pk, status=not_paid)
    statuses = [group.status for group in groups if not group.cancelled_at or group.cancelled_at >= midnight]
    if not statuses:  # Most of a flash sale's crowd, who are spared a read.
        return
    limits = BusinessDefaults.load()
    if statuses.count(Status.UNPAID) >= limits.max_unpaid_checkouts:
        message = _("You have %(count)s unpaid orders. Pay or cancel one first.")
        raise BusinessError("TOO_MANY_UNPAID", message % {"count": statuses.count(Status.UNPAID)})
    if statuses.count(Status.CANCELLED) >= limits.max_dropped_checkouts:
        message = _(
            "You left %(count)s orders unpaid today. For the rest of the day, an order is paid from your balance"
            " as it is placed."
        )
        raise BusinessError("PAY_AT_ONCE", message % {"count": statuses.count(Status.CANCELLED)})


def pay_at_once(ctx: Context, group: GroupOrder) -> None:
    """From the balance, in the transaction that placed it. If that fails, nothing was held."""
    ctx.flush()
    # Its rows are this transaction's own, so locking them again breaks no order.
    pay_order(replace(ctx, request_id="", expected_version=None), group)
    group.refresh_from_db()
