"""The steps for goods that were not picked up."""

from datetime import timedelta
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup.commands import extend_pickup
from apps.cloud.purchases.pickup.progress import lock_pickup
from apps.cloud.settlement.overdue.commands import execute_pickup_buyback, propose_pickup_buyback
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.fulfillment.models import Fulfillment
from apps.incidents.freezing import release
from apps.incidents.models.plans import Remedy
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.plans.claims import target_of
from apps.incidents.plans.pricing import stale
from apps.orders.models import Order


class NotYetError(Exception):
    """The buyer still has time to do their part."""


def _lock_pickup(ctx: Context, remedy: Remedy, *, with_sku: bool = False) -> Pickup:
    order, unlocked = ctx.lock_row(Order, remedy.order_id), target_of(remedy.impact)
    purchase = ctx.lock_row(Purchase, unlocked.cloud_order_item_id)
    purchase.order = order
    sku = ctx.lock_row(Sku, unlocked.batch.buyback_sku_id) if with_sku else None
    pickup = lock_pickup(ctx, purchase)
    if sku:
        pickup.batch.buyback_sku = sku
    return pickup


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
