"""The one place where a SKU's stock changes, always together with its lot's and with a flow. The SKU is locked."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from apps.catalog import lots
from apps.catalog.models import Lot, LotStock, Sku, StockFlow
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze, require_unfrozen
from apps.core.records import bulk, store_all
from apps.core.types.money import MAX_UNITS, ZERO

Type = StockFlow.Type
RESALE_FLOWS = (
    Type.RESALE_PUBLISHED,
    Type.RESALE_WITHDRAWN,
    Type.ORDER_PLACED,
    Type.ORDER_CANCELLED,
    Type.REFUND_RETURNED,
)


LOSSES = (Type.ADJUSTMENT, Type.WRITTEN_OFF, Type.EXPIRED, Type.SENT_AGAIN)


class Wanted(NamedTuple):
    sku: Sku
    units: int
    business_no: str


class Change(NamedTuple):
    sku: Sku
    # None for a resale SKU.
    lot_id: int | None
    units: int
    business_no: str = ""


def shortage(goods: object, stock: int, needed: int) -> str:
    return _("%(sku)s has %(stock)s in stock, but %(needed)s are needed.") % {
        "sku": goods,
        "stock": stock,
        "needed": needed,
    }


def move_sku_stock(
    ctx: Context, sku: Sku, change: int, flow_type: str, business_no: str = "", *, lot_id: int | None
) -> StockFlow:
    """Add `change` units of one lot to the SKU's stock, and store it."""
    changes = [Change(sku, lot_id, change, business_no)]
    (flow,) = _book(ctx, flow_type, changes, _stocks_of(changes))
    return StockFlow(**flow).insert()


def move_stock(ctx: Context, flow_type: str, changes: Sequence[Change]) -> None:
    """`move_sku_stock` for several SKUs and lots."""
    bulk.insert(StockFlow, _book(ctx, flow_type, changes, _stocks_of(changes)))


def take_stock(ctx: Context, flow_type: str, wanted: Sequence[Wanted], *, freshest: bool = False) -> list[Change]:
    """From the lots that are on sale: the earliest sell-by first, then the older lot. No SKU may be wanted twice."""
    skus = [each.sku for each in wanted]
    require_unfrozen(Freeze.Flag.ALLOCATION, *skus)
    order = lots.FRESHEST_FIRST if freshest else lots.EARLIEST_FIRST
    stocks = list(lots.saleable(ctx.now).filter(sku__in=skus).order_by(*order))
    changes = [change for each in wanted for change in _share_out(each, stocks)]
    bulk.insert(StockFlow, _book(ctx, flow_type, changes, stocks))
    return changes


def adjust(
    ctx: Context,
    sku: Sku,
    change: int,
    flow_type: str = Type.ADJUSTMENT,
    *,
    lot: Lot | None = None,
    expire_at: datetime | None = None,
    maker_code: str = "",
) -> None:
    """A seller's own change. Unless it names a `lot`, new units join that of their date, and the earliest leave."""
    _require_own_stock(sku, flow_type)
    if lot:
        _require_adjustable(lot, change, ctx.now)
    if change > 0:
        lot = lot or lots.stock_lot(ctx, sku, expire_at, maker_code)
    if lot:
        move_sku_stock(ctx, sku, change, flow_type, lot_id=lot.pk)
        return
    move_stock(ctx, flow_type, _share_out(Wanted(sku, -change, ""), stock_to_take_from(sku)))


def stock_to_take_from(sku: Sku) -> list[LotStock]:
    """For someone who names no lot. Beside recalled goods, nobody could say which ones they mean."""
    stocks = list(sku.lot_stocks.filter(quantity__gt=0).select_related("lot").order_by(*lots.EARLIEST_FIRST))
    if any(stock.lot.is_recalled for stock in stocks):
        message = _(
            "%(sku)s holds recalled goods. On its own page, write those off, or adjust its stock and choose the lot."
        )
        raise BusinessError("LOT_REQUIRED", message % {"sku": sku})
    return stocks


def _require_adjustable(lot: Lot, change: int, now: datetime) -> None:
    if lot.is_recalled:
        message = _("Lot %(lot)s is recalled. Its units leave the stock only by a write-off, and none can be added.")
        raise BusinessError("RECALLED", message % {"lot": lot.lot_no})
    if change > 0 and not lot.is_sellers_stock:
        message = _("Lot %(lot)s is a supply or a harvest, so no units can be added to it by hand.")
        raise BusinessError("LOT_CLOSED", message % {"lot": lot.lot_no})
    if change > 0 and (why := lots.refusal(lot, lots.SHIPPING, now)):
        raise why


def _share_out(wanted: Wanted, stocks: Iterable[LotStock]) -> list[Change]:
    sku, missing, number = wanted
    changes = []
    for stock in stocks:
        if stock.sku_id == sku.pk and (units := min(missing, stock.quantity)):
            changes.append(Change(sku, stock.lot_id, -units, number))
            missing -= units
    if missing:
        raise BusinessError("INSUFFICIENT_STOCK", shortage(sku, wanted.units - missing, wanted.units))
    return changes


def _stocks_of(changes: Sequence[Change]) -> list[LotStock]:
    if not (lot_ids := {change.lot_id for change in changes if change.lot_id}):
        return []
    return list(LotStock.objects.filter(sku__in=[change.sku for change in changes], lot__in=lot_ids))


def _require_own_stock(sku: Sku, flow_type: str) -> None:
    if sku.stock_source == Sku.StockSource.CLOUD_ONLY and flow_type not in RESALE_FLOWS:
        raise BusinessError("CLOUD_ONLY_SKU", _("%(sku)s takes stock only from consigned goods.") % {"sku": sku})


def _require_room(sku: Sku, change: int, flow_type: str) -> None:
    _require_own_stock(sku, flow_type)
    if sku.stock + change < 0:
        raise BusinessError("INSUFFICIENT_STOCK", shortage(sku, sku.stock, -change))
    # Units that come back must fit even if the SKU was refilled meanwhile. The column holds twice the limit.
    limit = MAX_UNITS if flow_type in (Type.ADJUSTMENT, Type.BUYBACK, Type.ACQUISITION) else 2 * MAX_UNITS
    if change > 0 and sku.stock + change > limit:
        raise BusinessError("STOCK_OVERFLOW", _("Stock cannot go above %(limit)s.") % {"limit": limit})


def _cost(sku: Sku, lot_id: int | None, units: int, flow_type: str) -> Decimal:
    """Goods that the platform bought back or acquired were a cost when it paid for them, so they are none again."""
    if not (sku.cost_price and units < 0 and flow_type in (Type.ORDER_PLACED, *LOSSES)):
        return ZERO
    taken_over = StockFlow.objects.filter(lot=lot_id, sku=sku, flow_type__in=[Type.BUYBACK, Type.ACQUISITION])
    is_own = lot_id and sku.product.merchant.is_platform and not taken_over.exists()
    return -units * sku.cost_price if is_own else ZERO


def _book(ctx: Context, flow_type: str, changes: Sequence[Change], stocks: Iterable[LotStock]) -> list[dict[str, Any]]:
    """Gives the flows' columns. `stocks` has every stored row that the changes touch."""
    held, flows = {(stock.sku_id, stock.lot_id): stock for stock in stocks}, []
    for place, (sku, lot_id, units, number) in enumerate(changes):
        _require_room(sku, units, flow_type)
        assert bool(lot_id) == (sku.stock_source == Sku.StockSource.NORMAL)
        if lot_id:
            stock = held[sku.pk, lot_id] = held.get((sku.pk, lot_id)) or LotStock(sku=sku, lot_id=lot_id).insert()
            if stock.quantity + units < 0:
                raise BusinessError("INSUFFICIENT_STOCK", shortage(stock.lot, stock.quantity, -units))
            stock.quantity += units
        sku.stock += units
        flows.append(
            {
                "sku_id": sku.pk,
                "lot_id": lot_id,
                "flow_type": str(flow_type),
                "change_qty": units,
                "stock_after": sku.stock,
                "cost_amount": _cost(sku, lot_id, units, flow_type),
                "business_no": number,
                "remark": ctx.reason,
                "idempotency_key": f"{sku.pk}:{sku.version + 1}:{place}",
            }
        )
    for sku in {change.sku.pk: change.sku for change in changes}.values():
        sku.store(ctx)
    store_all(ctx, list(held.values()))
    return flows
