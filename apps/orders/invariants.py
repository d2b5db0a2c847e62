from django.db.models import F, Q

from apps.core.invariants import Problems, compare, invariant, totals
from apps.orders.models import GroupOrder, Order, OrderBinding, OrderLine
from apps.wallets.models import Bill


@invariant
def order_amounts_add_up() -> Problems:
    for line in OrderLine.objects.defer("sku_snapshot").iterator():
        yield from compare(line, paid_amount=line.unit_price * line.quantity - line.subsidy_amount)
    of_lines = totals(OrderLine.objects.all(), "paid_amount", "order")
    for order in Order.objects.iterator():
        yield from compare(order, pay_amount=of_lines[order.pk])
    of_orders = totals(Order.objects.all(), "pay_amount", "group_order")
    for group in GroupOrder.objects.iterator():
        yield from compare(group, pay_amount=of_orders[group.pk])


@invariant
def paid_orders_have_their_payment() -> Problems:
    for group in GroupOrder.objects.select_related("bill__wallet").iterator():
        if (group.status == GroupOrder.Status.PAID) != (group.bill is not None):
            yield group, "its status and its bill disagree"
        elif group.bill:
            yield from compare(group, pay_amount=-group.bill.amount, user_id=group.bill.wallet.user_id)
    for bill in Bill.objects.filter(bill_type=Bill.Type.ORDER_PAYMENT, group_order__isnull=True):
        yield bill, "paid for no order"


@invariant
def every_line_has_its_groups_policy() -> Problems:
    for line in OrderLine.objects.filter(binding__isnull=True):
        yield line, "has no binding"
    agrees = Q(finance_policy=F("group_order__finance_policy"), payment_status=F("group_order__status"))
    for binding in OrderBinding.objects.exclude(agrees):
        yield binding, "its finance policy or payment status differs from its group's"
