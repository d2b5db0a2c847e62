"""A plan is bought like any goods: one group order, one order and one line, bound to the new right."""

from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Merchant
from apps.catalog.freight import copy_template
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze, require_unfrozen
from apps.core.types import snapshots
from apps.farm.rights import capacity, rules
from apps.farm.rights.models import Plan
from apps.orders.creation import Draft, bind, create_orders
from apps.orders.holding import pay_at_once, require_may_hold
from apps.orders.models import Order, OrderLine
from apps.places.models import Farm

COPIED = ("promised_qty", "minimum_qty", "promised_unit", "delay_tolerance_days", "exception_confirmation_days")


def lock_plan_on_sale(ctx: Context, model: type[Plan], plan_id: int, seen_version: int | None, *, pay_now: bool) -> Any:
    if not pay_now:
        require_may_hold(ctx)
    # The farm's lock keeps two of its plans from selling the same asset.
    ctx.lock(Farm.objects.filter(pk__in=list(model._default_manager.filter(pk=plan_id).values_list("farm", flat=True))))
    plan = ctx.lock_row(model, plan_id)
    if plan.status != Plan.Status.ON_SALE:
        raise BusinessError("PLAN_NOT_ON_SALE", _("This plan is not on sale."))
    if seen_version not in (None, plan.version):
        raise BusinessError("PLAN_CHANGED", _("This plan has changed. Please read its terms again."))
    require_unfrozen(Freeze.Flag.ALLOCATION, plan, plan.farm)
    plan.require_complete()
    # Since the plan was opened, animals may have died, or a batch may have come too near its end.
    if plan.sold_qty >= plan.sale_capacity or capacity.orders_possible(plan, ctx.now, sold_only=True) < 1:
        raise BusinessError("SOLD_OUT", _("Sold out."))
    return plan


def place_order(ctx: Context, plan: Plan, *, product_name: str, cycle_days: int, pay_now: bool, **columns: Any) -> Any:
    """`columns` are those of the right's own kind."""
    model = plan.rights.model
    goods = {"product_name": plan.name, "sku_name": product_name, "image": plan.cover_image, "price": str(plan.price)}
    line = OrderLine(sku_snapshot={**goods, "code": "", "unit_code": "份"}, quantity=1, unit_price=plan.price)
    expires_at = ctx.now + timedelta(minutes=BusinessDefaults.load().unpaid_order_minutes)
    group = create_orders(ctx, model.business_type, [Draft(Order(merchant=Merchant.platform()), [line])], expires_at)
    service_base, delivery_base = rules.refund_bases(line.paid_amount, plan.service_rate)
    tariff = copy_template(plan.freight_template) if plan.freight_template else None
    terms = {**plan.terms(), "product_name": product_name, "cycle_days": cycle_days, "tariff": tariff}
    right = model.objects.create(
        order=line.order,
        order_product=line,
        user=ctx.user,
        plan=plan,
        farm_id=plan.farm_id,
        zone_id=plan.zone_id,
        product_name=product_name,
        remaining_qty=plan.promised_qty,
        service_refund_base_amount=service_base,
        delivery_refund_base_amount=delivery_base,
        rule_snapshot=snapshots.freeze(terms, source_version=plan.version, now=ctx.now),
        **{name: terms[name] for name in COPIED},
        **columns,
    )
    bind(line, right)
    if pay_now:
        pay_at_once(ctx, group)
        return model.objects.get(pk=right.pk)
    return right
