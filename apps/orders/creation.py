"""Writes the three levels of a new order, for every business line."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import models

from apps.accounts.verification import require_one_account
from apps.core.commands import Context
from apps.core.types.money import ZERO, require_money
from apps.orders.models import GroupOrder, Order, OrderBinding, OrderLine, UserCoupon
from apps.orders.policies import ORDER_POLICIES


@dataclass(frozen=True)
class Draft:
    """One merchant's order and its lines, not yet saved. Making it works out their amounts."""

    order: Order
    lines: Sequence[OrderLine]

    def __post_init__(self) -> None:
        order = self.order
        for line in self.lines:
            line.paid_amount = line.goods_amount - line.subsidy_amount
        order.goods_amount = require_money(sum((line.goods_amount for line in self.lines), ZERO))
        order.subsidy_amount = sum((line.subsidy_amount for line in self.lines), ZERO)
        order.pay_amount = require_money(order.goods_amount + order.freight_amount) - order.subsidy_amount


def create_orders(
    ctx: Context, business_type: str, drafts: Sequence[Draft], expires_at: datetime, coupon: UserCoupon | None = None
) -> GroupOrder:
    require_one_account(ctx.user)
    group = GroupOrder(
        user=ctx.user,
        finance_policy=ORDER_POLICIES[business_type].finance,
        pay_amount=require_money(sum((draft.order.pay_amount for draft in drafts), ZERO), allow_zero=True),
        expires_at=expires_at,
        coupon=coupon,
    ).insert()
    for draft in drafts:
        order = draft.order
        order.group_order, order.user, order.business_type = group, ctx.user, business_type
        order.insert()
        for line in draft.lines:
            line.order = order
            line.insert()
    ctx.emit("order.created", group)
    return group


def bind(line: OrderLine, aggregate: models.Model) -> None:
    order = line.order
    policy = ORDER_POLICIES[order.business_type]
    OrderBinding(
        group_order_id=order.group_order_id,
        order=order,
        order_product=line,
        user_id=order.user_id,
        merchant_id=order.merchant_id,
        business_type=order.business_type,
        aggregate_type=aggregate._meta.label_lower,
        aggregate_id=aggregate.pk,
        finance_policy=policy.finance,
        stock_policy=policy.stock,
        fulfillment_policy=policy.fulfillment,
    ).insert()
