"""Each refund can be asked for by the buyer, or by staff on the buyer's behalf."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.commands import Context
from apps.core.commands.figures import Typed
from apps.core.commands.forms import ReasonForm
from apps.core.display import money
from apps.farm.rights import refunding
from apps.farm.rights.forms import EndEarlyForm, GiveUpForm
from apps.farm.rights.models import Right
from apps.farm.rights.refunding import Kind
from apps.orders.commands.refund_requests import require_few_dropped_requests


def _guards(kind: Kind) -> dict[str, Any]:
    return {"states": refunding.STATES[kind], "lock_first": refunding.lock_payment_side}


def _staff_button(kind: Kind) -> dict[str, Any]:
    def figures(right: Right, typed: Typed) -> str:
        if kind == Kind.GIVE_UP and "quantity" not in typed:
            return ""
        quote = refunding.quote(right, kind, clock.now(), typed.get("quantity"))
        return _("The refund comes to ¥%(amount)s.") % {"amount": money(quote.amount)}

    return {"when": lambda right: refunding.is_possible(right, kind), "danger": True, "figures": figures}


def _request(ctx: Context, right: Right, kind: str, reason: str, quantity: Decimal | None = None) -> None:
    if ctx.actor and ctx.actor.is_buyer:
        require_few_dropped_requests(right.order)
    refunding.request_refund(ctx, right, kind, reason=reason, quantity=quantity)


CANCEL: dict[str, Any] = {
    "label": _("Cancel and refund"),
    "form": ReasonForm,
    "hint": _("Until the order is allocated. All the money goes back at once, the way that it came."),
    **_guards(Kind.CANCEL),
}
CANCEL_BY_STAFF = CANCEL | _staff_button(Kind.CANCEL)


def cancel_right(ctx: Context, right: Right, *, reason: str) -> None:
    refunding.refund_now(ctx, right, Kind.CANCEL, reason=reason)


GIVE_UP: dict[str, Any] = {
    "label": _("Give up entitlement"),
    "form": GiveUpForm,
    "hint": _("Once reviewed, that part of the deliveries' value is refunded. The service goes on."),
    **_guards(Kind.GIVE_UP),
}
GIVE_UP_BY_STAFF = GIVE_UP | _staff_button(Kind.GIVE_UP)


def give_up_entitlement(ctx: Context, right: Right, *, quantity: Decimal, reason: str) -> None:
    _request(ctx, right, Kind.GIVE_UP, reason, quantity)


END_EARLY: dict[str, Any] = {
    "label": _("End the service early"),
    "form": EndEarlyForm,
    "hint": _(
        "Once reviewed, the remaining entitlement and the days left at the time of the request are refunded. "
        "Goods that are on their way still arrive."
    ),
    **_guards(Kind.END_EARLY),
}
END_EARLY_BY_STAFF = END_EARLY | _staff_button(Kind.END_EARLY)


def end_service_early(ctx: Context, right: Right, *, reason: str) -> None:
    _request(ctx, right, Kind.END_EARLY, reason)
