from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.records import store_all
from apps.overseas.inventory import forms, gateway, ledger
from apps.overseas.inventory.claiming import with_claims
from apps.overseas.inventory.gateway import Claim
from apps.overseas.inventory.models import Flow, Move, RepairCase, StockPallet
from apps.overseas.inventory.models.moves import Finding
from apps.overseas.inventory.models.stock import HOLDS_GOODS
from apps.overseas.inventory.moving import saga
from apps.overseas.inventory.moving.request import Wish, request_move
from apps.overseas.inventory.reconciliation import open_case, reconcile
from apps.overseas.resources.reasons import blocked

REPAIR = "inventory.repair_pallet"


def is_stocked(pallet: StockPallet) -> bool:
    return pallet.in_use and not pallet.needs_repair


@command(
    "OS_MOVE",
    label=_("Move pallet"),
    perm="inventory.move_pallet",
    form=forms.MoveForm,
    hint=_("Everything on the pallet moves with it. Confirm only once it really stands there."),
    when=is_stocked,
    saga=True,
    usual=True,
)
def move_pallet(ctx: Context, pallet: StockPallet, **wish: Any) -> Move:
    return request_move(ctx, Move.Channel.PLATFORM, pallet.pk, Wish(**wish))


@command(
    "OS_MOVE_PDA",
    label=_("Move pallet"),
    perm="inventory.move_by_pda",
    form=forms.PdaMoveForm,
    saga=True,
    in_admin=False,
)
def move_by_pda(ctx: Context, pallet: StockPallet, **wish: Any) -> Move:
    return request_move(ctx, Move.Channel.PDA, pallet.pk, Wish(**wish))


@command(
    "OS_MOVE_RESUME",
    label=_("Resume the move"),
    perm=REPAIR,
    hint=_("It is retried, and undone after three failures. This also happens by itself."),
    states=Move.give_up.sources,
    saga=True,
    done=lambda request, move: move.get_status_display(),
    usual=True,
)
def resume_move(ctx: Context, move: Move) -> Move:
    return saga.resume(ctx, Move.objects.get(pk=move.pk)) or Move.objects.get(pk=move.pk)


@command(
    "OS_PALLET_REPORT",
    label=_("Report as misplaced"),
    perm="inventory.report_pallet",
    form=ReasonForm,
    hint=_("Nothing moves or ships from it until a supervisor has said where it stands."),
    when=is_stocked,
    danger=True,
)
def report_misplaced(ctx: Context, pallet: StockPallet, *, reason: str) -> RepairCase:
    if pallet.has_open_move():
        raise blocked("MOVE_IN_PROGRESS", pallet=pallet)
    return open_case(ctx, pallet, [Finding.REPORTED], reason)


@command(
    "OS_PALLET_REPAIR",
    label=_("Repair the position"),
    perm=REPAIR,
    form=forms.RepairForm,
    hint=_("Go and find the pallet first. All of its records are then set to that place; no quantity changes."),
    states=RepairCase.resolve.sources,
    parents=("pallet",),
    saga=True,
    usual=True,
)
def repair_pallet(ctx: Context, case: RepairCase, *, reason: str, location_code: str = "") -> RepairCase:
    def restore(key: str) -> list[Claim]:
        pallet = case.pallet
        customers = sorted(ledger.customers_on(pallet))
        if bool(customers) != bool(location_code):
            raise errors.invalid(_("Name a place if the pallet holds goods, and none if it is empty."))
        target = gateway.resolve(ctx, pallet.warehouse_id, location_code) if customers else None
        return gateway.restore(ctx, key, pallet.pk, target, customers)

    def follow(ctx: Context, case: RepairCase, claims: list[Claim]) -> None:
        pallet = case.pallet
        replaced = list(pallet.reservations.filter(released_at=None))
        for reservation in replaced:
            reservation.released_at = ctx.now
        store_all(ctx, replaced)
        ledger.keep_reservations(claims)
        pallet.needs_repair = False
        if claims:
            positions = ctx.lock(pallet.positions.filter(HOLDS_GOODS))
            ledger.relocate(ctx, pallet, positions, claims[0].place, claims[0].version, Flow.Type.REPAIR, case.case_no)
        else:
            ledger.give_up_unused(ctx, pallet)
        Move.repair.take_all(ctx, ctx.lock(pallet.moves.filter(status__in=Move.repair.sources)))
        case.resolve(ctx)

    inputs = {"reason": reason, "location_code": location_code}
    try:
        return with_claims(ctx, case, inputs, restore, follow, release_on_failure=False)
    except errors.BusinessError:
        reconcile(ctx, [case.pallet_id])  # A rival may have closed the case after this one had moved the pallet.
        raise
