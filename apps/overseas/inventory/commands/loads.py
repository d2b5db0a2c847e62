"""Several orders on one vehicle. Goods that may not ship stop the planning, the loading and the departure."""

from collections.abc import Sequence
from datetime import date

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit
from apps.overseas.inventory import forms, queries, shipping
from apps.overseas.inventory.commands.outbound import PLAN, SHIP
from apps.overseas.inventory.models import LoadPlan, OutboundOrder
from apps.overseas.resources.models import OverseasWarehouse

OPEN = [LoadPlan.Status.PLANNED]
Status = OutboundOrder.Status


@command(
    "OS_LOAD_CREATE",
    label=_("New load"),
    perm=PLAN,
    form=forms.NewLoadForm,
    hint=_("Name the vehicle here, and add its orders on the next page."),
)
def create_load(
    ctx: Context, *, warehouse: OverseasWarehouse, vehicle: str, planned_on: date | None = None
) -> LoadPlan:
    if ctx.actor and not ctx.actor.has_perm(PLAN, warehouse):
        raise errors.not_found()
    return LoadPlan.objects.create(warehouse_id=warehouse.pk, vehicle=vehicle, planned_on=planned_on)


@command(
    "OS_LOAD_ADD",
    label=_("Add orders"),
    perm=PLAN,
    form=forms.AddOrdersForm,
    hint=_("An order is offered once its stock is allocated, unless some of it awaits putaway or repair."),
    states=OPEN,
    when=lambda load: load.orders.count() < LoadPlan.MAX_ORDERS,
    precheck=lambda ctx, load, orders: shipping.reconcile_goods(ctx, queries.orders_near(load, orders)),
)
def add_orders(ctx: Context, load: LoadPlan, *, orders: Sequence[OutboundOrder]) -> None:
    if not 0 < len(orders) <= LoadPlan.MAX_ORDERS - load.orders.count():
        raise errors.invalid(_("A load may have 1 to %(limit)s orders.") % {"limit": LoadPlan.MAX_ORDERS})
    locked = ctx.lock(queries.orders_near(load, orders))
    if len(locked) != len(set(orders)):
        raise errors.not_found()
    for order in locked:
        if order.load_plan_id:
            raise shipping.on_a_load(order)
        if order.status not in shipping.PLANNABLE:
            raise errors.illegal_state(order)
    shipping.lock_goods(ctx, locked)
    for order in locked:
        order.load_plan = load
        order.store(ctx)
        write_audit(ctx, order, {}, {"load_plan_id": load.pk})
    load.store(ctx)


def _take_off(ctx: Context, order: OutboundOrder) -> None:
    order.load_plan, order.vehicle = None, ""
    order.unload(ctx) if order.status == Status.LOADED else order.store(ctx)


@command(
    "OS_LOAD_REMOVE",
    label=_("Take off the load"),
    perm=PLAN,
    hint=_("If its goods are on the vehicle already, unload them. They stay picked."),
    states=OutboundOrder.unload.sources | shipping.PLANNABLE,
    when=lambda order: order.load_plan_id is not None,
    parents=("load_plan",),
)
def remove_from_load(ctx: Context, order: OutboundOrder) -> None:
    if not (order.load_plan and ctx.holds(order.load_plan)):  # It was planned only a moment ago.
        raise errors.version_conflict()
    order.load_plan.store(ctx)
    _take_off(ctx, order)


@command(
    "OS_LOAD_SCAN",
    label=_("Load"),
    perm=SHIP,
    form=forms.OrderCodeForm,
    states=OPEN,
    precheck=lambda ctx, load, code: shipping.reconcile_goods(
        ctx, OutboundOrder.objects.filter(queries.order_named(code), load_plan=load.pk)
    ),
    in_admin=False,
)
def load_order(ctx: Context, load: LoadPlan, *, code: str) -> OutboundOrder:
    named = OutboundOrder.objects.filter(queries.order_named(code), warehouse_id=load.warehouse_id)
    found = ctx.lock(named.filter(load_plan=load))
    if not found:
        if elsewhere := named.filter(status__in=OutboundOrder.OPEN).exclude(load_plan=None).first():
            raise shipping.on_a_load(elsewhere)
        message = _("No order %(code)s is planned for this vehicle. Do not load it; ask the office.")
        raise BusinessError("ORDER_NOT_ON_LOAD", message % {"code": code})
    if len(found) > 1:
        message = _("Several orders on this load have the reference %(code)s. Scan the order's own number.")
        raise BusinessError("ORDER_AMBIGUOUS", message % {"code": code})
    (order,) = found
    if order.status == Status.LOADED:
        raise BusinessError("ORDER_ALREADY_LOADED", _("Order %(order)s is loaded already.") % {"order": order.title})
    if order.status != Status.PICKED:
        raise BusinessError("ORDER_NOT_PICKED", _("Order %(order)s is still being picked.") % {"order": order.title})
    shipping.put_on_vehicle(ctx, order, load.vehicle)
    write_audit(ctx, order, {}, {"vehicle": order.vehicle})
    return order


@command(
    "OS_LOAD_DISPATCH",
    label=_("Vehicle has left"),
    perm=SHIP,
    form=forms.LoadDepartureForm,
    hint=_("The picked goods leave the stock, and emptied pallets give up their slots. This cannot be undone."),
    states=LoadPlan.dispatch.sources,
    hidden_from=lambda user, load: not queries.is_loaded(load),
    precheck=lambda ctx, load, **inputs: shipping.reconcile_goods(ctx, load.orders.all()),
    usual=True,
)
def dispatch_load(ctx: Context, load: LoadPlan, *, accept_short: bool = False) -> None:
    orders = ctx.lock(load.orders.all())
    if not orders:
        raise BusinessError("LOAD_EMPTY", _("This load has no orders. Add some, or cancel it."))
    if waiting := [order.title for order in orders if order.status != Status.LOADED]:
        message = _("Not loaded yet: %(orders)s. Load them, or have the office take them off the load.")
        raise BusinessError("ORDERS_NOT_LOADED", message % {"orders": ", ".join(waiting)})
    shipping.send_off(ctx, orders, accept_short=accept_short)
    load.dispatched_at = ctx.now
    load.dispatch(ctx)


@command(
    "OS_LOAD_CANCEL",
    label=_("Cancel"),
    perm=PLAN,
    form=ReasonForm,
    hint=_("Its orders keep their goods and can go on another load. Unload what is on the vehicle."),
    states=LoadPlan.cancel.sources,
    danger=True,
)
def cancel_load(ctx: Context, load: LoadPlan, *, reason: str) -> None:
    for order in ctx.lock(load.orders.all()):
        _take_off(ctx, order)
        write_audit(ctx, order, {"load_plan_id": load.pk}, {"load_plan_id": None})
    load.cancel(ctx)
