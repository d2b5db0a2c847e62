from datetime import datetime, timedelta
from typing import Any

from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from apps.core import clock, errors
from apps.core.commands import Context
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze, lift_freezes, place_freeze
from apps.farm.rights import allocating
from apps.farm.rights.forms import ConfirmForm, DelayForm, ReplaceForm, ReserveForm
from apps.farm.rights.models import Allocation, Right
from apps.orders.commands.refund_requests import require_no_open_refund

DOMAIN = "agriculture"


def _reserved(request: Any, allocation: Allocation) -> str:
    return _("%(asset)s is reserved. Confirm it within five minutes.") % {"asset": allocation.asset}


RESERVE: dict[str, Any] = {
    "usual": True,
    "label": _("Choose and reserve"),
    "form": ReserveForm,
    "hint": _("A reservation keeps the place for five minutes, until you confirm it."),
    "states": Right.allocate.sources,
    "done": _reserved,
    "domain": DOMAIN,
}


def reserve_asset(ctx: Context, right: Right, *, asset: Any, start_at: datetime | None = None) -> Allocation:
    return allocating.reserve(ctx, right, asset, start_at=start_at)


REPLACE: dict[str, Any] = {
    "label": _("Choose a replacement"),
    "form": ReplaceForm,
    "hint": _("For the rest of the term. The buyer keeps the present one until you confirm, and reads the reason."),
    "states": Right.IN_TERM,
    "done": _reserved,
    "domain": DOMAIN,
}


def reserve_replacement(ctx: Context, right: Right, *, asset: Any, reason: str) -> Allocation:
    return allocating.reserve(ctx, right, asset, reason=reason)


CONFIRM: dict[str, Any] = {
    "usual": True,
    "label": _("Confirm the allocation"),
    "form": ConfirmForm,
    "hint": _("The buyer is told at once."),
    "states": Allocation.confirm.sources,
    "when": lambda allocation: not allocation.is_offered,
    "domain": DOMAIN,
}


def confirm_allocation(ctx: Context, allocation: Allocation, *, token: str, right_version: int | None = None) -> None:
    if ctx.now >= allocation.lock_expires_at:
        raise BusinessError("RESERVATION_EXPIRED", _("This reservation has expired. Reserve again."))
    if not constant_time_compare(allocating.token_hash(token), allocation.reservation_token_hash):
        message = _("Only %(name)s, who made this reservation, can confirm it.") % {"name": allocation.reserved_by}
        raise BusinessError("INVALID_RESERVATION_TOKEN", message)
    if right_version not in (None, allocation.right.version):
        raise errors.version_conflict()
    allocating.confirm(ctx, allocation)


RELEASE: dict[str, Any] = {
    "rare": False,
    "label": _("Release the reservation"),
    "states": Allocation.cancel.sources,
    "when": lambda allocation: not allocation.is_offered,
    "danger": True,
    "domain": DOMAIN,
}


def release_reservation(ctx: Context, allocation: Allocation) -> None:
    allocation.actual_end_at = ctx.now
    allocation.cancel(ctx)


def _is_unused(right: Right) -> bool:
    """Undoing gives the whole term and the right to cancel back, so it is only for a mistake that is seen at once."""
    return right.remaining_qty == right.promised_qty and allocating.time_served(right, clock.now()) < timedelta(days=1)


WITHDRAW: dict[str, Any] = {
    "label": _("Undo the allocation"),
    "form": ReasonForm,
    "hint": _("The order waits for allocation again, with its whole term. The buyer is told."),
    "states": Right.deallocate.sources,
    "when": _is_unused,
    "danger": True,
    "domain": DOMAIN,
}


def withdraw_allocation(ctx: Context, right: Right, *, reason: str) -> None:
    require_no_open_refund(right.order)
    allocating.drop_reservations(ctx, right)
    allocating.release(ctx, [right])
    ctx.emit("right.released", right, allocation_id=right.current_allocation_id, cause="withdrawn")
    right.current_allocation = right.allocated_at = right.expected_output_at = None
    right.term_start_at = right.term_end_at = None
    right.zone_id = right.rule_snapshot["zone_id"]
    right.deallocate(ctx)


DELAY: dict[str, Any] = {
    "label": _("Postpone the output"),
    "form": DelayForm,
    "hint": _("The buyer is told the new date."),
    "states": Right.OWED,
    "domain": DOMAIN,
}


def delay_output(ctx: Context, right: Right, *, days: int, reason: str, extend_term: bool = False) -> None:
    allocating.delay(ctx, right, days=days, extend_term=extend_term)


FREEZE: dict[str, Any] = {
    "label": _("Freeze"),
    "form": ReasonForm,
    "hint": _("The buyer keeps the place, but gets no output, and the term does not end, until it is unfrozen."),
    "states": Allocation.freeze.sources,
    "danger": True,
    "domain": DOMAIN,
}


def freeze_allocation(ctx: Context, allocation: Allocation, *, reason: str) -> None:
    place_freeze(ctx, allocation.right, Freeze.Flag.ALLOCATION, reason=reason, source=allocation)
    allocation.freeze(ctx)


UNFREEZE: dict[str, Any] = {"label": _("Unfreeze"), "states": Allocation.unfreeze.sources, "domain": DOMAIN}


def unfreeze_allocation(ctx: Context, allocation: Allocation) -> None:
    lift_freezes(ctx, source=allocation)
    allocation.unfreeze(ctx)
    if allocation.right.status == Right.Status.ACTIVE:
        allocation.begin(ctx)
