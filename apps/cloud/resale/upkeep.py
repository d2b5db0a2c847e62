"""What staff do to a resale stock: pause it, resume it, and have it checked against the batches."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Sum
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.resale import shelf
from apps.cloud.resale.models import Allocation, ResaleStock
from apps.cloud.supply.pools import Pool
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm, RemarkForm

MANAGE = "resale.manage_resale"
WITH_SKU = ("resale_sku_value",)


@command(
    "CW_RESALE_PAUSE",
    label=_("Pause sales"),
    perm=MANAGE,
    domain="cloud",
    form=ReasonForm,
    hint=_("The shop shows no stock. Orders already placed go on, and the batches still mature on their dates."),
    states=ResaleStock.pause.sources,
    parents=WITH_SKU,
    danger=True,
)
def pause_resale(ctx: Context, stock: ResaleStock, *, reason: str) -> None:
    stock.pause(ctx)
    shelf.restate(ctx, stock, stock.resale_sku_value, stock.resale_stock_no)


@command(
    "CW_RESALE_RESUME",
    label=_("Resume sales"),
    perm=MANAGE,
    domain="cloud",
    form=RemarkForm,
    states=ResaleStock.resume.sources,
    parents=WITH_SKU,
    usual=True,
)
def resume_resale(ctx: Context, stock: ResaleStock, *, remark: str = "") -> None:
    stock.resume(ctx)
    shelf.restate(ctx, stock, stock.resale_sku_value, stock.resale_stock_no)


def _verdict(request: Any, stock: ResaleStock) -> str:
    if stock.last_corrected_at == stock.last_reconciled_at:
        return str(_("The figures differed from the batches, and were corrected."))
    return str(_("The resale stock, the shop's stock and the batches agree."))


@command(
    "CW_RESALE_RECONCILE",
    label=_("Reconcile with the batches"),
    perm=MANAGE,
    domain="cloud",
    hint=_("The batches' pools and the orders are the facts. A figure that differs from them is corrected."),
    parents=WITH_SKU,
    done=_verdict,
    rare=True,
)
def reconcile_stock(ctx: Context, stock: ResaleStock) -> None:
    _reconcile(ctx, stock, stock.resale_sku_value)


@command("SYS_CW_RESALE_RECONCILE", label=_("Reconcile with the batches"), perm=SYSTEM)
def reconcile_stocks(ctx: Context, *, ids: Sequence[int]) -> None:
    """Without a target, so that the daily run does not fill each stock's timeline."""
    stocks = ResaleStock.objects.filter(pk__in=ids)
    sku_ids = list(stocks.values_list("resale_sku_value", flat=True))
    skus = {sku.pk: sku for sku in ctx.lock(Sku.objects.filter(pk__in=sku_ids))}
    for stock in ctx.lock(stocks):
        _reconcile(ctx, stock, skus[stock.resale_sku_value_id])


def _reconcile(ctx: Context, stock: ResaleStock, sku: Sku) -> None:
    shown, before = sku.stock, (sku.stock, *(getattr(stock, name) for name in ResaleStock.FIGURES))
    # The SKU's own journal first, so that the flow which corrects it starts from a true figure.
    sku.stock = sku.flows.order_by("-pk").values_list("stock_after", flat=True).first() or 0
    if sku.changes():
        sku.store(ctx)
    _recount(stock)
    stock.last_reconciled_at = ctx.now
    shelf.restate(ctx, stock, sku, stock.resale_stock_no)
    if before != (sku.stock, *(getattr(stock, name) for name in ResaleStock.FIGURES)):
        stock.last_corrected_at = ctx.now
        stock.store(ctx)
        ctx.emit("resale_stock.corrected", stock, shown=shown, corrected=sku.stock)


def _recount(stock: ResaleStock) -> None:
    batches = Batch.objects.filter(resale_stock_id=stock.pk)
    pools = PoolBalance.objects.filter(
        batch__in=batches.filter(status=Batch.Status.CONSIGNING), pool_code=Pool.RESALE_AVAILABLE
    )
    kept = dict(stock.allocations.values_list("status").annotate(units=Sum(F("allocated_qty") - F("refunded_qty"))))
    stock.published_qty = sum(batches.values_list("consign_qty", flat=True))
    stock.available_qty, stock.withheld_qty = sum(pools.values_list("qty", flat=True)), 0
    stock.locked_qty = sum(int(kept.get(status, 0)) for status in Allocation.IN_FLIGHT)
    stock.effective_sold_qty = int(kept.get(Allocation.Status.EFFECTIVE, 0))
    stock.returned_qty = stock.published_qty - stock.available_qty - stock.locked_qty - stock.effective_sold_qty
