"""What the payments app asks of a group order, and what it tells it. The group is locked."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.catalog import lots
from apps.core import errors
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError
from apps.core.records import direct, store_all
from apps.orders.models import AfterSale, GroupOrder, Order, OrderBinding, OrderLine
from apps.orders.policies import ORDER_POLICIES
from apps.orders.shipping import shipping
from apps.payments.handovers import Handover
from apps.payments.models import Payment, Refund
from apps.payments.purposes import Due, PaymentPurpose

ORDER = "order"


def lock_contents(ctx: Context, group: GroupOrder) -> tuple[list[Order], list[OrderBinding]]:
    if group.locked_contents is None:
        orders = ctx.lock_where(Order, group_order_id=group.pk)
        group.locked_contents = orders, ctx.lock_where(OrderBinding, group_order_id=group.pk)
    return group.locked_contents


@direct.prepared("sku_snapshot")
def _lines_off_sale(group_id: int, now: datetime) -> QuerySet[OrderLine]:
    disabled = Q(order__merchant__is_active=False) | Q(sku__product__is_active=False)
    lines = OrderLine.objects.filter(order__group_order=group_id)
    return lines.filter(disabled | Q(sku__product__licensed_until__lte=now))


def no_longer_sold(goods: object) -> BusinessError:
    return BusinessError("NOT_FOR_SALE", _("%(goods)s is no longer for sale.") % {"goods": goods})


class OrderPurpose(PaymentPurpose[GroupOrder]):
    label = _("Order")
    model = GroupOrder

    def due(self, ctx: Context, group: GroupOrder) -> Due:
        if group.status not in GroupOrder.pay.sources:
            raise errors.illegal_state(group)
        if ctx.now >= group.expires_at:
            raise BusinessError("ORDER_EXPIRED", _("The time to pay has passed. Please order again."))
        for line in _lines_off_sale(group.pk, ctx.now):
            raise no_longer_sold(line)
        orders, _bindings = lock_contents(ctx, group)
        lots.require_fit(ORDER_POLICIES[orders[0].business_type].lots_of(orders), lots.SALE, ctx.now)
        subject = str(direct.select(OrderLine, only=("sku_snapshot",), order_id=orders[0].pk)[0])
        return Due(group.user_id, group.pay_amount, group.expires_at, group.group_order_no, subject)

    def accept(self, ctx: Context, group: GroupOrder, payment: Payment) -> bool:
        if group.status not in GroupOrder.pay.sources:
            return False
        orders, bindings = lock_contents(ctx, group)
        policy = ORDER_POLICIES[bindings[0].business_type]
        ships = policy.fulfillment == OrderBinding.FulfillmentPolicy.NORMAL
        taken = policy.lots_taken(orders) if ships else []
        if payment.is_online:  # Any other is made in the transaction in which `due` has checked the lots.
            bought = [each.lot for each in taken] or policy.lots_of(orders)
            if any(lots.refusal(lot, lots.SALE, ctx.now) for lot in bought):
                return False
        ship_due_at = ctx.now + timedelta(days=BusinessDefaults.load().shipping_days) if ships else None
        for order in orders:
            order.paid_at, order.ship_due_at = ctx.now, ship_due_at
        transition = Order.pay_for_shipment if ships else Order.pay
        transition.take_all(ctx, orders)
        for binding in bindings:
            binding.payment_status = GroupOrder.Status.PAID
        store_all(ctx, bindings)
        policy.paid(ctx, bindings)
        if ships:
            shipping().open(ctx, orders, taken)
        group.payment, group.pay_method, group.paid_at = payment, payment.method, ctx.now
        group.pay(ctx)
        ctx.emit("order.paid", group)
        return True

    def handover(self, group: GroupOrder) -> Handover | None:
        orders = list(group.orders.all())
        return ORDER_POLICIES[orders[0].business_type].handover(orders)

    def refund_changed(self, ctx: Context, group: GroupOrder, refund: Refund) -> None:
        if refund.status != Refund.Status.SUCCEEDED or refund.origin_id is None:
            return
        request = ctx.lock_row(AfterSale, refund.origin_id)
        request.refund, request.refunded_at = refund, ctx.now
        request.succeed(ctx)
        ctx.emit("after_sale.refunded", request)
