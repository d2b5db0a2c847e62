"""What a refund of a flash order does. While a request is open its units stay where they are."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.completion import complete_purchase
from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.cloud.purchases.pickup.progress import refund_units
from apps.cloud.purchases.quotas import lock_quota
from apps.cloud.purchases.refunds import queries
from apps.cloud.purchases.shipping.shipments import lost_qty, undelivered, withdraw_from_shipping
from apps.cloud.supply.inventory import move_supply_stock
from apps.cloud.supply.models import Supply
from apps.cloud.supply.pools import Pool, SupplyPool
from apps.cloud.supply.progress import store_progress
from apps.core import errors
from apps.core.commands import Context
from apps.core.freezes.holds import require_unfrozen
from apps.core.freezes.models import Freeze
from apps.core.types import snapshots
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderLine, RefundStatus
from apps.orders.policies import RefundPolicy
from apps.orders.refunding import require_refundable

# The batch's column that counts each disposition's units.
CHOSEN: dict[str, str] = {
    Purchase.Disposition.SHIPPING: "shipping_qty",
    Purchase.Disposition.PICKUP: "pickup_qty",
    Purchase.Disposition.CONSIGN: "consign_qty",
}


class FlashRefunds(RefundPolicy):
    after_completion = True

    def requested(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        (refund_line,) = refund_lines
        purchase = _lock_purchase(ctx, request)
        purchase.batch = ctx.lock_row(Batch, purchase.batch_id)  # So that it starts either before this or after.
        if refusal := queries.request_refusal(purchase, ctx.now if request.requested_by.is_buyer else None):
            raise refusal
        require_refundable(refund_line.line, refund_line.quantity, queries.unrefunded_qty(purchase))
        received = queries.whereabouts(purchase).get(Pool.DELIVERED, 0)
        if request.kind == AfterSale.Kind.GOODS_BACK and refund_line.quantity > received:
            message = _("Only %(count)s were received and can be sent back. For the others ask for money only.")
            raise errors.invalid(message % {"count": received})
        purchase.store(ctx)

    def dropped(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        _lock_purchase(ctx, request).store(ctx)

    def granted(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        (refund_line,) = refund_lines
        request.order.store(ctx)  # Completing the purchase must find the request settled.
        purchase = _lock_purchase(ctx, request)
        if not refund_line.quantity:  # The platform is the seller. No unit moves, so the supplier is owed the same.
            purchase.store(ctx)
            return
        quota = lock_quota(ctx, purchase)
        supply = ctx.lock_row(Supply, purchase.batch.supply_id)
        taken = _choose_units(purchase, request, refund_line)
        away = 0
        if on_the_way := taken.get(Pool.SHIPPING_FULFILLMENT):
            lost, units = lost_qty(purchase), withdraw_from_shipping(ctx, purchase, on_the_way)
            away = units.in_transit + min(lost, max(0, units.unshipped - refund_line.resalable_qty))
        batch = purchase.batch = ctx.lock_row(Batch, purchase.batch_id)
        if refusal := queries.consignment_refusal(purchase):
            raise refusal

        impact = _record(ctx, request, refund_line, purchase, taken, away)
        _move(ctx, batch, impact, taken)
        _count(ctx, purchase, quota, refund_line.quantity)
        _advance(ctx, purchase, taken)
        batch.store(ctx)
        if impact.source_return_qty:
            cause = (Cause.PRIMARY_REFUND, impact.pk)
            pools = (SupplyPool.ALLOCATED, SupplyPool.AVAILABLE)
            move_supply_stock(
                ctx, supply, *pools, impact.source_return_qty, *cause, activity_sku_id=batch.activity_sku_id
            )
            store_progress(ctx, supply)
        ctx.emit("purchase.refunded", purchase, impact_id=impact.pk)

    def still_possible(self, order: Order) -> bool:
        return queries.refundable_qty(order.purchases.get(), None) > 0

    def lots_to_refund(self, line: OrderLine, units: int, kind: str, named: Mapping[int, int]) -> Mapping[int, int]:
        return {Purchase.objects.values_list("batch__lot", flat=True).get(order_product=line): units}

    def units_on_hand(self, order: Order, line: OrderLine) -> int:
        return queries.units_on_hand(Purchase.objects.get(order_product=line))

    def units_to_refund(self, order: Order, line: OrderLine) -> int:
        return queries.refundable_qty(Purchase.objects.get(order_product=line), None)

    def units_with_buyer(self, order: Order, line: OrderLine) -> int:
        return queries.whereabouts(Purchase.objects.get(order_product=line)).get(Pool.DELIVERED, 0)

    def return_address(self, order: Order) -> str:
        warehouse = order.purchases.get().batch.supply.warehouse
        assert warehouse
        return f"{warehouse.name} {warehouse.internal_address} {warehouse.manager_name}".strip()


def _lock_purchase(ctx: Context, request: AfterSale) -> Purchase:
    (purchase,) = ctx.lock(Purchase.objects.filter(order=request.order_id))
    lock_quota(ctx, purchase)  # A request that is granted at once has locked the batch by then.
    purchase.primary_refund_status = request.order.refund_status
    purchase.payable_is_behind = True
    return purchase


def _choose_units(purchase: Purchase, request: AfterSale, refund_line: AfterSaleLine) -> dict[str, int]:
    """Goods that come back are the buyer's. A refund of money alone takes first what has not left."""
    require_refundable(refund_line.line, refund_line.quantity, queries.unrefunded_qty(purchase))
    pools = list(queries.whereabouts(purchase).items())
    if request.kind == AfterSale.Kind.GOODS_BACK:
        pools.reverse()
    elif refund_line.resalable_qty > (on_hand := queries.units_on_hand(purchase)):
        message = _("Only %(count)s of these units are in the warehouse, so no more can go back in stock.")
        raise errors.invalid(message % {"count": on_hand})
    taken: dict[str, int] = {}
    for pool, held in pools:
        if quantity := min(held, refund_line.quantity - sum(taken.values())):
            taken[str(pool)] = quantity
    return taken


def _record(
    ctx: Context,
    request: AfterSale,
    refund_line: AfterSaleLine,
    purchase: Purchase,
    taken: Mapping[str, int],
    away: int,
) -> RefundImpact:
    batch = purchase.batch
    on_sale = batch.status == Batch.Status.ON_SALE and ctx.now < batch.sale_end_at
    stage = {"status": purchase.status, "disposition": purchase.disposition, "net_qty": purchase.net_qty}
    inventory = {"batch_status": batch.status, "taken_from": taken, "away_qty": away}
    return RefundImpact.objects.create(
        refund_order=request,
        cloud_order_item=purchase,
        batch=batch,
        refund_qty=refund_line.quantity,
        refund_principal_amount=refund_line.goods_amount,
        activity_return_qty=refund_line.resalable_qty if on_sale else 0,
        source_return_qty=0 if on_sale else refund_line.resalable_qty,
        written_off_qty=refund_line.quantity - refund_line.resalable_qty,
        disposition_snapshot=snapshots.freeze(stage, source_version=purchase.version, now=ctx.now),
        inventory_snapshot=snapshots.freeze(inventory, source_version=batch.version, now=ctx.now),
        idempotency_key=f"{request.pk}:{purchase.pk}",
        occurred_at=ctx.now,
    )


def _move(ctx: Context, batch: Batch, impact: RefundImpact, taken: Mapping[str, int]) -> None:
    home = Pool.ACTIVITY_AVAILABLE if impact.activity_return_qty else Pool.RELEASED_TO_SOURCE
    fit, moves = impact.refund_qty - impact.written_off_qty, []
    for pool, quantity in taken.items():
        back = min(fit, quantity)
        fit -= back
        moves.append(Move(pool, home, back, Cause.PRIMARY_REFUND, impact.pk))
        moves.append(Move(pool, Pool.WRITTEN_OFF, quantity - back, Cause.PRIMARY_WRITE_OFF, impact.pk))
    move_batch_stock(ctx, batch, moves)


def _count(ctx: Context, purchase: Purchase, quota: UserQuota, quantity: int) -> None:
    batch = purchase.batch
    purchase.primary_refund_qty += quantity
    batch.primary_refunded_qty += quantity
    batch.net_paid_qty -= quantity
    if column := CHOSEN.get(purchase.disposition):
        setattr(batch, column, getattr(batch, column) - quantity)
    quota.refunded_qty += quantity
    quota.store(ctx)
    if purchase.disposition == Purchase.Disposition.CONSIGN:
        _shrink_holding(ctx, purchase)


def _shrink_holding(ctx: Context, purchase: Purchase) -> None:
    """Its batch has not started, so nothing was ever worked out from it."""
    (holding,) = ctx.lock(Holding.objects.filter(cloud_order_item=purchase))
    require_unfrozen(Freeze.Flag.POSTING, holding)
    holding.initial_qty = holding.active_qty = purchase.net_qty
    holding.total_principal = holding.unit_principal * purchase.net_qty
    holding.store(ctx) if purchase.net_qty else holding.delete()


def _advance(ctx: Context, purchase: Purchase, taken: Mapping[str, int]) -> None:
    """Store the purchase, which is over if the refund took the last units that it was waiting for."""
    if uncollected := taken.get(Pool.PICKUP_FULFILLMENT):
        refund_units(ctx, purchase, uncollected)
    elif purchase.status == Purchase.Status.COMPLETED:
        if purchase.primary_refund_status == RefundStatus.FULL:
            purchase.refund(ctx)
    elif not purchase.net_qty or (purchase.status == Purchase.Status.SHIPPING and not any(undelivered(purchase))):
        complete_purchase(ctx, purchase)
    if purchase.changes():
        purchase.store(ctx)
