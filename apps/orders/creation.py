"""Writes the three levels of a new order, for every business line."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db import models

from apps.core.commands import Context
from apps.core.types.money import ZERO, require_money
from apps.orders.models import GroupOrder, Order, OrderBinding, OrderLine
from apps.orders.policies import POLICIES


def create_orders(
    ctx: Context, business_type: str, lines: Sequence[tuple[int, OrderLine]], expires_at: datetime, **delivery: Any
) -> GroupOrder:
    """`lines` are unsaved, each with its merchant's id. Their amounts are computed here."""
    for _merchant_id, line in lines:
        line.paid_amount = require_money(line.unit_price * line.quantity)
    group = GroupOrder.objects.create(
        user=ctx.user,
        finance_policy=POLICIES[business_type].finance,
        pay_amount=require_money(sum((line.paid_amount for _merchant_id, line in lines), ZERO)),
        expires_at=expires_at,
    )
    for merchant_id, pairs in groupby(sorted(lines, key=lambda pair: pair[0]), key=lambda pair: pair[0]):
        own = [line for _merchant_id, line in pairs]
        amount = sum((line.paid_amount for line in own), ZERO)
        order = Order.objects.create(
            group_order=group,
            user=ctx.user,
            merchant_id=merchant_id,
            business_type=business_type,
            goods_amount=amount,
            pay_amount=amount,
            **delivery,
        )
        for line in own:
            line.order = order
            line.save()
    ctx.emit("order.created", group)
    return group


def bind(line: OrderLine, aggregate: models.Model) -> None:
    order = line.order
    policy = POLICIES[order.business_type]
    OrderBinding.objects.create(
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
    )
