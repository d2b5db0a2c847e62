"""What each step does. It takes its own locks, checks again that the plan still holds, and gives its result."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup.commands import extend_pickup
from apps.cloud.purchases.pickup.progress import lock_pickup
from apps.cloud.resale.locks import lock_allocations
from apps.cloud.settlement.overdue.commands import execute_pickup_buyback, propose_pickup_buyback
from apps.cloud.supply.models import Supply
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.types.money import FEN
from apps.farm.harvest import allocating as output
from apps.farm.harvest import delivery
from apps.farm.harvest.models import OutputAllocation
from apps.farm.rights import allocating, refunding
from apps.farm.rights.kinds import right_models
from apps.farm.rights.models import Right
from apps.fulfillment import parcels
from apps.fulfillment.businesses import lock_fulfillments
from apps.fulfillment.models import Fulfillment, Package
from apps.incidents.freezing import release
from apps.incidents.models.plans import AssetReplacement, ExecutionStep, Remedy
from apps.incidents.plans.claims import FarmClaim, OrderClaim, claim_on, target_of
from apps.incidents.plans.equivalence import require_equivalent
from apps.incidents.plans.pricing import stale
from apps.orders.commands import approve_refund
from apps.orders.commands.refund_requests import file_request, part_of_line
from apps.orders.models import AfterSale, GroupOrder, Order, OrderBinding
from apps.orders.refunding import lock_lines
from apps.payments.models import Payment

Action = ExecutionStep.Action


class NotYetError(Exception):
    """The buyer still has time to do their part."""


def right_of(remedy: Remedy) -> Any:
    order = Order.objects.get(pk=remedy.order_id)
    model = right_models().get(order.business_type)
    return model and model._default_manager.get(order=order)


def _lock_right(ctx: Context, remedy: Remedy) -> Right:
    right = right_of(remedy)
    return ctx.lock_row(type(right), right.pk)


def _lock_pickup(ctx: Context, remedy: Remedy, *, with_sku: bool = False) -> Pickup:
    order, unlocked = ctx.lock_row(Order, remedy.order_id), target_of(remedy.impact)
    purchase = ctx.lock_row(Purchase, unlocked.cloud_order_item_id)
    purchase.order = order
    sku = ctx.lock_row(Sku, unlocked.batch.buyback_sku_id) if with_sku else None
    pickup = lock_pickup(ctx, purchase)
    if sku:
        pickup.batch.buyback_sku = sku
    return pickup


def refund_promised(remedy: Remedy) -> Decimal:
    return (remedy.refund_amount or remedy.amount) if remedy.is_refunded else remedy.amount


def _require_as_promised(remedy: Remedy, amount: Decimal) -> None:
    """Refunds are rounded cumulatively, so another one in between may move this one by a fen."""
    if abs(amount - refund_promised(remedy)) > FEN:
        raise stale()


def take_back(ctx: Context, step: ExecutionStep, remedy: Remedy) -> models.Model:
    target = target_of(remedy.impact)
    is_parcel = isinstance(target, Package)
    (fulfillment,) = lock_fulfillments(ctx, Fulfillment.objects.filter(pk=getattr(target, "fulfillment_id", target.pk)))
    claim = claim_on(remedy.impact)
    # Goods that are still out come back whole. Those that are back can be refunded in part.
    if claim.quantity < remedy.quantity or (getattr(claim, "out", 0) and claim.quantity != remedy.quantity):
        raise stale()
    if not is_parcel:
        for allocation in OutputAllocation.objects.filter(pk__in=fulfillment.items.values("output_allocation_id")):
            delivery.cancel_unshipped(ctx, allocation, intact=False)
        return fulfillment
    package = ctx.lock_row(Package, target.pk)
    package.fulfillment = fulfillment
    if package.status != Package.Status.RETURNED:
        parcels.take_back(ctx, package, goods_intact=False, reason=remedy.plan.explanation)
    return package


def make_up(ctx: Context, step: ExecutionStep, remedy: Remedy) -> OutputAllocation:
    assert remedy.output_batch
    return output.make_up(ctx, right_of(remedy), remedy.output_batch, remedy.quantity, key=step.idempotency_key)


def reship(ctx: Context, step: ExecutionStep, remedy: Remedy) -> OutputAllocation:
    assert remedy.output_batch
    allocation = delivery.reship(ctx, target_of(remedy.impact), remedy.output_batch, reason=remedy.plan.explanation)
    if (allocation.entitlement_qty, allocation.output_batch_id) != (remedy.quantity, remedy.output_batch_id):
        raise stale()
    return allocation


def replace(ctx: Context, step: ExecutionStep, remedy: Remedy) -> AssetReplacement:
    right, asset, reason = _lock_right(ctx, remedy), remedy.asset, remedy.plan.explanation
    original = right.current_allocation
    if right.current_allocation_id != remedy.equivalence_snapshot["allocation_id"]:
        raise stale()
    require_equivalent(right, asset, ctx.now)
    allocation = allocating.replace(ctx, right, asset, reason=reason)
    return AssetReplacement.objects.create(
        incident_id=remedy.incident_id,
        remedy=remedy,
        asset_type=remedy.asset_type,
        original_asset_id=original.asset.pk,
        replacement_asset_id=asset.pk,
        original_name=str(original.asset),
        replacement_name=str(asset),
        allocation_type=allocation._meta.label_lower,
        original_allocation_id=original.pk,
        allocation_id=allocation.pk,
        reason=reason,
        effective_at=allocation.start_at,
    )


def delay(ctx: Context, step: ExecutionStep, remedy: Remedy) -> Right:
    right = _lock_right(ctx, remedy)
    allocating.delay(ctx, right, days=remedy.days or 0, extend_term=remedy.extends_term)
    return right


def refund(ctx: Context, step: ExecutionStep, remedy: Remedy) -> AfterSale:
    quantity = remedy.rest_qty + (remedy.quantity if remedy.is_refunded else 0)
    right = right_of(remedy)
    request = _refund_right(ctx, step, remedy, right, quantity) if right else _refund_order(ctx, remedy, quantity)
    step.amount = request.amount
    return request


def _refund_right(ctx: Context, step: ExecutionStep, remedy: Remedy, right: Right, quantity: Decimal) -> AfterSale:
    refunding.lock_payment_side(ctx, right)
    claim = FarmClaim(ctx.lock_row(type(right), right.pk), quantity)
    if quantity > claim.right.remaining_qty:
        raise stale()
    terms = claim.quote(quantity, remedy.ends_service, remedy.created_at)
    _require_as_promised(remedy, terms.amount)
    asked: dict[str, Any] = {"quantity": quantity, "key": step.idempotency_key, "as_of": remedy.created_at}
    return refunding.refund_now(ctx, right, terms.kind, reason=remedy.plan.explanation, **asked).after_sale


def _lock_goods(ctx: Context, order: Order, line_ids: list[int]) -> None:
    """Filing a request locks a batch. Granting it needs these, which come before."""
    ctx.lock(OrderBinding.objects.filter(order=order))
    for purchase in ctx.lock(Purchase.objects.filter(order=order)):
        ctx.lock_row(Supply, purchase.batch.supply_id)
        lock_fulfillments(ctx, Fulfillment.objects.filter(order=order))
    lock_allocations(ctx, line_ids, with_skus=True)


def _refund_order(ctx: Context, remedy: Remedy, quantity: Decimal) -> AfterSale:
    ids = Order.objects.values("group_order", "group_order__payment").get(pk=remedy.order_id)
    group = ctx.lock_row(GroupOrder, ids["group_order"])
    group.payment = ctx.lock_row(Payment, ids["group_order__payment"])
    order = ctx.lock_row(Order, remedy.order_id)
    order.group_order = group
    lines, claim = lock_lines(ctx, order), claim_on(remedy.impact)
    assert isinstance(claim, OrderClaim)
    if quantity > claim.quantity:
        raise stale()
    _require_as_promised(remedy, claim.quote(quantity))
    parts = [part_of_line(lines[line.pk], count) for line, count in claim.part(quantity).items()]
    _lock_goods(ctx, order, [part.line_id for part in parts])
    request = file_request(ctx, order, parts, kind=AfterSale.Kind.MONEY_ONLY, reason=remedy.plan.explanation)
    # Goods that were merely not collected can be sold again. Those that an incident reached cannot.
    uncollected = remedy.incident.event_type_id == "pickup_overdue"
    approve_refund.function(ctx, request, resalable=None if uncollected else dict.fromkeys(lines, 0))
    return request


def extend(ctx: Context, step: ExecutionStep, remedy: Remedy) -> Pickup:
    pickup = _lock_pickup(ctx, remedy)
    if not extend_pickup.applies_to(pickup):
        raise errors.illegal_state(pickup)
    extend_pickup.function(ctx, pickup, expires_at=max(ctx.now, pickup.expires_at) + timedelta(days=remedy.days or 0))
    release(ctx, remedy.incident, pickup)  # Or the buyer could not collect until the incident is closed.
    return pickup


def ship_home(ctx: Context, step: ExecutionStep, remedy: Remedy) -> Fulfillment:
    """The buyer chooses the address and pays the freight on the purchase, as for any delivery."""
    pickup = target_of(remedy.impact)
    if pickup.converted_shipping_qty:
        return Fulfillment.objects.get(pk=pickup.shipping_fulfillment_id)
    if ctx.now < freight_deadline(remedy):
        raise NotYetError
    raise BusinessError("FREIGHT_UNPAID", _("The buyer has not paid the freight in time."))


def freight_deadline(remedy: Remedy) -> Any:
    assert remedy.answered_at
    return remedy.answered_at + timedelta(days=remedy.answer_days)


def buy_back(ctx: Context, step: ExecutionStep, remedy: Remedy) -> models.Model:
    """The plan's review stands for the buyback's own."""
    pickup, plan = _lock_pickup(ctx, remedy, with_sku=True), remedy.plan
    if not propose_pickup_buyback.applies_to(pickup) or pickup.remaining_qty != remedy.quantity:
        raise stale()
    buyback = propose_pickup_buyback.function(ctx, pickup, reason=plan.explanation)
    buyback.prepared_by, buyback.reviewed_by, buyback.reviewed_at = plan.prepared_by, plan.reviewed_by, ctx.now
    buyback.approve(ctx)
    execute_pickup_buyback.function(ctx, pickup)
    step.amount = buyback.payable_amount
    return buyback


ACTIONS: dict[str, Callable[[Context, ExecutionStep, Remedy], models.Model]] = {
    Action.TAKE_BACK: take_back,
    Action.MAKE_UP: make_up,
    Action.REPLACE: replace,
    Action.DELAY: delay,
    Action.RESHIP: reship,
    Action.REFUND: refund,
    Action.EXTEND_PICKUP: extend,
    Action.SHIP_HOME: ship_home,
    Action.BUY_BACK: buy_back,
}
