from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.core.types.quantities import show_quantity
from apps.farm.rights.models import Right
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience

Payload = dict[str, Any]


def _to_its_buyer(right: Right, **values: object) -> Letters:
    yield Letter(right.user_id, right, {"order_no": right.right_no, "plan": right.rule_snapshot["name"], **values})


def to_allocators(right: Right, **values: object) -> Letters:
    for user_id in platform_staff(f"{right._meta.app_label}.allocate_{right._meta.model_name}", right):
        yield Letter(user_id, right, {"order_no": right.right_no, "plan": right.rule_snapshot["name"], **values})


@notice("right.paid", Audience.STAFF, _("An order waits for allocation"), _("Order {order_no} of “{plan}” is paid."))
def paid(ctx: Context, right: Right, payload: Payload) -> Letters:
    return to_allocators(right)


@notice(
    "right.allocated",
    Audience.BUYER,
    _("Your order is allocated"),
    _("For “{plan}” ({order_no}) you have {asset}, from {start} until {end}."),
)
def allocated(ctx: Context, right: Right, payload: Payload) -> Letters:
    given = right.allocations.get(pk=payload["allocation_id"])
    return _to_its_buyer(right, asset=str(given.asset), start=given.start_at, end=given.end_at)


@notice(
    "right.replaced",
    Audience.BUYER,
    _("You have a replacement"),
    _("For “{plan}” ({order_no}) you now have {asset}: {reason}"),
)
def replaced(ctx: Context, right: Right, payload: Payload) -> Letters:
    given = right.allocations.get(pk=payload["allocation_id"])
    return _to_its_buyer(right, asset=str(given.asset), reason=given.replacement_reason)


@notice(
    "right.withdrawn",
    Audience.BUYER,
    _("Your order will be allocated again"),
    _("The allocation for “{plan}” ({order_no}) was undone. You keep the whole term, or may cancel for a full refund."),
    on="right.released",
)
def withdrawn(ctx: Context, right: Right, payload: Payload) -> Letters:
    if payload["cause"] == "withdrawn":
        yield from _to_its_buyer(right)


@notice(
    "right.delayed",
    Audience.BUYER,
    _("Your output will come later"),
    _("The output of “{plan}” ({order_no}) is now expected at {expected}. Your term ends at {end}."),
)
def delayed(ctx: Context, right: Right, payload: Payload) -> Letters:
    if right.term_end_at:
        yield from _to_its_buyer(right, expected=right.expected_output_at, end=right.term_end_at)


@notice(
    "right.term_ended",
    Audience.BUYER,
    _("Your term has ended"),
    _("The term of “{plan}” ({order_no}) has ended. Still to be delivered: {quantity}."),
)
def term_ended(ctx: Context, right: Right, payload: Payload) -> Letters:
    return _to_its_buyer(right, quantity=show_quantity(right.remaining_qty + right.on_the_way_qty, right.promised_unit))
