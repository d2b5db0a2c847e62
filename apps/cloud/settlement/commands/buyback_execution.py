from django.db.models import Count, QuerySet, Sum
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import StockFlow
from apps.catalog.stock import move_sku_stock
from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import settling_first
from apps.cloud.purchases.models import Holding
from apps.cloud.settlement.commands.nodes import close_batch
from apps.cloud.settlement.commands.posting import POSTING, complete_buybacks
from apps.cloud.settlement.ledger import HOLDERS_BUYBACKS, ledger_row
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.settlement.rules import BUYBACK
from apps.cloud.supply.pools import Pool
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.figures import Typed
from apps.core.display import money
from apps.core.freezes import without_frozen
from apps.core.records import bulk
from apps.core.types.money import ZERO


def unfrozen_buybacks() -> QuerySet[Buyback]:
    return without_frozen(HOLDERS_BUYBACKS, POSTING, "holding", "batch")


def executable(batch: Batch) -> QuerySet[Buyback]:
    return unfrozen_buybacks().filter(batch=batch, status__in=Buyback.EXECUTABLE).order_by("pk")


def _to_pay(batch: Batch, typed: Typed) -> str:
    sums = executable(batch).aggregate(count=Count("pk"), amount=Sum("payable_amount", default=ZERO))
    return _("Buybacks to pay: %(count)s, ¥%(amount)s in all.") % {**sums, "amount": money(sums["amount"])}


@command(
    "CW_BUYBACK_EXECUTE",
    label=_("Execute approved buybacks"),
    perm="settlement.execute_buyback",
    hint=_(
        "Writes the ledger rows and moves the goods into platform stock. This also happens by itself after approval."
    ),
    states=Batch.close.sources.only(Batch.Status.BUYING_BACK),
    when=lambda batch: executable(batch).exists(),
    lock_first=settling_first,
    parents=("buyback_sku",),
    domain="finance",
    figures=_to_pay,
    usual=True,
)
def execute_buybacks(ctx: Context, batch: Batch) -> None:
    for holding_ids in bulk.chunks(executable(batch).values_list("holding", flat=True)):
        locked = ctx.lock(Holding.objects.filter(pk__in=holding_ids))
        holdings: dict[int | None, Holding] = {row.pk: row for row in locked}
        # Asked again, because a holding is frozen without the batch's lock.
        ids = list(executable(batch).filter(holding__in=holdings).values_list("pk", flat=True))
        buybacks = ctx.lock(Buyback.objects.filter(pk__in=ids))
        ledger_ids = _write_ledger(batch, buybacks, holdings)
        flow = _take_goods(ctx, batch, buybacks)
        for buyback in buybacks:
            buyback.ledger_id = ledger_ids.get(buyback.holding_id)
            buyback.platform_stock_flow = flow if buyback.physical_qty else None
            buyback.executed_by, buyback.executed_at = ctx.actor, ctx.now
            buyback.failure_step = buyback.last_error = ""
        Buyback.execute.take_all(ctx, buybacks)
        complete_buybacks(ctx, [buyback for buyback in buybacks if not buyback.payable_amount])
        Holding.complete.take_all(ctx, [holdings[buyback.holding_id] for buyback in buybacks])
    ctx.emit("batch.buybacks_executed", batch)
    left = HOLDERS_BUYBACKS.filter(batch=batch, executed_at__isnull=True)
    batch.store(ctx) if left.exists() else close_batch(ctx, batch)


def _write_ledger(batch: Batch, buybacks: list[Buyback], holdings: dict[int | None, Holding]) -> dict[int | None, int]:
    """Returns the new rows' ids by holding."""
    rows = [
        ledger_row(batch, holdings[buyback.holding_id], BUYBACK, buyback.payable_amount, buyback.calculation_snapshot)
        for buyback in buybacks
        if buyback.payable_amount
    ]
    ids = bulk.insert_for_ids(LedgerRow, rows, "idempotency_key")
    return {row["holding_id"]: ids[row["idempotency_key"]] for row in rows}


def _take_goods(ctx: Context, batch: Batch, buybacks: list[Buyback]) -> StockFlow | None:
    pools = (Pool.BUYBACK_PENDING, Pool.PLATFORM_BUYBACK_STOCK)
    move_batch_stock(
        ctx, batch, [Move(*pools, buyback.physical_qty, Cause.BUYBACK, buyback.pk) for buyback in buybacks]
    )
    units = sum(buyback.physical_qty for buyback in buybacks)
    batch.buyback_qty += units
    if not units:
        return None
    return move_sku_stock(ctx, batch.buyback_sku, units, StockFlow.Type.BUYBACK, batch.batch_no, lot_id=batch.lot_id)


@command("SYS_CW_BUYBACK_FAILED", label=_("Record a failed execution"), perm=SYSTEM)
def record_execution_failure(ctx: Context, batch: Batch, *, step: str, reason: str) -> None:
    """The execution itself was rolled back whole."""
    for ids in bulk.chunks(executable(batch).values_list("pk", flat=True)):
        buybacks = ctx.lock(Buyback.objects.filter(pk__in=ids))
        for buyback in buybacks:
            buyback.failure_step, buyback.last_error = step, reason
        Buyback.fail.take_all(ctx, buybacks)
