from collections import Counter, defaultdict

from django.db.models import F, Q

from apps.core.invariants import Problems, compare, invariant, totals
from apps.orders.models import AfterSale, AfterSaleLine, Order, OrderLine, RefundStatus
from apps.orders.paying import ORDER
from apps.orders.policies import ORDER_POLICIES
from apps.orders.refunding import refund_status
from apps.orders.rules import refunded_part
from apps.payments.models import Refund

GRANTED = AfterSale.objects.filter(status__in=AfterSale.GRANTED)


@invariant
def lines_are_refunded_in_proportion() -> Problems:
    """And so never by more than was paid for them."""
    refund_lines = AfterSaleLine.objects.filter(after_sale__status__in=AfterSale.GRANTED)
    units, goods, subsidy = (
        totals(refund_lines, name, "line") for name in ("quantity", "goods_amount", "subsidy_amount")
    )
    by_amount = {name for name, policy in ORDER_POLICIES.items() if policy.refunds.by_amount}
    for line in OrderLine.objects.defer("sku_snapshot").annotate(business=F("order__business_type")).iterator():
        yield from compare(line, refunded_qty=units[line.pk], refunded_amount=goods[line.pk])
        if line.business in by_amount and not line.refunded_qty:
            continue  # Its business line checks the amounts.
        due = refunded_part(line.paid_amount, line.quantity, line.refunded_qty)
        if (goods[line.pk], subsidy[line.pk]) != (due, line.unit_price * line.refunded_qty - due):
            yield line, f"refunded {goods[line.pk]} and {subsidy[line.pk]} of subsidy, but {due} was due to the buyer"


@invariant
def after_sale_amounts_add_up() -> Problems:
    goods = totals(AfterSaleLine.objects.all(), "goods_amount", "after_sale")
    for request in AfterSale.objects.iterator():
        yield from compare(request, goods_amount=goods[request.pk], amount=goods[request.pk] + request.freight_amount)
    amount, freight = (totals(GRANTED, column, "order") for column in ("amount", "freight_amount"))
    for order in Order.objects.iterator():
        yield from compare(order, refunded_amount=amount[order.pk], refunded_freight_amount=freight[order.pk])
        if order.refunded_amount > order.pay_amount or order.kept_freight_amount < 0:
            yield order, "was refunded more than was paid"


@invariant
def granted_refunds_go_back_through_their_payment() -> Problems:
    matching = Q(
        refund__origin_id=F("pk"), refund__amount=F("amount"), refund__payment=F("order__group_order__payment")
    )
    for request in GRANTED.exclude(pk__in=GRANTED.filter(matching).values("pk")):
        yield request, "has no refund of its amount on its order's payment"
    for request in GRANTED.filter(refund__isnull=False).select_related("refund").iterator():
        arrived = request.refund is not None and request.refund.status == Refund.Status.SUCCEEDED
        if arrived != (request.status == AfterSale.Status.SUCCEEDED):
            yield request, "its status and its refund's disagree"
        if request.reviewed_at is None:
            yield request, "was never reviewed"
    refunds = Refund.objects.filter(payment__purpose=ORDER, payment__accepted=True)
    for refund in refunds.exclude(after_sale__status__in=AfterSale.GRANTED):
        yield refund, "belongs to no granted after-sale request"


@invariant
def orders_show_their_refunds() -> Problems:
    """Release, shipping and resale all trust these columns to tell of an open request."""
    waiting = AfterSale.objects.filter(status__in=AfterSale.OPEN)
    open_requests = Counter(waiting.values_list("order", flat=True))
    open_line_ids = set(AfterSaleLine.objects.filter(after_sale__in=waiting).values_list("line", flat=True))
    touched = AfterSale.objects.values("order")
    lines = defaultdict(list)
    for line in OrderLine.objects.filter(order__in=touched, binding__isnull=False).select_related("binding").iterator():
        lines[line.order_id].append(line)
        yield from compare(line.binding, refund_status=refund_status([line], open_line_ids))
    for order in Order.objects.iterator():
        yield from compare(order, refund_status=refund_status(lines[order.pk], open_line_ids))
        if (order.status == Order.Status.REFUNDED) != (order.refund_status == RefundStatus.FULL):
            yield order, "its status and its refunds disagree"
        if open_requests[order.pk] > 1:
            yield order, "has several open after-sale requests"
