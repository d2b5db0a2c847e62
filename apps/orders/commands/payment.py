from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.orders.commands.coupons import give_back_coupon
from apps.orders.models import GroupOrder, Order, OrderBinding
from apps.orders.paying import ORDER, lock_contents
from apps.orders.policies import ORDER_POLICIES
from apps.payments.forms import PayForm
from apps.payments.models import Method
from apps.payments.paying import abandon_payments, require_provider_answered, start_payment


@command(
    "CRM_ORDER_PAID_ADAPT",
    label=_("Pay"),
    perm=BUYER,
    form=PayForm,
    hint=_("By balance, or with nothing due, the order is paid at once. Otherwise launch the payment in the reply."),
    states=GroupOrder.pay.sources,
    keyed_last=True,
)
def pay_order(ctx: Context, group: GroupOrder, *, method: str = Method.BALANCE) -> None:
    start_payment(ctx, ORDER, group, method)


def _cancel(ctx: Context, group: GroupOrder, *, lapsed: bool) -> None:
    abandon_payments(ctx, ORDER, group.pk)
    orders, bindings = lock_contents(ctx, group)
    Order.cancel.take_all(ctx, orders)
    for binding in bindings:
        binding.payment_status = GroupOrder.Status.CANCELLED
    OrderBinding.close.take_all(ctx, bindings)
    give_back_coupon(ctx, group)
    ORDER_POLICIES[bindings[0].business_type].cancelled(ctx, bindings)
    group.cancelled_at = ctx.now
    group.cancel(ctx)
    ctx.emit("order.cancelled", group, lapsed=lapsed)


@command(
    "CRM_ORDER_CANCEL_ADAPT",
    label=_("Cancel order"),
    perm=BUYER,
    hint=_("Money that still arrives for it is refunded in full."),
    states=GroupOrder.cancel.sources,
)
def cancel_order(ctx: Context, group: GroupOrder) -> None:
    _cancel(ctx, group, lapsed=False)


@command("SYS_ORDER_LAPSE", label=_("Lapse unpaid order"), perm=SYSTEM, states=GroupOrder.cancel.sources)
def lapse_order(ctx: Context, group: GroupOrder) -> None:
    if ctx.now < group.expires_at:
        raise errors.illegal_state(group)
    require_provider_answered(ctx, ORDER, group.pk)
    _cancel(ctx, group, lapsed=True)
