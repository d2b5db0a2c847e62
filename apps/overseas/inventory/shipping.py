"""What an order's loading and departure have in common, whether it goes alone or on a load."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.overseas.inventory import ledger, queries
from apps.overseas.inventory.models import Flow, LoadPlan, OutboundOrder, PickTask, Position, StockPallet
from apps.overseas.inventory.reconciliation import reconcile

PLANNABLE = (OutboundOrder.Status.PICKING, OutboundOrder.Status.PICKED)
HAS_GOODS = Q(status=PickTask.Status.PENDING) | Q(status=PickTask.Status.PICKED, picked_qty__gt=0)
SHORTAGES_NAMED = 20

Orders = Sequence[OutboundOrder] | QuerySet[OutboundOrder]


def pallet_ids(rows: QuerySet) -> list[int]:
    return sorted(set(rows.values_list("pallet", flat=True)))


def _tasks(orders: Orders) -> QuerySet[PickTask]:
    return PickTask.objects.filter(HAS_GOODS, order__in=orders)


def reconcile_goods(ctx: Context, orders: Orders) -> None:
    reconcile(ctx, pallet_ids(_tasks(orders)))


def lock_goods(ctx: Context, orders: Sequence[OutboundOrder]) -> list[StockPallet]:
    """The pallets that these locked orders take goods from, if all of them may ship."""
    served = set(_tasks(orders).values_list("order", flat=True))
    if empty := [order for order in orders if order.pk not in served]:
        message = _("Nothing was picked for order %(order)s. Allocate again, or cancel the order.")
        raise BusinessError("NOTHING_PICKED", message % {"order": empty[0]})
    pallets = ctx.lock(StockPallet.objects.filter(pk__in=pallet_ids(_tasks(orders))))
    ledger.require(queries.outbound_block, *pallets)
    return pallets


def plannable(load: LoadPlan) -> QuerySet[OutboundOrder]:
    """The orders that could join a load: allocated, on no other load, and with all their goods free to ship."""
    waiting = OutboundOrder.objects.filter(warehouse_id=load.warehouse_id, status__in=PLANNABLE, load_plan=None)
    tasks = _tasks(waiting)
    pallets = queries.surveyed(StockPallet.objects.filter(pk__in=tasks.values("pallet")))
    stopped = tasks.filter(pallet__in=[pallet.pk for pallet in pallets if queries.outbound_block(pallet)])
    return waiting.filter(pk__in=tasks.values("order")).exclude(pk__in=stopped.values("order"))


def shortages(orders: Orders) -> list[tuple[OutboundOrder, str, int]]:
    """Each order, SKU code and number of units that were not found, and not made up from other stock."""
    results = [(order, queries.line_results(order)) for order in orders if order.short_qty]
    return [(order, line.sku.code, short) for order, lines in results for line, _picked, short in lines if short]


def describe(short: Sequence[tuple[OutboundOrder, str, int]]) -> list[str]:
    sentence = _("Order %(order)s lacks %(units)s units of %(sku)s.")
    named = [sentence % {"order": order.title, "sku": sku, "units": units} for order, sku, units in short]
    if (others := len(named) - SHORTAGES_NAMED) > 0:
        named[SHORTAGES_NAMED:] = [_("%(count)s more lines are short.") % {"count": others}]
    return named


def on_a_load(order: OutboundOrder) -> BusinessError:
    assert order.load_plan
    message = _("Order %(order)s leaves with load %(load)s, on vehicle %(vehicle)s.")
    values = {"order": order.title, "load": order.load_plan, "vehicle": order.load_plan.vehicle}
    return BusinessError("ORDER_ON_LOAD", message % values)


def put_on_vehicle(ctx: Context, order: OutboundOrder, vehicle: str) -> None:
    lock_goods(ctx, [order])
    order.vehicle = vehicle
    order.load(ctx)


def send_off(ctx: Context, orders: Sequence[OutboundOrder], *, accept_short: bool) -> None:
    pallets = lock_goods(ctx, orders)
    if not accept_short and (short := shortages(orders)):
        message = "\n".join([*describe(short), _("Allocate again, or confirm that the goods leave short.")])
        details = [{"orderNo": order.order_no, "skuCode": sku, "shortQty": str(units)} for order, sku, units in short]
        raise BusinessError("ORDER_SHORT", message, details={"shortages": details})
    for order in orders:
        tasks = list(order.tasks.all())
        for task in tasks:
            if task.picked_qty:
                position = ctx.lock_row(Position, task.position_id)
                ledger.move_position_stock(ctx, position, Flow.Type.DISPATCH, order.order_no, picked=-task.picked_qty)
        PickTask.dispatch.take_all(ctx, tasks)
        order.dispatched_at = ctx.now
        order.dispatch(ctx)
    for pallet in pallets:
        ledger.give_up_unused(ctx, pallet)
