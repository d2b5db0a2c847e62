"""The platform buys units of a supply: one person prepares, another reviews, and only execution moves anything."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.catalog.models import Sku, StockFlow
from apps.catalog.stock import move_sku_stock
from apps.cloud.supply import return_forms as forms
from apps.cloud.supply.commands.return_receipt import complete_return
from apps.cloud.supply.commands.returning import keep_proof, require_units
from apps.cloud.supply.inventory import move_supply_stock
from apps.cloud.supply.models import Acquisition, InventoryFlow, Supply, SupplyReturn
from apps.cloud.supply.permissions import EXECUTE_ACQUISITION, PREPARE_ACQUISITION, RESOLVE_RETURN, REVIEW_ACQUISITION
from apps.cloud.supply.platform_skus import create_platform_sku, platform_skus
from apps.cloud.supply.pools import SupplyPool
from apps.cloud.supply.progress import store_progress
from apps.cloud.supply.queries import free_qty
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.context import require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.core.freezes.holds import require_unfrozen
from apps.core.freezes.models import Freeze
from apps.core.types import snapshots
from apps.core.types.money import ZERO, require_money
from apps.wallets.models import FinancialPosting, MerchantBill
from apps.wallets.postings import Entry, post

WITH_RETURN = ("supply", "supply_return")


def _require_fit(supply: Supply, sku: Sku) -> None:
    if not platform_skus(supply.unit_code).filter(pk=sku.pk).exists():
        message = _("%(sku)s must be an enabled platform SKU with its own stock, in the same unit.")
        raise BusinessError("TARGET_UNFIT", message % {"sku": sku})


def _prepare(
    ctx: Context, supply: Supply, quantity: int, unit_price: Decimal, file: Upload | None, **links: Any
) -> Acquisition:
    ceiling = supply.supply_price if supply.source_type == Supply.SourceType.MERCHANT else ZERO
    if require_money(unit_price, allow_zero=True) > ceiling:
        raise errors.invalid(_("The platform pays at most %(price)s a unit for this supply.") % {"price": ceiling})
    amounts = {
        "quantity": quantity,
        "unit_price": unit_price,
        "total_amount": require_money(unit_price * quantity, allow_zero=True),
    }
    basis = {"supply_price": supply.supply_price, "available": supply.cloud_available_qty, "goods": supply.goods}
    calculation = {**amounts, **basis, "reason": ctx.reason, "file_sha256": file and file.sha256}
    acquisition = Acquisition.objects.create(
        supply=supply,
        merchant_id=supply.merchant_id,
        reason=ctx.reason,
        evidence_file=keep_proof(ctx, supply, file),
        calculation_snapshot=snapshots.freeze(calculation, source_version=supply.version, now=ctx.now),
        prepared_by=ctx.user,
        **amounts,
        **links,
    )
    ctx.emit("acquisition.prepared", acquisition)
    return acquisition


@command(
    "CW_ACQUISITION_PREPARE",
    label=_("Acquire for the platform"),
    perm=PREPARE_ACQUISITION,
    form=forms.AcquireForm,
    hint=_("Someone else reviews this. Goods and money move only when it is executed."),
    when=lambda supply: supply.cloud_available_qty > 0 and supply.source_type == Supply.SourceType.MERCHANT,
)
def prepare_acquisition(
    ctx: Context,
    supply: Supply,
    *,
    quantity: int,
    unit_price: Decimal,
    reason: str,
    target_sku: Sku | None = None,
    file: Upload | None = None,
) -> Acquisition:
    require_units(quantity, free_qty(supply))
    if target_sku:
        _require_fit(supply, target_sku)
    target = {"target_sku": target_sku, "target_product": target_sku and target_sku.product}
    return _prepare(ctx, supply, quantity, require_money(unit_price), file, **target)


@command(
    "CW_RETURN_COMPENSATE",
    label=_("The rest is lost"),
    perm=RESOLVE_RETURN,
    form=forms.LossForm,
    hint=_("This prepares a platform acquisition of the difference. The return completes when that is executed."),
    states=SupplyReturn.receive.sources.only(SupplyReturn.Status.DISPUTED),
    when=lambda row: row.kind == SupplyReturn.Kind.ACCEPTED,
    parents=("supply",),
)
def compensate_loss(
    ctx: Context, row: SupplyReturn, *, unit_price: Decimal, reason: str, file: Upload | None = None
) -> Acquisition:
    row.resolution = reason
    row.receive(ctx)
    store_progress(ctx, row.supply)
    return _prepare(ctx, row.supply, row.difference_qty, unit_price, file, supply_return=row)


def _note_review(ctx: Context, acquisition: Acquisition) -> None:
    require_second_person(ctx, acquisition.prepared_by_id)
    acquisition.reviewed_by, acquisition.reviewed_at, acquisition.review_remark = ctx.user, ctx.now, ctx.reason


def _reopen_dispute(ctx: Context, acquisition: Acquisition) -> None:
    if lost_in := acquisition.supply_return:
        lost_in.resolution = ""
        lost_in.reopen(ctx)
        store_progress(ctx, acquisition.supply)


@command(
    "CW_ACQUISITION_APPROVE",
    label=_("Approve"),
    perm=REVIEW_ACQUISITION,
    form=RemarkForm,
    states=Acquisition.approve.sources,
    figures=says(_("The platform pays %(merchant)s ¥%(total_amount)s.")),
    usual=True,
)
def approve_acquisition(ctx: Context, acquisition: Acquisition, *, remark: str = "") -> None:
    _note_review(ctx, acquisition)
    acquisition.approve(ctx)
    ctx.emit("acquisition.approved", acquisition)


@command(
    "CW_ACQUISITION_REJECT",
    label=_("Reject"),
    perm=REVIEW_ACQUISITION,
    form=ReasonForm,
    states=Acquisition.reject.sources,
    parents=WITH_RETURN,
    danger=True,
    rare=False,
)
def reject_acquisition(ctx: Context, acquisition: Acquisition, *, reason: str) -> None:
    _note_review(ctx, acquisition)
    acquisition.reject(ctx)
    _reopen_dispute(ctx, acquisition)
    ctx.emit("acquisition.rejected", acquisition)


@command(
    "CW_ACQUISITION_CANCEL",
    label=_("Cancel the acquisition"),
    perm=PREPARE_ACQUISITION,
    form=ReasonForm,
    states=Acquisition.cancel.sources,
    parents=WITH_RETURN,
    danger=True,
)
def cancel_acquisition(ctx: Context, acquisition: Acquisition, *, reason: str) -> None:
    acquisition.cancel(ctx)
    _reopen_dispute(ctx, acquisition)


@command(
    "CW_ACQUISITION_EXECUTE",
    label=_("Execute and pay"),
    perm=EXECUTE_ACQUISITION,
    hint=_("The units become the platform's, and the amount goes into the merchant's balance. It cannot be undone."),
    states=Acquisition.execute.sources,
    parents=("supply", "target_sku", "supply_return", "supply_return__supply__source_sku_value"),
    figures=says(_("The platform pays %(merchant)s ¥%(total_amount)s.")),
    usual=True,
)
def execute_acquisition(ctx: Context, acquisition: Acquisition) -> None:
    supply, lost_in = acquisition.supply, acquisition.supply_return
    require_unfrozen(Freeze.Flag.POSTING, supply)
    source = SupplyPool.RETURN_PENDING if lost_in else SupplyPool.AVAILABLE
    cause = (InventoryFlow.Type.ACQUISITION, acquisition.pk)
    move_supply_stock(ctx, supply, source, SupplyPool.ACQUIRED, acquisition.quantity, *cause)
    if lost_in:
        lost_in.supply = supply
        complete_return(ctx, lost_in)
    else:
        _stock(ctx, acquisition)
        store_progress(ctx, supply)
    if acquisition.total_amount:
        acquisition.posting_id = _pay(ctx, acquisition)
    acquisition.executed_by, acquisition.executed_at = ctx.actor, ctx.now
    acquisition.result_key = f"supply_acquisition:{acquisition.pk}"
    acquisition.execute(ctx)
    ctx.emit("acquisition.executed", acquisition)


def _pay(ctx: Context, acquisition: Acquisition) -> int:
    """A credit that the balance cannot take now waits as a posting, which a job finishes."""
    entry = Entry(
        acquisition.pk,
        acquisition.version,
        acquisition.merchant_id,
        acquisition.total_amount,
        MerchantBill.Type.CLOUD_ACQUISITION,
        acquisition.acquisition_no,
    )
    return post(ctx, FinancialPosting.Source.SUPPLY_ACQUISITION, [entry])[acquisition.pk].posting_id


def _stock(ctx: Context, acquisition: Acquisition) -> None:
    supply, goods = acquisition.supply, acquisition.supply.source_sku_snapshot
    sku = acquisition.target_sku or create_platform_sku(
        goods, supply.product, Decimal(goods["price"]), str(_(" (acquired)"))
    )
    _require_fit(supply, sku)
    acquisition.target_sku, acquisition.target_product = sku, sku.product
    acquisition.stock_flow = move_sku_stock(
        ctx, sku, acquisition.quantity, StockFlow.Type.ACQUISITION, acquisition.acquisition_no, lot_id=supply.lot_id
    )
