from collections import Counter
from itertools import groupby

from django.db.models import F, OuterRef, Subquery

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.activities.rules import reached_milestone
from apps.cloud.purchases.models import Holding
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.cloud.resale.models import Allocation, Progress, RefundAllocation, ResaleStock
from apps.cloud.resale.shelf import frozen_batches
from apps.cloud.supply.pools import Pool
from apps.core.invariants import ONE, Page, Problems, compare, invariant, scan, walk
from apps.orders.models import AfterSale, AfterSaleLine, BusinessType, OrderLine

HOLDERS_SALES = Allocation.objects.filter(platform_assumed=False)
COMPLETED = RefundAllocation.objects.filter(status=RefundAllocation.Status.COMPLETED)
KEPT = F("allocated_qty") - F("refunded_qty")


@invariant
def resale_stock_matches_sku_and_batches() -> Problems:
    for page in scan(ResaleStock.objects.select_related("resale_sku_value")):
        on_sale, offered = _on_sale_and_offered(page, "resale_sku_value_id")
        published = page.totals(Batch.objects.all(), "consign_qty", "resale_stock_id")
        in_flight = page.totals(Allocation.objects.filter(status__in=Allocation.IN_FLIGHT), KEPT, "resale_stock")
        sold = page.totals(Allocation.objects.filter(status=Allocation.Status.EFFECTIVE), KEPT, "resale_stock")
        for stock in page:
            yield from compare(
                stock,
                available_qty=offered[stock.resale_sku_value_id],
                unsold_qty=on_sale[stock.resale_sku_value_id],
                published_qty=published[stock.pk],
                locked_qty=in_flight[stock.pk],
                effective_sold_qty=sold[stock.pk],
            )
            yield from compare(stock.resale_sku_value, stock_source=Sku.StockSource.CLOUD_ONLY)
    for page in scan(Sku.objects.filter(stock_source=Sku.StockSource.CLOUD_ONLY), "stock"):
        _on_sale, offered = _on_sale_and_offered(page, "pk")
        for sku in page:
            yield from compare(sku, stock=offered[sku.pk])


def _on_sale_and_offered(page: Page, sku: str) -> tuple[dict[int, int], dict[int, int]]:
    """Units by SKU, for the SKUs in the page's column `sku`."""
    on_sale = page.totals(Batch.objects.filter(status=Batch.Status.CONSIGNING), "remaining_qty", "resale_sku", by=sku)
    frozen = page.totals(frozen_batches(), "remaining_qty", "resale_sku", by=sku)
    paused = page.totals(ResaleStock.objects.filter(status=ResaleStock.Status.PAUSED), ONE, "resale_sku_value", by=sku)
    return on_sale, Counter({pk: units - frozen[pk] for pk, units in on_sale.items() if pk not in paused})


@invariant
def resale_lines_are_fully_allocated() -> Problems:
    lines = OrderLine.objects.filter(order__business_type=BusinessType.CLOUD_RESALE)
    allocated = ("allocated_qty", "goods_paid_amount", "platform_subsidy_amount")
    for page in scan(lines, "quantity paid_amount subsidy_amount"):
        units, paid, subsidy = page.sums(Allocation.objects.all(), allocated, "secondary_order_product")
        for line in page:
            pk = line.pk
            yield from compare(line, quantity=units[pk], paid_amount=paid[pk], subsidy_amount=subsidy[pk])


@invariant
def batch_sales_equal_their_allocations() -> Problems:
    sales = ("gross_effective_qty", "reversed_qty", "net_effective_qty", "recognized_sales_amount")
    refunded_first = COMPLETED.filter(resale_allocation__platform_assumed=True, after_final=False)
    columns = """purchase_unit_price settlement_mode user_profit_rate buyback_rate gross_effective_sold_qty
        secondary_reversed_qty net_effective_sold_qty confirmed_sales_amount distributable_profit
        platform_assumed_inflight_qty"""
    for page in scan(Batch.objects.all(), columns):
        gross, undone, sold, revenue = page.sums(HOLDERS_SALES, sales, "batch")
        assumed = page.totals(Allocation.objects.filter(platform_assumed=True), "allocated_qty", "batch")
        never_assumed = page.totals(refunded_first, "refund_qty", "batch")
        for batch in page:
            yield from compare(
                batch,
                gross_effective_sold_qty=gross[batch.pk],
                secondary_reversed_qty=undone[batch.pk],
                net_effective_sold_qty=sold[batch.pk],
                confirmed_sales_amount=revenue[batch.pk],
                distributable_profit=batch.terms.distributable_profit(sold[batch.pk], revenue[batch.pk]),
                platform_assumed_inflight_qty=assumed[batch.pk] - never_assumed[batch.pk],
            )


@invariant
def resale_pools_equal_their_allocations() -> Problems:
    pools = (
        Pool.RESALE_LOCKED,
        Pool.RESALE_OBSERVING,
        Pool.RESALE_SOLD,
        Pool.PLATFORM_ASSUMED,
        Pool.AFTER_SALE_FROZEN,
        Pool.WRITTEN_OFF,
    )
    for page in scan(PoolBalance.objects.filter(pool_code__in=pools), "batch_id pool_code qty"):
        held = _held_for_resales(page)
        for pool in page:
            yield from compare(pool, qty=held[pool.batch_id, pool.pool_code])


def _held_for_resales(pools: Page) -> Counter[tuple[int, str]]:
    held: Counter[tuple[int, str]] = Counter()
    live, keys = Allocation.objects.exclude(status=Allocation.Status.RELEASED), ("batch", "status", "platform_assumed")
    taken, refunded, frozen = pools.sums(live, ("allocated_qty", "refunded_qty", "frozen_qty"), *keys, by="batch_id")
    for key, units in taken.items():
        batch_id, status, assumed = key
        held[batch_id, Allocation(status=status, platform_assumed=assumed).pool] += units - refunded[key] - frozen[key]
        held[batch_id, Pool.AFTER_SALE_FROZEN] += frozen[key]
    for rows, lost in (
        (COMPLETED, F("refund_qty") - F("resalable_qty")),
        (RefundImpact.objects.all(), "written_off_qty"),
    ):
        for batch_id, units in pools.totals(rows, lost, "batch", by="batch_id").items():
            held[batch_id, Pool.WRITTEN_OFF] += units
    return held


@invariant
def allocations_are_net_of_their_refunds() -> Problems:
    waiting = RefundAllocation.objects.filter(status=RefundAllocation.Status.FROZEN)
    counted, key = COMPLETED.filter(after_final=False), "resale_allocation"
    columns = """platform_assumed effective_at allocated_qty frozen_qty refunded_qty gross_effective_qty reversed_qty
        net_effective_qty goods_paid_amount platform_subsidy_amount allowance_amount early_allowance_amount
        recognized_sales_amount"""
    for page in scan(Allocation.objects.all(), columns):
        frozen, late = (page.totals(rows, "refund_qty", key) for rows in (waiting, COMPLETED.filter(after_final=True)))
        refunded, reversals = page.sums(COMPLETED, ("refund_qty", "recognized_sales_reversal"), key)
        given = page.totals(counted.filter(refund_qty=0), "refund_goods_amount", key)
        used = page.totals(counted, "allowance_used_amount", key)
        for row in page:
            pk, allowance = row.pk, given[row.pk] - used[row.pk]
            yield from compare(row, frozen_qty=frozen[pk], refunded_qty=refunded[pk], allowance_amount=allowance)
            if row.platform_assumed:
                continue
            gross, net = (row.gross_effective_qty, row.kept_qty + late[pk]) if row.effective_at else (0, 0)
            worth = Allocation.sales_amount(row, net, allowance)
            yield from compare(row, net_effective_qty=net, reversed_qty=gross - net, recognized_sales_amount=worth)
            if reversals[pk] != (expected := Allocation.sales_amount(row, gross, row.early_allowance_amount) - worth):
                yield row, f"its refunds reversed {reversals[pk]} of sales, expected {expected}"


@invariant
def resale_refunds_are_fully_allocated() -> Problems:
    columns = {
        "quantity": "refund_qty",
        "resalable_qty": "resalable_qty",
        "goods_amount": "refund_goods_amount",
        "subsidy_amount": "platform_subsidy_reversal",
    }
    rows, keys = RefundAllocation.objects.all(), ("secondary_refund_order", "secondary_order_product")
    refund_lines = AfterSaleLine.objects.filter(line__order__business_type=BusinessType.CLOUD_RESALE)
    for page in scan(refund_lines, " ".join(["after_sale_id", "line_id", *columns])):
        sums = dict(zip(columns, page.sums(rows, [*columns.values()], *keys, by="after_sale_id"), strict=True))
        for line in page:
            yield from compare(line, **{name: sums[name][line.after_sale_id, line.line_id] for name in columns})
    follows: dict[str, str] = {
        **dict.fromkeys(AfterSale.OPEN, RefundAllocation.Status.FROZEN),
        **dict.fromkeys(AfterSale.GRANTED, RefundAllocation.Status.COMPLETED),
    }
    for row in walk(rows, "status secondary_refund_order__status"):
        yield from compare(row, status=follows.get(row.secondary_refund_order__status, RefundAllocation.Status.VOID))


@invariant
def holdings_share_their_batchs_sales() -> Problems:
    for page in scan(Batch.objects.all(), "net_effective_sold_qty"):
        shared = page.totals(Holding.objects.all(), "sold_equivalent_qty", "batch")
        for batch in page:
            if shared[batch.pk] != batch.net_effective_sold_qty:
                yield batch, f"resold {batch.net_effective_sold_qty}, but its holdings share {shared[batch.pk]}"


@invariant
def milestones_only_advance() -> Problems:
    columns = "effective_sold_qty consign_qty previous_milestone reached_milestone is_settlement_trigger"
    for _batch, steps in groupby(walk(Progress.objects.all(), columns, order="batch_id"), lambda step: step.batch_id):
        before = 0
        for step in steps:
            reached = reached_milestone(step.effective_sold_qty, step.consign_qty)
            yield from compare(
                step, previous_milestone=before, reached_milestone=reached, is_settlement_trigger=reached > before
            )
            before = max(before, reached)
    highest = Progress.objects.filter(batch=OuterRef("pk")).order_by("-reached_milestone").values("reached_milestone")
    for batch in walk(Batch.objects.annotate(highest=Subquery(highest[:1])), "current_milestone highest"):
        yield from compare(batch, current_milestone=batch.highest or 0)
