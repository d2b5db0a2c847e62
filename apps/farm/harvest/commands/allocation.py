"""Where inspected output goes: to the rights that it is owed to, and then to the shop."""

from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.core.commands import SYSTEM, Context, command
from apps.core.errors import BusinessError
from apps.core.types.quantities import require_quantity
from apps.farm.harvest import delivery, queries, surplus
from apps.farm.harvest.allocating import give, plan_round
from apps.farm.harvest.forms.allocation import CancellationForm, RoundForm, SurplusForm, WithdrawalForm
from apps.farm.harvest.inventory import require_allocatable, require_in_pool
from apps.farm.harvest.models import OutputAllocation, OutputBatch, Pool
from apps.farm.rights.entitlement import lock_rights

ALLOCATE = "harvest.allocate_output"


def _lock_claimants(ctx: Context, batch: OutputBatch) -> None:
    for rows in queries.claimants(batch):
        lock_rights(ctx, rows.model, rows.values_list("pk", flat=True))


@command(
    "OUTPUT_ALLOCATION_CONFIRM",
    label=_("Allocate to buyers"),
    perm=ALLOCATE,
    form=RoundForm,
    hint=_("Each order gets a delivery, and its buyer is asked for an address. Too little is shared in proportion."),
    states=OutputBatch.exhaust.sources.only(OutputBatch.Status.AVAILABLE),
    when=lambda batch: batch.is_owed,
    lock_first=_lock_claimants,
    usual=True,
)
def allocate_output(
    ctx: Context, batch: OutputBatch, *, quantity: Decimal | None = None, cap: Decimal | None = None, basis: str = ""
) -> None:
    """`basis` is the preview's. The shares are worked out again, and must still be the same."""
    require_allocatable(batch, ctx.now)
    quantity = batch.available_qty if quantity is None else require_quantity(quantity, batch.unit_code)
    require_in_pool(batch, Pool.AVAILABLE, quantity)
    rights = queries.rights_to_serve(batch)
    planned = plan_round(batch, rights, quantity, None if cap is None else require_quantity(cap, batch.unit_code))
    if basis not in ("", planned.basis) or not all(map(ctx.holds, rights)):
        message = _("The shares are not those that you previewed. Check the new ones, then confirm again.")
        raise BusinessError("PREVIEW_CHANGED", message)
    if not planned.shares:
        raise BusinessError("NOBODY_OWED", _("No order can take any of this output now."))
    give(ctx, batch, planned.shares)


@command(
    "OUTPUT_ALLOCATION_CANCEL",
    label=_("Cancel the allocation"),
    perm=ALLOCATE,
    form=CancellationForm,
    hint=_("What has not left the warehouse is taken out of its delivery, and the buyer is owed it again."),
    danger=True,
    states=OutputAllocation.cancel.sources,
    lock_first=delivery.lock_delivery,
    parents=("output_batch",),
)
def cancel_allocation(ctx: Context, allocation: OutputAllocation, *, reason: str, intact: bool = True) -> None:
    delivery.cancel_unshipped(ctx, allocation, intact=intact)


@command(
    "SYS_OUTPUT_STRANDED",
    label=_("Cancel what can no longer be shipped"),
    perm=SYSTEM,
    states=OutputAllocation.cancel.sources,
    lock_first=delivery.lock_delivery,
    parents=("output_batch",),
)
def cancel_stranded(ctx: Context, allocation: OutputAllocation) -> None:
    delivery.cancel_unshipped(ctx, allocation, intact=False)


@command(
    "OUTPUT_SURPLUS",
    label=_("Put the surplus on sale"),
    perm=ALLOCATE,
    form=SurplusForm,
    hint=_("It becomes shop stock. Whatever is unsold when the batch expires is taken off sale again."),
    states=OutputBatch.exhaust.sources.only(OutputBatch.Status.AVAILABLE),
)
def sell_surplus(ctx: Context, batch: OutputBatch, *, sku: Sku, units: int, unit_qty: Decimal) -> OutputAllocation:
    return surplus.put_on_sale(ctx, batch, sku, units, unit_qty)


@command(
    "OUTPUT_SURPLUS_WITHDRAW",
    label=_("Take the surplus off sale"),
    perm=ALLOCATE,
    form=WithdrawalForm,
    states=[OutputAllocation.Status.SHIPPED],
    when=lambda allocation: allocation.sku_id is not None,
    parents=("output_batch", "sku"),
    danger=True,
)
def withdraw_surplus(
    ctx: Context, allocation: OutputAllocation, *, units: int, reason: str, intact: bool = True
) -> None:
    surplus.take_off_sale(ctx, allocation, units, intact=intact)
