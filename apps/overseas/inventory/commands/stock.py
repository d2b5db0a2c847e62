"""Goods that stay in the warehouse: holds, splits, merges and counts."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.overseas.inventory import forms, gateway, ledger, mix_ups, opening, queries
from apps.overseas.inventory.commands import lookups
from apps.overseas.inventory.commands.moves import is_stocked
from apps.overseas.inventory.gateway import Claim
from apps.overseas.inventory.lists import Opening
from apps.overseas.inventory.models import Count, Flow, PickTask, Position, StockPallet
from apps.overseas.inventory.models.stock import HOLD_PARTS, HOLDS_GOODS
from apps.overseas.inventory.two_steps import in_two_steps
from apps.overseas.resources.models import Warehouse
from apps.overseas.resources.models.locations import RECEIVING_CODE
from apps.overseas.resources.reasons import blocked
from apps.overseas.resources.reservations import Want

MANAGE = "inventory.manage_stock"
APPROVE = "inventory.approve_count"
ON_POSITION: dict[str, Any] = {"perm": MANAGE, "parents": ("pallet",)}


@command("OS_HOLD", label=_("Hold"), form=forms.HoldForm, when=lambda row: row.available_qty > 0, **ON_POSITION)
def hold(ctx: Context, position: Position, *, quantity: int, reason: str, damaged: bool = False) -> None:
    ledger.change(ctx, position, Flow.Type.HOLD, available=-quantity, hold=quantity, damaged=quantity * damaged)


@command("OS_UNHOLD", label=_("Lift the hold"), form=forms.LiftForm, when=lambda row: row.hold_qty > 0, **ON_POSITION)
def release_hold(ctx: Context, position: Position, *, quantity: int, reason: str, part: str = "") -> None:
    """Without `part`, which is "damaged" or "missing", only units that are merely held go free."""
    parts = {name: -quantity for name in HOLD_PARTS if name == part}
    ledger.change(ctx, position, Flow.Type.RELEASE, hold=-quantity, available=quantity, **parts)


@command(
    "OS_RELABEL_START",
    label=_("Freeze for relabelling"),
    perm=MANAGE,
    form=ReasonForm,
    hint=_("Until that is finished, the pallet cannot be moved or shipped from."),
    when=lambda pallet: is_stocked(pallet) and not pallet.relabelling,
)
def start_relabelling(ctx: Context, pallet: StockPallet, *, reason: str) -> None:
    ledger.require(queries.move_block, pallet)
    pallet.relabelling = True
    pallet.store(ctx)


@command("OS_RELABEL_FINISH", label=_("Finish relabelling"), perm=MANAGE, when=lambda pallet: pallet.relabelling)
def finish_relabelling(ctx: Context, pallet: StockPallet) -> None:
    pallet.relabelling = False
    pallet.store(ctx)


def _carry(ctx: Context, position: Position, onto: StockPallet, kind: str, **units: int) -> None:
    """The units keep their receipt, and so their place in the order of picking."""
    arrived = ledger.position_for(onto, position.sku, position.plan_id, position.received_at)
    ledger.change(ctx, position, kind, onto.pallet_code, **{bucket: -count for bucket, count in units.items()})
    ledger.change(ctx, arrived, kind, position.pallet.pallet_code, **units)


@command(
    "OS_SPLIT",
    label=_("Split"),
    perm=MANAGE,
    form=forms.SplitForm,
    hint=_("These units go onto a new pallet, which must then be put away."),
    when=lambda position: position.available_qty + position.hold_qty > position.missing_qty,
    parents=("pallet",),
    saga=True,
)
def split(
    ctx: Context,
    position: Position,
    *,
    quantity: int,
    reason: str,
    pallet_code: str = "",
    from_hold: bool = False,
    damaged: bool = False,
) -> StockPallet:
    def reserve(key: str) -> list[Claim]:
        mix_ups.require_pallet_label(position.pallet.warehouse_id, pallet_code)
        want = Want(position.customer_id, pallet_code, RECEIVING_CODE)
        return gateway.reserve(ctx, key, position.pallet.warehouse_id, [want])

    def carry(ctx: Context, position: Position, claims: list[Claim]) -> StockPallet:
        ledger.require(queries.stock_block, position.pallet)
        if position.pallet.relabelling:
            raise blocked("PALLET_BUSY", pallet=position.pallet)
        onto = ledger.adopt(ctx, claims)[claims[0].pallet_id]
        bucket = "hold" if from_hold or damaged else "available"
        _carry(ctx, position, onto, Flow.Type.SPLIT, **{bucket: quantity}, damaged=quantity * damaged)
        ledger.give_up_unused(ctx, position.pallet)
        return onto

    inputs = {
        "quantity": quantity,
        "reason": reason,
        "pallet_code": pallet_code,
        "from_hold": from_hold,
        "damaged": damaged,
    }
    return in_two_steps(ctx, position, inputs, reserve, carry)


@command(
    "OS_MERGE",
    label=_("Merge onto another pallet"),
    perm=MANAGE,
    form=forms.MergeForm,
    hint=_("All of its goods go onto the other pallet, and its slot becomes free."),
    when=is_stocked,
    saga=True,
)
def merge(ctx: Context, pallet: StockPallet, *, pallet_code: str, reason: str, scrap: bool = False) -> StockPallet:
    def reserve(key: str) -> list[Claim]:
        onto = lookups.find_pallet(pallet.warehouse_id, pallet_code)
        if onto == pallet:
            raise errors.invalid(_("Choose another pallet than this one."))
        ledger.require(queries.merge_block, pallet, onto)
        wants = [Want(customer_id, pallet_code) for customer_id in sorted(ledger.customers_on(pallet))]
        return gateway.reserve(ctx, key, pallet.warehouse_id, wants)

    def carry(ctx: Context, pallet: StockPallet, claims: list[Claim]) -> StockPallet:
        if ledger.customers_on(pallet) != {claim.customer_id for claim in claims}:
            raise errors.version_conflict()
        onto = ctx.lock_row(StockPallet, claims[0].pallet_id)
        ledger.require(queries.merge_block, pallet, onto)
        ledger.adopt(ctx, claims)
        for position in ctx.lock(pallet.positions.filter(HOLDS_GOODS)):
            units = {name: getattr(position, f"{name}_qty") for name in ("available", "hold", *HOLD_PARTS)}
            _carry(ctx, position, onto, Flow.Type.MERGE, **units)
        ledger.give_up_unused(ctx, pallet, scrap=scrap)
        return onto

    return in_two_steps(ctx, pallet, {"pallet_code": pallet_code, "reason": reason, "scrap": scrap}, reserve, carry)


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
    parents=("position__pallet", "position"),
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
    ledger.change(ctx, position, Flow.Type.COUNT, count.count_no, **changes, **parts)
    ledger.give_up_unused(ctx, position.pallet)
    count.approve(ctx)


@command("OS_COUNT_REJECT", label=_("Reject"), perm=APPROVE, form=ReasonForm, states=Count.reject.sources, danger=True)
def reject_count(ctx: Context, count: Count, *, reason: str) -> None:
    count.reject(ctx)


@command("OS_OPENING_STOCK", label=_("Import opening stock"), perm="inventory.import_stock", saga=True, in_admin=False)
def import_opening_stock(ctx: Context, *, warehouse: Warehouse, rows: Sequence[Opening]) -> StockPallet:
    if ctx.actor and not ctx.actor.has_perm("inventory.import_stock", warehouse):
        raise errors.not_found()

    def reserve(key: str) -> list[Claim]:
        if not gateway.holds_locks(key):  # Else this is a retry, and the slots are taken by its own pallets.
            opening.check(warehouse, rows)
        return gateway.reserve(ctx, key, warehouse.pk, opening.wants(warehouse, rows))

    inputs = {"warehouse": warehouse, "rows": rows}
    return in_two_steps(ctx, None, inputs, reserve, lambda ctx, _, claims: opening.post(ctx, warehouse, rows, claims))
