"""Goods that stay in the warehouse: holds, splits, merges and opening stock."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.overseas.inventory import forms, gateway, ledger, mix_ups, opening_stock, queries
from apps.overseas.inventory.claiming import with_claims
from apps.overseas.inventory.commands import lookups
from apps.overseas.inventory.commands.moves import is_stocked
from apps.overseas.inventory.gateway import Claim
from apps.overseas.inventory.lists import OpeningStock
from apps.overseas.inventory.models import Flow, Position, StockPallet
from apps.overseas.inventory.models.stock import HOLD_PARTS, HOLDS_GOODS
from apps.overseas.resources.models import OverseasWarehouse
from apps.overseas.resources.models.locations import RECEIVING_CODE
from apps.overseas.resources.reasons import blocked
from apps.overseas.resources.reservations import Want

MANAGE = "inventory.manage_stock"
ON_POSITION: dict[str, Any] = {"perm": MANAGE, "parents": ("pallet",)}


@command("OS_HOLD", label=_("Hold"), form=forms.HoldForm, when=lambda row: row.available_qty > 0, **ON_POSITION)
def hold(ctx: Context, position: Position, *, quantity: int, reason: str, damaged: bool = False) -> None:
    ledger.move_position_stock(
        ctx, position, Flow.Type.HOLD, available=-quantity, hold=quantity, damaged=quantity * damaged
    )


@command("OS_UNHOLD", label=_("Lift the hold"), form=forms.LiftForm, when=lambda row: row.hold_qty > 0, **ON_POSITION)
def release_hold(ctx: Context, position: Position, *, quantity: int, reason: str, part: str = "") -> None:
    """Without `part`, which is "damaged" or "missing", only units that are merely held go free."""
    parts = {name: -quantity for name in HOLD_PARTS if name == part}
    ledger.move_position_stock(ctx, position, Flow.Type.RELEASE, "", hold=-quantity, available=quantity, **parts)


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
    ledger.move_position_stock(
        ctx, position, kind, onto.pallet_code, **{bucket: -count for bucket, count in units.items()}
    )
    ledger.move_position_stock(ctx, arrived, kind, position.pallet.pallet_code, **units)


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
    return with_claims(ctx, position, inputs, reserve, carry)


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

    return with_claims(ctx, pallet, {"pallet_code": pallet_code, "reason": reason, "scrap": scrap}, reserve, carry)


@command("OS_OPENING_STOCK", label=_("Import opening stock"), perm="inventory.import_stock", saga=True, in_admin=False)
def import_opening_stock(ctx: Context, *, warehouse: OverseasWarehouse, rows: Sequence[OpeningStock]) -> StockPallet:
    if ctx.actor and not ctx.actor.has_perm("inventory.import_stock", warehouse):
        raise errors.not_found()

    def reserve(key: str) -> list[Claim]:
        if not gateway.holds_locks(key):  # Else this is a retry, and the slots are taken by its own pallets.
            opening_stock.check(warehouse, rows)
        return gateway.reserve(ctx, key, warehouse.pk, opening_stock.wants(warehouse, rows))

    inputs = {"warehouse": warehouse, "rows": rows}
    return with_claims(
        ctx, None, inputs, reserve, lambda ctx, _, claims: opening_stock.post(ctx, warehouse, rows, claims)
    )
