"""Once stock is reserved, a supply's status follows from where its units are."""

from apps.cloud.supply.models import Supply, SupplyReturn
from apps.core.commands import Context
from apps.core.records import Transition

# Statuses of a batch that may yet hand unsold units back.
SELLING = ("on_sale", "sale_ended")


def store_progress(ctx: Context, supply: Supply) -> None:
    """Store the locked supply under the status that it now calls for. Store its returns and batches first."""
    if not supply.undispatched_qty:
        supply.overdue_since = None
    if supply.source_reserved_qty or supply.pending_inspection_qty:
        transition = _while_receiving(supply)
    else:
        transition = _after_receiving(supply)
        if supply.accepted_qty and not supply.accepted_at:
            supply.accepted_at = ctx.now
    supply.store(ctx) if transition.target == supply.status else transition.take(supply, ctx)


def _while_receiving(supply: Supply) -> Transition:
    if supply.accepted_qty:
        return Supply.accept_part
    arriving = supply.in_transit_qty or supply.pending_inspection_qty
    return Supply.await_inspection if arriving else Supply.await_delivery


def _after_receiving(supply: Supply) -> Transition:
    if supply.return_pending_qty or supply.rejected_returning_qty:
        return Supply.flag if supply.returns.filter(status=SupplyReturn.Status.DISPUTED).exists() else Supply.give_back
    if supply.rejected_held_qty and not supply.accepted_qty:
        return Supply.flag
    if supply.cloud_available_qty or supply.rejected_held_qty or supply.batches.filter(status__in=SELLING).exists():
        return Supply.accept
    return Supply.close
