from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.catalog.models import Sku
from apps.core.commands import BUYER, Context, command
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError
from apps.core.records import store_all
from apps.core.switches.models import Switch
from apps.orders import pricing
from apps.orders.creation import bind, create_orders
from apps.orders.holding import pay_at_once, require_may_hold
from apps.orders.models import CartLine, FinancePolicy, GroupOrder, UserCoupon
from apps.orders.policies import ORDER_POLICIES


@command("ORDER_CREATE", label=_("Place order"), perm=BUYER, switch=Switch.Code.SHOP)
def place_order(
    ctx: Context,
    *,
    lines: pricing.Lines,
    address_id: int | None = None,
    address: Mapping[str, Any] | None = None,
    coupon_id: int | None = None,
    note: str = "",
    from_cart: bool = False,
    expected_amount: Decimal | None = None,
    pay_now: bool = False,
) -> GroupOrder:
    if not pay_now:
        require_may_hold(ctx)
    wanted = pricing.wanted_units(lines)
    destination = pricing.destination(ctx.user, address_id, address)
    if from_cart:
        CartLine.objects.filter(user=ctx.lock_row(User, ctx.user.pk), sku__in=wanted).delete()
    coupon = pricing.own_coupon(ctx.lock(UserCoupon.objects.filter(user=ctx.user, pk=coupon_id))) if coupon_id else None
    quote = pricing.price(ctx.user, ctx.lock(Sku.objects.filter(pk__in=wanted)), wanted, destination, coupon, ctx.now)
    if expected_amount not in (None, total := quote.total("pay_amount")):
        raise BusinessError("PRICE_CHANGED", _("The total is now %(amount)s.") % {"amount": total})

    policy, defaults = ORDER_POLICIES[quote.business_type], BusinessDefaults.load()
    orders = [draft.order for draft in quote.drafts]
    for order in orders:
        order.note, order.auto_receipt_days = note, defaults.auto_receipt_days
        if policy.finance == FinancePolicy.NORMAL:
            order.commission_rate, order.after_sale_days = order.merchant.commission_rate, defaults.after_sale_days
    expires_at = ctx.now + timedelta(minutes=defaults.unpaid_order_minutes)
    group = create_orders(ctx, quote.business_type, quote.drafts, expires_at, coupon)
    if coupon:
        coupon.use(ctx)
    order_lines = [line for draft in quote.drafts for line in draft.lines]
    for line, aggregate in zip(order_lines, policy.reserve(ctx, order_lines), strict=True):
        bind(line, aggregate)
    store_all(ctx, orders)  # A business line sets its own after-sale period.
    if pay_now:
        pay_at_once(ctx, group)
    return group
