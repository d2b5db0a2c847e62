"""From the warehouse back to the supplier."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.cloud.supply import return_forms as forms
from apps.cloud.supply.inventory import move_supply_stock
from apps.cloud.supply.models import InventoryFlow, Supply, SupplyReturn
from apps.cloud.supply.permissions import DISPATCH_RETURN, RETURN
from apps.cloud.supply.pools import SupplyPool
from apps.cloud.supply.progress import store_progress
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.freezes.holds import require_unfrozen
from apps.core.freezes.models import Freeze
from apps.core.scopes.domains import Domain
from apps.core.types import snapshots

Cause = InventoryFlow.Type


def require_units(quantity: int, held: int) -> None:
    if not 0 < quantity <= held:
        message = _("There are %(held)s such units to spare, so %(asked)s cannot be taken.")
        raise BusinessError("INSUFFICIENT_SUPPLY", message % {"held": held, "asked": quantity})


def question_giving_up(ctx: Context, supply: Supply, quantity: int) -> None:
    """A merchant may give up its own goods."""
    if ctx.actor and ctx.actor.is_staff:
        concern = _(
            "%(units)s refused units of %(supply)s would be given up. %(merchant)s gets neither goods nor money."
        )
        ctx.ask_second_person(Domain.CLOUD, concern, units=quantity, supply=supply, merchant=supply.merchant)


def keep_proof(ctx: Context, supply: Supply, file: Upload | None) -> Attachment | None:
    return Attachment.keep(ctx, file, merchant_id=supply.merchant_id, public=False) if file else None


def note_evidence(ctx: Context, row: SupplyReturn, quantity: int, file: Upload | None) -> None:
    """A later statement replaces the columns of an earlier one, but joins it here."""
    entry: dict[str, Any] = {"action": ctx.operation, "by": str(ctx.actor or ""), "at": ctx.now, "quantity": quantity}
    entry.update(remark=ctx.reason, file_sha256=file and file.sha256)
    statements = [*row.evidence_snapshot.get("statements", []), entry]
    row.evidence_snapshot = snapshots.freeze({"statements": statements}, source_version=row.version, now=ctx.now)


@command(
    "CW_RETURN_REQUEST",
    label=_("Return goods"),
    perm=RETURN,
    form=forms.ReturnForm,
    hint=_("The units are set aside now. The source SKU gets them back once the supplier has signed for them."),
    when=lambda supply: bool(supply.cloud_available_qty or supply.rejected_held_qty),
)
def request_return(ctx: Context, supply: Supply, *, kind: str, quantity: int, reason: str) -> SupplyReturn:
    require_units(quantity, forms.returnable(supply).get(kind, 0))
    row = SupplyReturn.objects.create(
        supply=supply,
        merchant_id=supply.merchant_id,
        kind=kind,
        return_qty=quantity,
        reason=reason,
        requested_by=ctx.actor,
    )
    move_supply_stock(ctx, supply, row.route.start, row.route.under_way, quantity, Cause.RETURN_REQUEST, row.pk)
    store_progress(ctx, supply)
    ctx.emit("supply_return.requested", row)
    return row


@command(
    "CW_SUPPLY_DISCARD",
    label=_("Give up refused units"),
    perm=RETURN,
    form=forms.DiscardForm,
    hint=_("The warehouse disposes of them. They are neither returned nor paid for."),
    when=lambda supply: supply.rejected_held_qty > 0,
    danger=True,
)
def discard_refused(ctx: Context, supply: Supply, *, quantity: int, reason: str) -> None:
    require_units(quantity, supply.rejected_held_qty)
    question_giving_up(ctx, supply, quantity)
    pools = (SupplyPool.REJECTED, SupplyPool.REJECTED_DISCARDED)
    move_supply_stock(ctx, supply, *pools, quantity, Cause.SUPPLY_DISCARD, supply.version)
    store_progress(ctx, supply)
    ctx.emit("supply.discarded", supply, quantity=quantity, reason=reason)


@command(
    "CW_RETURN_CANCEL",
    label=_("Cancel the return"),
    perm=RETURN,
    form=ReasonForm,
    states=SupplyReturn.cancel.sources,
    parents=("supply",),
    danger=True,
)
def cancel_return(ctx: Context, row: SupplyReturn, *, reason: str) -> None:
    move_supply_stock(ctx, row.supply, row.route.under_way, row.route.start, row.return_qty, Cause.RETURN_UNDO, row.pk)
    row.cancel(ctx)
    store_progress(ctx, row.supply)


@command(
    "CW_RETURN_DISPATCH",
    label=_("Send to the supplier"),
    perm=DISPATCH_RETURN,
    form=forms.SendForm,
    states=SupplyReturn.dispatch.sources,
    parents=("supply",),
    usual=True,
)
def dispatch_return(
    ctx: Context,
    row: SupplyReturn,
    *,
    handover_method: str,
    carrier: str = "",
    tracking_no: str = "",
    file: Upload | None = None,
    remark: str = "",
) -> None:
    require_unfrozen(Freeze.Flag.SHIPPING, row.supply)
    if handover_method == SupplyReturn.Handover.CARRIER and not (carrier and tracking_no):
        raise errors.invalid(_("Goods that go by a carrier need its name and a tracking number."))
    row.handover_method, row.carrier, row.tracking_no = handover_method, carrier, tracking_no
    row.dispatched_qty, row.dispatched_by, row.dispatched_at = row.return_qty, ctx.actor, ctx.now
    row.dispatch_file = keep_proof(ctx, row.supply, file)
    note_evidence(ctx, row, row.dispatched_qty, file)
    row.dispatch(ctx)
    ctx.emit("supply_return.dispatched", row)
