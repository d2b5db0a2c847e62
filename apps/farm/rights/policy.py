"""How rights take part in their orders' transactions."""

from collections.abc import Sequence

from apps.core.commands import Context
from apps.core.freezes import Freeze, require_unfrozen
from apps.core.types.quantities import NOTHING
from apps.farm.rights import allocating, entitlement
from apps.farm.rights.entitlement import QuantityState
from apps.farm.rights.kinds import right_models
from apps.farm.rights.models import Right
from apps.farm.rights.refunding import Kind
from apps.orders.models import AfterSale, AfterSaleLine, FinancePolicy, OrderBinding
from apps.orders.policies import OrderPolicy, RefundPolicy


class LandAndAdoptionRefunds(RefundPolicy):
    after_completion = True
    by_amount = True

    def dropped(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        right = _lock_refunded_right(ctx, request)
        right.refund_pending_qty = NOTHING
        right.store(ctx)

    def granted(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        right = _lock_refunded_right(ctx, request)
        refund = right.refunds.get(after_sale=request)
        if not refund.idempotency_key:  # Whoever refunds by key, such as an incident, may be what froze it.
            require_unfrozen(Freeze.Flag.POSTING, right)
        right.refund_pending_qty = NOTHING
        right.unserved_days += refund.unserved_days
        right.refunded_unfulfilled_amount += refund.amount
        entitlement.move(ctx, {right: refund.quantity}, QuantityState.REMAINING, QuantityState.REFUNDED)
        if refund.kind == Kind.CANCEL:
            allocating.drop_reservations(ctx, right)
            right.refund(ctx)
        elif (refund.kind == Kind.END_EARLY or refund_lines[0].quantity) and right.status in Right.terminate.sources:
            allocating.drop_reservations(ctx, right)
            allocating.release(ctx, [right])
            right.terminated_at = ctx.now
            right.terminate(ctx)
            ctx.emit("right.released", right, allocation_id=right.current_allocation_id, cause="terminated")
        ctx.emit("right.refunded", right, refund_id=refund.pk)


class LandAndAdoptionPolicy(OrderPolicy):
    finance = FinancePolicy.FARM_MANAGED
    stock = OrderBinding.StockPolicy.ASSET_CAPACITY
    fulfillment = OrderBinding.FulfillmentPolicy.FARM_FULFILLMENT
    refunds = LandAndAdoptionRefunds()

    def paid(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        right = _lock_bound_right(ctx, bindings)
        right.pay(ctx)
        ctx.emit("right.paid", right)

    def cancelled(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        """A plan counts the rights that stand, so this frees its place."""
        _lock_bound_right(ctx, bindings).cancel(ctx)


def _lock_bound_right(ctx: Context, bindings: Sequence[OrderBinding]) -> Right:
    (binding,) = bindings
    return ctx.lock_row(right_models()[binding.business_type], binding.aggregate_id)


def _lock_refunded_right(ctx: Context, request: AfterSale) -> Right:
    (right,) = ctx.lock(right_models()[request.order.business_type]._default_manager.filter(order=request.order_id))
    return right
