from django.db.models import Max

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.activities.rules import reached_milestone
from apps.cloud.purchases.models import Holding
from apps.cloud.resale.models import Allocation, Progress, ResaleStock
from apps.cloud.supply.pools import Pool
from apps.core.invariants import Problems, compare, invariant, totals
from apps.orders.models import BusinessType, OrderLine

HOLDERS_SALES = Allocation.objects.filter(platform_assumed=False)


@invariant
def resale_stock_matches_sku_and_batches() -> Problems:
    on_sale = totals(Batch.objects.filter(status=Batch.Status.CONSIGNING), "remaining_qty", "resale_sku")
    published = totals(Batch.objects.all(), "consign_qty", "resale_stock_id")
    in_flight = totals(Allocation.objects.filter(status__in=Allocation.IN_FLIGHT), "allocated_qty", "resale_stock")
    sold = totals(Allocation.objects.all(), "net_effective_qty", "resale_stock")
    for stock in ResaleStock.objects.select_related("resale_sku_value"):
        yield from compare(
            stock,
            available_qty=on_sale[stock.resale_sku_value_id],
            published_qty=published[stock.pk],
            locked_qty=in_flight[stock.pk],
            effective_sold_qty=sold[stock.pk],
        )
        yield from compare(stock.resale_sku_value, stock_source=Sku.StockSource.CLOUD_ONLY)
    for sku in Sku.objects.filter(stock_source=Sku.StockSource.CLOUD_ONLY):
        yield from compare(sku, stock=on_sale[sku.pk])


@invariant
def resale_lines_are_fully_allocated() -> Problems:
    units, paid, subsidy = (
        totals(Allocation.objects.all(), column, "secondary_order_product")
        for column in ("allocated_qty", "goods_paid_amount", "platform_subsidy_amount")
    )
    for line in OrderLine.objects.filter(order__business_type=BusinessType.CLOUD_RESALE).iterator():
        yield from compare(line, quantity=units[line.pk], paid_amount=paid[line.pk], subsidy_amount=subsidy[line.pk])


@invariant
def batch_sales_equal_their_allocations() -> Problems:
    sold, revenue = (
        totals(HOLDERS_SALES, column, "batch") for column in ("net_effective_qty", "recognized_sales_amount")
    )
    in_flight = totals(HOLDERS_SALES.filter(status__in=Allocation.IN_FLIGHT), "allocated_qty", "batch")
    assumed = totals(Allocation.objects.filter(platform_assumed=True), "allocated_qty", "batch")
    for batch in Batch.objects.iterator():
        yield from compare(
            batch,
            net_effective_sold_qty=sold[batch.pk],
            confirmed_sales_amount=revenue[batch.pk],
            distributable_profit=batch.terms.distributable_profit(sold[batch.pk], revenue[batch.pk]),
            secondary_locked_qty=in_flight[batch.pk],
            platform_assumed_inflight_qty=assumed[batch.pk],
        )
    for pool in PoolBalance.objects.filter(pool_code=Pool.RESALE_SOLD):
        yield from compare(pool, qty=sold[pool.batch_id])


@invariant
def holdings_share_their_batchs_sales() -> Problems:
    shared = totals(Holding.objects.all(), "sold_equivalent_qty", "batch")
    for batch in Batch.objects.iterator():
        if shared[batch.pk] != batch.net_effective_sold_qty:
            yield batch, f"resold {batch.net_effective_sold_qty}, but its holdings share {shared[batch.pk]}"


@invariant
def milestones_only_advance() -> Problems:
    highest: dict[int, int] = {}
    for step in Progress.objects.order_by("pk").iterator():
        before, reached = highest.get(step.batch_id, 0), reached_milestone(step.effective_sold_qty, step.consign_qty)
        yield from compare(
            step, previous_milestone=before, reached_milestone=reached, is_settlement_trigger=reached > before
        )
        highest[step.batch_id] = max(before, reached)
    for batch in Batch.objects.annotate(highest=Max("progress__reached_milestone", default=0)).iterator():
        yield from compare(batch, current_milestone=batch.highest)
