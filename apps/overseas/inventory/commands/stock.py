"""Goods that stay in the warehouse: holds, splits, merges and counts."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.overseas.inventory import forms, gateway, ledger, opening, queries
from apps.overseas.inventory.commands import lookups
from apps.overseas.inventory.commands.moves import is_stocked
from apps.overseas.inventory.gateway import Claim
from apps.overseas.inventory.lists import Opening
from apps.overseas.inventory.models import Count, Flow, Position, StockPallet
from apps.overseas.inventory.models.stock import HOLDS_GOODS
from apps.overseas.inventory.two_steps import in_two_steps
from apps.overseas.resources.models import Warehouse
from apps.overseas.resources.models.locations import RECEIVING_CODE
from apps.overseas.resources.reasons import blocked
from apps.overseas.resources.reservations import Want

MANAGE = "inventory.manage_stock"
APPROVE = "inventory.approve_count"
ON_POSITION: dict[str, Any] = {"perm": MANAGE, "parents": ("pallet",)}


@command("OS_HOLD", label=_("Hold"), form=forms.QuantityForm, when=lambda row: row.available_qty > 0, **ON_POSITION)
def hold(ctx: Context, position: Position, *, quantity: int, reason: str) -> None:
    ledger.change(ctx, position, Flow.Type.HOLD, available=-quantity, hold=quantity)


@command(
    "OS_UNHOLD", label=_("Lift the hold"), form=forms.QuantityForm, when=lambda row: row.hold_qty > 0, **ON_POSITION
)
def release_hold(ctx: Context, position: Position, *, quantity: int, reason: str) -> None:
    ledger.change(ctx, position, Flow.Type.RELEASE, hold=-quantity, available=quantity)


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
    when=lambda position: position.available_qty + position.hold_qty > 0,
    parents=("pallet",),
    saga=True,
)
def split(
    ctx: Context, position: Position, *, quantity: int, reason: str, pallet_code: str = "", from_hold: bool = False
) -> StockPallet:
    def reserve(key: str) -> list[Claim]:
        want = Want(position.customer_id, pallet_code, RECEIVING_CODE)
        return gateway.reserve(ctx, key, position.pallet.warehouse_id, [want])

    def carry(ctx: Context, position: Position, claims: list[Claim]) -> StockPallet:
        ledger.require(queries.stock_block, position.pallet)
        if position.pallet.relabelling:
            raise blocked("PALLET_BUSY", pallet=position.pallet)
        onto = ledger.adopt(ctx, claims)[claims[0].pallet_id]
        _carry(ctx, position, onto, Flow.Type.SPLIT, **{"hold" if from_hold else "available": quantity})
        ledger.give_up_unused(ctx, position.pallet)
        return onto

    inputs = {"quantity": quantity, "reason": reason, "pallet_code": pallet_code, "from_hold": from_hold}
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
            _carry(ctx, position, onto, Flow.Type.MERGE, available=position.available_qty, hold=position.hold_qty)
        ledger.give_up_unused(ctx, pallet, scrap=scrap)
        return onto

    return in_two_steps(ctx, pallet, {"pallet_code": pallet_code, "reason": reason, "scrap": scrap}, reserve, carry)


@command(
    "OS_COUNT",
    label=_("Count"),
    form=forms.CountForm,
    hint=_("A difference changes the stock only after a second person has approved it."),
    when=lambda position: position.total_qty > 0,
    **ON_POSITION,
)
def count_position(
    ctx: Context, position: Position, *, counted_qty: int, held_qty: int | None = None, remark: str = ""
) -> Count:
    if waiting := position.counts.filter(status=Count.Status.PENDING).first():
        raise BusinessError("COUNT_PENDING", _("Count %(count)s still awaits approval.") % {"count": waiting})
    if held_qty is None:
        # Guessing would either lose good units or free damaged ones.
        if position.hold_qty and 0 < counted_qty < position.standing_qty:
            raise errors.invalid(_("Some units are on hold. Say how many of those counted are."))
        held_qty = min(position.hold_qty, counted_qty)
    if held_qty > counted_qty:
        raise errors.invalid(_("No more units can be on hold than were counted."))
    hold_change = held_qty - position.hold_qty
    status = Count.Status.PENDING if hold_change or counted_qty != position.standing_qty else Count.Status.COMPLETED
    return position.counts.create(
        book_qty=position.standing_qty,
        held_qty=held_qty,
        hold_change=hold_change,
        counted_qty=counted_qty,
        remark=remark,
        counted_by=ctx.user,
        status=status,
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
    position, held = count.position, count.held_qty or 0
    # The hold may have been put right meanwhile. After any other change, nobody knows which units it concerned.
    hold_is_known = position.hold_qty in (held - count.hold_change, held)
    if position.standing_qty != count.book_qty or not position.total_qty or not hold_is_known:
        raise BusinessError("COUNT_OUTDATED", _("The stock changed after this count. Reject it and count again."))
    ledger.require(queries.stock_block, position.pallet)
    difference, hold_change = count.counted_qty - count.book_qty, held - position.hold_qty
    changes = {"hold": hold_change, "available": difference - hold_change}
    ledger.change(ctx, position, Flow.Type.COUNT, count.count_no, **changes)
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
