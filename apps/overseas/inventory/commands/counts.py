"""Counts, and the second person who lets a difference change the stock."""

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.overseas.inventory import forms, ledger, queries
from apps.overseas.inventory.commands.stock import ON_POSITION
from apps.overseas.inventory.models import Count, Flow, PickTask, Position

APPROVE = "inventory.approve_count"


def _counted_on_hold(position: Position, counted: int, held: int | None, damaged: int | None) -> tuple[int, int]:
    """Fills in what the counter left out, where the books leave no doubt. A guess could free damaged units."""
    merely_held, present = position.merely_held_qty, position.hold_qty - position.missing_qty
    if held is None:
        lost_some = 0 < counted < position.standing_qty - position.missing_qty
        if lost_some and (present if damaged is None else merely_held):
            raise errors.invalid(_("Some units are on hold. Say how many of those counted are."))
        held = min(counted, merely_held + (position.damaged_qty if damaged is None else damaged))
    if damaged is None:
        if position.damaged_qty and merely_held and 0 < held < present:
            raise errors.invalid(_("Some units are damaged. Say how many of those counted are."))
        damaged = min(position.damaged_qty, held)
    if max(held, damaged) > counted:
        raise errors.invalid(_("No more units can be on hold than were counted."))
    if damaged > held:
        raise errors.invalid(_("Damaged units are on hold, so count them among those too."))
    return held, damaged


def _require_enough_to_pick(position: Position, good: int) -> None:
    if good >= position.allocated_qty:
        return
    tasks = position.tasks.filter(status=PickTask.Status.PENDING).select_related("order").order_by("pk")
    message = _(
        "Only %(good)s good units were counted, but these orders still have to pick %(wanted)s here: %(orders)s."
        " Pick what is there and report the rest with “The rest is not there”, or cancel the order. Then count again."
    )
    orders = ", ".join(f"{task.order.title} × {task.open_qty}" for task in tasks)
    values = {"good": good, "wanted": position.allocated_qty, "orders": orders}
    raise BusinessError("COUNT_BELOW_ALLOCATED", message % values)


@command(
    "OS_COUNT",
    label=_("Count"),
    form=forms.CountForm,
    hint=_("A difference changes the stock only after a second person has approved it."),
    when=lambda position: position.total_qty > 0,
    **ON_POSITION,
)
def count_position(
    ctx: Context,
    position: Position,
    *,
    counted_qty: int,
    held_qty: int | None = None,
    damaged_qty: int | None = None,
    remark: str = "",
) -> Count:
    if waiting := position.counts.filter(status=Count.Status.PENDING).first():
        raise BusinessError("COUNT_PENDING", _("Count %(count)s still awaits approval.") % {"count": waiting})
    held, damaged = _counted_on_hold(position, counted_qty, held_qty, damaged_qty)
    _require_enough_to_pick(position, counted_qty - held)
    changes = {"hold_change": held - position.hold_qty, "damaged_change": damaged - position.damaged_qty}
    differs = counted_qty != position.standing_qty or position.missing_qty or any(changes.values())
    return position.counts.create(
        book_qty=position.standing_qty,
        counted_qty=counted_qty,
        held_qty=held,
        damaged_qty=damaged,
        remark=remark,
        counted_by=ctx.user,
        status=Count.Status.PENDING if differs else Count.Status.COMPLETED,
        **changes,
    )


@command(
    "OS_COUNT_APPROVE",
    label=_("Approve"),
    perm=APPROVE,
    form=RemarkForm,
    hint=_("The units on hold and those free to ship are each set to what was counted."),
    states=Count.approve.sources,
    hidden_from=lambda user, count: count.counted_by_id == user.pk,
    parents=("position__pallet", "position"),
    usual=True,
)
def approve_count(ctx: Context, count: Count, *, remark: str = "") -> None:
    require_second_person(ctx, count.counted_by_id)
    position, held, damaged = count.position, count.held_qty or 0, count.damaged_qty or 0
    # The hold may have been put right meanwhile. After any other change, nobody knows which units it concerned.
    hold_is_known = position.hold_qty in (held - count.hold_change, held)
    hold_is_known &= position.damaged_qty in (damaged - count.damaged_change, damaged)
    if position.standing_qty != count.book_qty or not position.total_qty or not hold_is_known:
        raise BusinessError("COUNT_OUTDATED", _("The stock changed after this count. Reject it and count again."))
    ledger.require(queries.stock_block, position.pallet)
    _require_enough_to_pick(position, count.counted_qty - held)
    difference, hold_change = count.counted_qty - count.book_qty, held - position.hold_qty
    changes = {"hold": hold_change, "available": difference - hold_change}
    # Whatever was missing has now been found or is written off.
    parts = {"damaged": damaged - position.damaged_qty, "missing": -position.missing_qty}
    ledger.move_position_stock(ctx, position, Flow.Type.COUNT, count.count_no, **changes, **parts)
    ledger.give_up_unused(ctx, position.pallet)
    count.approve(ctx)


@command(
    "OS_COUNT_REJECT",
    label=_("Reject"),
    perm=APPROVE,
    form=ReasonForm,
    states=Count.reject.sources,
    danger=True,
    rare=False,
)
def reject_count(ctx: Context, count: Count, *, reason: str) -> None:
    count.reject(ctx)
