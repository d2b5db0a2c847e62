"""The one place where a pickup's quantities change, together with its status and its purchase's.

Callers hold the locks of the order, the purchase and the batch, in that order.
"""

from datetime import timedelta

from django.utils.translation import gettext as _

from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.completion import complete_purchase
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup import vouchers
from apps.cloud.supply.pools import Pool
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.types import snapshots
from apps.orders.models import RefundStatus
from apps.orders.refunding import refund_open
from apps.places.models.pickup_points import PickupPoint

MANAGE = "purchases.manage_pickup"
# For a command whose target is a pickup.
PARENTS = ("cloud_order_item__order", "cloud_order_item", "batch")


def open_pickup(ctx: Context, purchase: Purchase, point: PickupPoint) -> Pickup:
    batch = ctx.lock_row(Batch, purchase.batch_id)
    purchase.pickup_deadline_at = ctx.now + timedelta(days=purchase.rule_snapshot["pickup_days"])
    pickup = Pickup(
        cloud_order_item=purchase,
        user_id=purchase.user_id,
        batch=batch,
        pickup_point=point,
        pickup_point_snapshot=snapshots.freeze(point.describe(), source_version=point.version, now=ctx.now),
        pickup_qty=purchase.net_qty,
        remaining_qty=purchase.net_qty,
        valid_from=ctx.now,
        expires_at=purchase.pickup_deadline_at,
    )
    vouchers.sign(pickup)
    pickup.save()
    purchase.pickup_id = pickup.pk
    purchase.await_pickup(ctx)
    batch.pickup_qty += pickup.pickup_qty
    choice = Move(Pool.PAID_WAITING_CHOICE, Pool.PICKUP_FULFILLMENT, pickup.pickup_qty, Cause.CHOICE, purchase.pk)
    move_batch_stock(ctx, batch, [choice])
    ctx.emit("pickup.issued", pickup)
    return pickup


def lock_pickup(ctx: Context, purchase: Purchase) -> Pickup:
    """Locks its batch first."""
    batch = ctx.lock_row(Batch, purchase.batch_id)
    pickup = ctx.lock_row(Pickup, purchase.pickup_id)
    pickup.cloud_order_item, pickup.batch = purchase, batch
    return pickup


def require_no_refund(purchase: Purchase) -> None:
    if purchase.primary_refund_status == RefundStatus.OPEN:
        raise refund_open()


def awaits_its_refund(user: object, pickup: Pickup) -> bool:
    """Hides the buttons that `require_no_refund` would refuse."""
    return pickup.cloud_order_item.primary_refund_status == RefundStatus.OPEN


def require_unclaimed(purchase: Purchase) -> None:
    """The units must not also be on their way to a refund or to the courier."""
    require_no_refund(purchase)
    if purchase.freight_status == Purchase.Freight.UNPAID and purchase.status == Purchase.Status.PICKUP_OVERDUE:
        message = _("The buyer is about to pay for shipping these goods. Wait until that is paid or has lapsed.")
        raise BusinessError("FREIGHT_OPEN", message)


def take_units(ctx: Context, pickup: Pickup, column: str, quantity: int) -> None:
    """Count `quantity` of the remainder under `column`; a negative one gives units back. The caller moves the pools."""
    if quantity > pickup.remaining_qty:
        message = _("Only %(left)s are left to pick up.") % {"left": pickup.remaining_qty}
        raise BusinessError("EXCEEDS_REMAINDER", message)
    setattr(pickup, column, getattr(pickup, column) + quantity)
    pickup.remaining_qty -= quantity
    purchase = pickup.cloud_order_item
    if not pickup.remaining_qty:
        pickup.finish(ctx) if pickup.verified_qty else pickup.cancel(ctx)
        purchase.ship_remainder(ctx) if pickup.converted_shipping_qty else complete_purchase(ctx, purchase)
    elif pickup.status in (Pickup.Status.OVERDUE, Pickup.Status.EXCEPTION):
        pickup.store(ctx)
    else:
        await_buyer(ctx, pickup)


def await_buyer(ctx: Context, pickup: Pickup) -> None:
    if pickup.verified_qty:
        pickup.await_rest(ctx)
        pickup.cloud_order_item.pick_up_part(ctx)
    else:
        pickup.await_all(ctx)
        pickup.cloud_order_item.await_pickup(ctx)


def refund_units(ctx: Context, purchase: Purchase, quantity: int) -> None:
    """For units not yet collected, after `primary_refund_qty` was raised. The caller moves the pools."""
    take_units(ctx, lock_pickup(ctx, purchase), "refunded_qty", quantity)


def convert_to_shipping(ctx: Context, purchase: Purchase, fulfillment_id: int) -> int:
    """The whole remainder of an overdue pickup goes to the courier. Its receipt completes the purchase."""
    pickup = lock_pickup(ctx, purchase)
    if pickup.status != Pickup.Status.OVERDUE:
        raise errors.illegal_state(pickup)
    quantity, pickup.shipping_fulfillment_id = pickup.remaining_qty, fulfillment_id
    move = Move(Pool.PICKUP_FULFILLMENT, Pool.SHIPPING_FULFILLMENT, quantity, Cause.PICKUP_CONVERT, pickup.pk)
    move_batch_stock(ctx, pickup.batch, [move])
    take_units(ctx, pickup, "converted_shipping_qty", quantity)
    ctx.emit("pickup.converted", pickup)
    return quantity
