from datetime import timedelta

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.catalog import lots
from apps.cloud.activities.inventory import Cause, Move, lock_for_sale, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.confirmation import (
    Confirmation,
    new_quota,
    read_token,
    require_eligible,
    require_quota,
)
from apps.cloud.purchases.models import Purchase, UserQuota
from apps.cloud.purchases.offers import batch_to_order, forget_offers, require_open, require_units
from apps.cloud.supply.pools import Pool
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm
from apps.core.freezes import Freeze, require_unfrozen
from apps.core.switches.models import Switch
from apps.core.types import snapshots
from apps.orders.creation import Draft, bind, create_orders
from apps.orders.holding import pay_at_once, pay_now_field, require_may_hold
from apps.orders.models import BusinessType, Order, OrderLine


class FlashOrderForm(CommandForm):
    confirmation_token = forms.CharField(label=_("Confirmation token"), max_length=1000)
    pay_now = pay_now_field()


def refuse_if_hopeless(ctx: Context, *, confirmation_token: str, pay_now: bool = False) -> tuple[Confirmation, Batch]:
    confirmation = read_token(confirmation_token, ctx.user, ctx.now)
    batch = batch_to_order(confirmation.batch_id, confirmation.quantity, ctx.now)
    require_eligible(ctx.user, batch)
    return confirmation, batch


@command(
    "CW_ORDER_CREATE",
    label=_("Place flash order"),
    perm=BUYER,
    form=FlashOrderForm,
    precheck=refuse_if_hopeless,
    keyed_last=True,
    switch=Switch.Code.CLOUD,
)
def place_flash_order(ctx: Context, *, confirmation_token: str, pay_now: bool = False) -> Purchase:
    # Either locks the account, which guards the quota that a first order has yet to insert.
    if pay_now:
        ctx.lock_row(User, ctx.user.pk)
    else:
        require_may_hold(ctx)
    # The order copies only columns of the batch that cannot change while it is on sale, so it needs no lock.
    confirmation, batch = ctx.prechecked
    quantity = confirmation.quantity
    line = OrderLine(
        sku_id=batch.source_value_id,
        sku_snapshot=batch.source_snapshot,
        quantity=quantity,
        unit_price=batch.purchase_unit_price,
    )
    expires_at = ctx.now + timedelta(minutes=batch.rule_snapshot["payment_timeout_minutes"])
    draft = Draft(Order(merchant_id=batch.merchant_id), [line])
    group = create_orders(ctx, BusinessType.CLOUD_PRIMARY, [draft], expires_at)
    rules = {**snapshots.content(batch.rule_snapshot), "confirmation": confirmation.disclosure(batch)}
    purchase = Purchase(
        group_order=group,
        order=line.order,
        order_product=line,
        user=ctx.user,
        activity_id=batch.activity_id,
        activity_product_id=batch.activity_product_id,
        activity_sku_id=batch.activity_sku_id,
        batch=batch,
        product_id=batch.source_product_id,
        source_sku_value_id=batch.source_value_id,
        sku_snapshot=batch.source_snapshot,
        purchase_unit_price=batch.purchase_unit_price,
        purchase_qty=quantity,
        gross_goods_amount=line.paid_amount,
        principal_amount=line.paid_amount,
        goods_paid_amount=line.paid_amount,
        choice_deadline_at=batch.choice_deadline_at,
        rule_snapshot=snapshots.freeze(rules, source_version=batch.version, now=ctx.now),
    ).insert()
    bind(line, purchase)
    _take_quota(ctx, batch, quantity)
    if pay_now:
        _reserve(ctx, purchase)
        pay_at_once(ctx, group)
        return Purchase.objects.get(pk=purchase.pk)
    ctx.do_last(lambda: _reserve(ctx, purchase))
    return purchase


def _reserve(ctx: Context, purchase: Purchase) -> None:
    """All buyers of the SKU take turns here."""
    batch = lock_for_sale(ctx, purchase.batch_id)
    quantity = purchase.purchase_qty
    if batch.activity_available_qty <= quantity:
        forget_offers()  # So that those behind are refused before they have written an order.
    require_open(batch, ctx.now)
    require_unfrozen(Freeze.Flag.ALLOCATION, batch)
    lots.require_in_date(batch.lot_id, lots.SALE, ctx.now)
    require_units(batch.activity_available_qty, quantity)
    move_batch_stock(
        ctx, batch, [Move(Pool.ACTIVITY_AVAILABLE, Pool.PRIMARY_UNPAID_LOCKED, quantity, Cause.ORDER_LOCK, purchase.pk)]
    )


def _take_quota(ctx: Context, batch: Batch, quantity: int) -> None:
    existing = ctx.lock_where(UserQuota, activity_sku_id=batch.activity_sku_id, user_id=ctx.user.pk)
    quota = existing[0] if existing else new_quota(ctx.user, batch)
    require_quota(quota, quantity)
    quota.locked_unpaid_qty += quantity
    quota.store(ctx) if existing else quota.insert()
