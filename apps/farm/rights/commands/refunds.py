"""Each refund can be asked for by the buyer, or by staff on the buyer's behalf."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import BUYER, Context
from apps.core.commands.forms import ReasonForm
from apps.farm.rights import refunding
from apps.farm.rights.forms import EndEarlyForm, GiveUpForm
from apps.farm.rights.kinds import ForBothKinds, for_both_kinds
from apps.farm.rights.models import Right
from apps.farm.rights.refunding import Kind
from apps.orders.commands.refund_requests import require_few_dropped_requests


def _declare(kind: Kind, function: Callable[..., Any], **options: Any) -> tuple[ForBothKinds, ForBothKinds]:
    options.update(states=refunding.STATES[kind], lock_first=refunding.lock_payment_side)
    by_buyer = for_both_kinds(f"ORDER_{kind.name}", perm=BUYER, **options)
    by_staff = for_both_kinds(
        f"ORDER_{kind.name}_STAFF",
        perm="{app}.refund_{right}",
        when=lambda right: refunding.is_possible(right, kind),
        danger=True,
        **options,
    )
    return by_buyer(function), by_staff(function)


def _request(ctx: Context, right: Right, kind: str, reason: str, quantity: Decimal | None = None) -> None:
    if ctx.actor and ctx.actor.is_buyer:
        require_few_dropped_requests(right.order)
    refunding.request_refund(ctx, right, kind, reason=reason, quantity=quantity)


def cancel_right(ctx: Context, right: Right, *, reason: str) -> None:
    refunding.refund_now(ctx, right, Kind.CANCEL, reason=reason)


def give_up_entitlement(ctx: Context, right: Right, *, quantity: Decimal, reason: str) -> None:
    _request(ctx, right, Kind.GIVE_UP, reason, quantity)


def end_service_early(ctx: Context, right: Right, *, reason: str) -> None:
    _request(ctx, right, Kind.END_EARLY, reason)


cancel, cancel_for_buyer = _declare(
    Kind.CANCEL,
    cancel_right,
    label=_("Cancel and refund"),
    form=ReasonForm,
    hint=_("Until the order is allocated. All the money goes back at once, the way that it came."),
)
give_up, give_up_for_buyer = _declare(
    Kind.GIVE_UP,
    give_up_entitlement,
    label=_("Give up entitlement"),
    form=GiveUpForm,
    hint=_("Once reviewed, that part of the deliveries' value is refunded. The service goes on."),
)
end_early, end_early_for_buyer = _declare(
    Kind.END_EARLY,
    end_service_early,
    label=_("End the service early"),
    form=EndEarlyForm,
    hint=_(
        "Once reviewed, the remaining entitlement and the days left at the time of the request are refunded. "
        "Goods that are on their way still arrive."
    ),
)
