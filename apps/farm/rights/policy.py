"""How rights take part in their orders' transactions."""

from collections.abc import Sequence

from apps.core.commands import Context
from apps.farm.rights import refunding
from apps.farm.rights.kinds import right_models
from apps.farm.rights.models import Right
from apps.orders.models import FinancePolicy, OrderBinding
from apps.orders.policies import Policy, Refunds


def _lock(ctx: Context, bindings: Sequence[OrderBinding]) -> Right:
    (binding,) = bindings
    return ctx.lock_row(right_models()[binding.business_type], binding.aggregate_id)


def paid(ctx: Context, bindings: Sequence[OrderBinding]) -> None:
    right = _lock(ctx, bindings)
    right.pay(ctx)
    ctx.emit("right.paid", right)


def cancelled(ctx: Context, bindings: Sequence[OrderBinding]) -> None:
    """A plan counts the rights that stand, so this frees its place."""
    _lock(ctx, bindings).cancel(ctx)


POLICY = Policy(
    FinancePolicy.FARM_MANAGED,
    OrderBinding.StockPolicy.ASSET_CAPACITY,
    OrderBinding.FulfillmentPolicy.FARM_FULFILLMENT,
    paid=paid,
    cancelled=cancelled,
    refunds=Refunds(granted=refunding.granted, dropped=refunding.dropped, after_completion=True, by_amount=True),
)
