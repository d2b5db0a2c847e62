"""Keeps a resale stock and its SKU's stock equal. The SKU must be locked."""

from django.utils.translation import gettext as _

from apps.catalog.models import Sku, StockFlow
from apps.catalog.stock import change_stock
from apps.cloud.resale.models import ResaleStock
from apps.core.commands import Context
from apps.core.errors import BusinessError

Flow = StockFlow.Type
# Event -> the columns that units leave and enter, and the SKU's flow if its stock changes.
PUBLISH = (None, "available_qty", Flow.RESALE_PUBLISHED)
WITHDRAW = ("available_qty", "returned_qty", Flow.RESALE_WITHDRAWN)
ORDER = ("available_qty", "locked_qty", Flow.ORDER_PLACED)
RESTOCK = ("locked_qty", "available_qty", Flow.ORDER_CANCELLED)
DROP = ("locked_qty", "returned_qty", "")
SELL = ("locked_qty", "effective_sold_qty", "")
TAKE_BACK = ("locked_qty", "available_qty", Flow.REFUND_RETURNED)
UNSELL = ("effective_sold_qty", "available_qty", Flow.REFUND_RETURNED)
DROP_SOLD = ("effective_sold_qty", "returned_qty", "")


def stock_of(ctx: Context, sku: Sku) -> ResaleStock:
    if existing := ctx.lock(ResaleStock.objects.filter(resale_sku_value=sku)):
        return existing[0]
    return ResaleStock.objects.create(
        resale_product_id=sku.product_id, resale_sku_value=sku, resale_sku_unique_snapshot=sku.unique
    )


def shift(ctx: Context, sku: Sku, event: tuple[str | None, str, str], quantity: int, business_no: str) -> ResaleStock:
    source, target, flow_type = event
    stock = stock_of(ctx, sku)
    if not quantity:
        return stock
    if sku.stock != stock.available_qty:
        raise BusinessError("STOCK_MISMATCH", _("The stock of %(sku)s does not match its batches.") % {"sku": sku})
    for column, change in ((source or "published_qty", -quantity if source else quantity), (target, quantity)):
        setattr(stock, column, getattr(stock, column) + change)
    if flow_type:
        change_stock(ctx, sku, stock.available_qty - sku.stock, flow_type, business_no)
    stock.last_reconciled_at = ctx.now
    stock.is_visible = stock.is_saleable = stock.available_qty > 0
    step = ResaleStock.open if stock.available_qty else ResaleStock.clear if stock.locked_qty else ResaleStock.close
    step.take(stock, ctx) if stock.status in step.sources else stock.store(ctx)
    return stock
