from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError
from apps.core.records import store_all
from apps.orders.models import GroupOrder, Order, OrderBinding, PayMethod
from apps.orders.policies import POLICIES
from apps.wallets.balances import Movement, book
from apps.wallets.models import Bill


class PayForm(CommandForm):
    method = forms.ChoiceField(label=_("Payment method"), choices=PayMethod.choices)


def _lock_contents(ctx: Context, group: GroupOrder) -> tuple[list[Order], list[OrderBinding]]:
    return ctx.lock(Order.objects.filter(group_order=group)), ctx.lock(OrderBinding.objects.filter(group_order=group))


@command("CRM_ORDER_PAID_ADAPT", label=_("Pay"), perm=BUYER, form=PayForm, states=GroupOrder.pay.sources)
def pay_order(ctx: Context, group: GroupOrder, *, method: str = PayMethod.BALANCE) -> None:
    if ctx.now >= group.expires_at:
        raise BusinessError("ORDER_EXPIRED", _("The time to pay has passed. Please order again."))
    orders, bindings = _lock_contents(ctx, group)
    policy = POLICIES[bindings[0].business_type]
    for order in orders:
        order.paid_at = ctx.now
    step = Order.pay_for_shipment if policy.fulfillment == OrderBinding.FulfillmentPolicy.NORMAL else Order.pay
    step.take_all(ctx, orders)
    for binding in bindings:
        binding.payment_status = GroupOrder.Status.PAID
    store_all(ctx, bindings)
    policy.paid(ctx, bindings)

    payment = Movement(
        group.user_id, -group.pay_amount, Bill.Type.ORDER_PAYMENT, group.group_order_no, f"order:{group.pk}"
    )
    group.bill_id, group.pay_method, group.paid_at = book(ctx, payment).bill_id, method, ctx.now
    group.pay(ctx)
    ctx.emit("order.paid", group)


def _cancel(ctx: Context, group: GroupOrder) -> None:
    orders, bindings = _lock_contents(ctx, group)
    Order.cancel.take_all(ctx, orders)
    for binding in bindings:
        binding.payment_status = GroupOrder.Status.CANCELLED
    OrderBinding.close.take_all(ctx, bindings)
    POLICIES[bindings[0].business_type].cancelled(ctx, bindings)
    group.cancelled_at = ctx.now
    group.cancel(ctx)
    ctx.emit("order.cancelled", group)


@command("CRM_ORDER_CANCEL_ADAPT", label=_("Cancel order"), perm=BUYER, states=GroupOrder.cancel.sources)
def cancel_order(ctx: Context, group: GroupOrder) -> None:
    _cancel(ctx, group)


@command("SYS_ORDER_LAPSE", label=_("Lapse unpaid order"), perm=SYSTEM, states=GroupOrder.cancel.sources)
def lapse_order(ctx: Context, group: GroupOrder) -> None:
    _cancel(ctx, group)
