from django.db.models import Exists, F, OuterRef, Q

from apps.core.invariants import ONE, Problems, compare, invariant, scan, walk
from apps.core.types.money import ZERO
from apps.orders.models import AfterSale, AfterSaleLine, AfterSaleLot, Order, OrderBinding, OrderLine, RefundStatus
from apps.orders.paying import ORDER
from apps.orders.policies import ORDER_POLICIES
from apps.orders.refunding import order_refund_status, refund_status
from apps.orders.rules import refunded_part
from apps.payments.models import Refund

GRANTED = AfterSale.objects.filter(status__in=AfterSale.GRANTED)
HAS_REQUESTS = Exists(AfterSale.objects.filter(order=OuterRef("pk")))


@invariant
def lines_are_refunded_in_proportion() -> Problems:
    """Less the amounts given before, and so never by more than was paid for them."""
    granted = AfterSaleLine.objects.filter(after_sale__status__in=AfterSale.GRANTED)
    by_amount = {name for name, policy in ORDER_POLICIES.items() if policy.refunds.by_amount}
    asked = Exists(AfterSaleLine.objects.filter(line=OuterRef("pk")))
    lines = OrderLine.objects.filter(asked | ~Q(refunded_qty=0, refunded_amount=0))
    for page in scan(lines, "quantity unit_price paid_amount refunded_qty refunded_amount order__business_type"):
        refunds = page.grouped(granted, "line_id", "quantity goods_amount subsidy_amount")
        for line in page:
            units, goods, subsidy, due, share = 0, ZERO, ZERO, ZERO, ZERO
            for row in refunds[line.pk]:
                units, goods, subsidy = units + row.quantity, goods + row.goods_amount, subsidy + row.subsidy_amount
                share = refunded_part(line.paid_amount, line.quantity, units)
                due = max(due, share) if row.quantity else min(due + row.goods_amount, line.paid_amount)
            yield from compare(line, refunded_qty=units, refunded_amount=goods)
            if line.order__business_type in by_amount and not line.refunded_qty:
                continue  # Its business line checks the amounts.
            if (goods, subsidy) != (due, line.unit_price * units - share):
                yield line, f"refunded {goods} and {subsidy} of subsidy, but {due} was due to the buyer"


@invariant
def after_sale_amounts_add_up() -> Problems:
    for page in scan(AfterSale.objects.all(), "goods_amount freight_amount amount platform_paid_amount"):
        of_lines = page.totals(AfterSaleLine.objects.all(), "goods_amount", "after_sale")
        for request in page:
            goods = of_lines.get(request.pk, 0)
            yield from compare(request, goods_amount=goods, amount=goods + request.freight_amount)
            if request.pk not in of_lines and not request.freight_amount:
                yield request, "is for neither goods nor freight"
            if request.platform_paid_amount not in (ZERO, request.freight_amount):
                yield request, "the platform paid something other than its freight"
    lowered = AfterSaleLine.objects.exclude(declined_amount=0)
    for refund_line in walk(lowered.exclude(quantity=0, after_sale__status__in=AfterSale.GRANTED)):
        yield refund_line, "was lowered, but is no granted amount"
    untouched = Q(refunded_amount=0, refunded_freight_amount=0, pay_amount__gte=0, freight_amount__gte=0)
    orders = Order.objects.filter(HAS_REQUESTS | ~untouched)
    for page in scan(orders, "pay_amount freight_amount refunded_amount refunded_freight_amount"):
        amount, freight = page.sums(GRANTED, ("amount", "freight_amount"), "order")
        for order in page:
            yield from compare(order, refunded_amount=amount[order.pk], refunded_freight_amount=freight[order.pk])
            if order.refunded_amount > order.pay_amount or order.kept_freight_amount < 0:
                yield order, "was refunded more than was paid"


@invariant
def granted_refunds_go_back_through_their_payment() -> Problems:
    matching = Q(
        refund__origin_id=F("pk"), refund__amount=F("amount"), refund__payment=F("order__group_order__payment")
    )
    for request in walk(GRANTED.exclude(pk__in=GRANTED.filter(matching).values("pk"))):
        yield request, "has no refund of its amount on its order's payment"
    for request in walk(GRANTED.filter(refund__isnull=False), "status reviewed_at refund__status"):
        if (request.refund__status == Refund.Status.SUCCEEDED) != (request.status == AfterSale.Status.SUCCEEDED):
            yield request, "its status and its refund's disagree"
        if request.reviewed_at is None:
            yield request, "was never reviewed"
    refunds = Refund.objects.filter(payment__purpose=ORDER, payment__accepted=True)
    for refund in walk(refunds.exclude(after_sale__status__in=AfterSale.GRANTED)):
        yield refund, "belongs to no granted after-sale request"


@invariant
def orders_show_their_refunds() -> Problems:
    """Release, shipping and resale all trust these columns to tell of an open request."""
    waiting = AfterSale.objects.filter(status__in=AfterSale.OPEN)
    bound = OrderLine.objects.filter(Exists(AfterSale.objects.filter(order=OuterRef("order"))), binding__isnull=False)
    bound = bound.annotate(is_open=Exists(AfterSaleLine.objects.filter(line=OuterRef("pk"), after_sale__in=waiting)))
    untouched = Q(refund_status=RefundStatus.NONE, refunded_freight_amount=0) & ~Q(status=Order.Status.REFUNDED)
    for page in scan(Order.objects.filter(HAS_REQUESTS | ~untouched), "status refund_status refunded_freight_amount"):
        open_requests = page.totals(waiting, ONE, "order")
        of_order = page.grouped(
            bound, "order_id", "quantity refunded_qty refunded_amount is_open binding__refund_status"
        )
        for order in page:
            lines = of_order[order.pk]
            for line in lines:
                if line.binding__refund_status != (status := refund_status([line], [line.pk] if line.is_open else [])):
                    yield from compare(OrderBinding.objects.get(order_product=line.pk), refund_status=status)
            status = order_refund_status(order, lines, is_open=open_requests[order.pk] > 0)
            yield from compare(order, refund_status=status)
            if (order.status == Order.Status.REFUNDED) != (refund_status(lines, ()) == RefundStatus.FULL):
                yield order, "its status and its refunds disagree"
            if open_requests[order.pk] > 1:
                yield order, "has several open after-sale requests"


@invariant
def refunded_units_are_of_named_lots() -> Problems:
    for page in scan(AfterSaleLine.objects.filter(line__sku__isnull=False), "quantity resalable_qty"):
        units, back = page.sums(AfterSaleLot.objects.all(), ("quantity", "resalable_qty"), "refund_line")
        for line in page:
            if (line.quantity, line.resalable_qty) != (units[line.pk], back[line.pk]):
                yield line, f"its lots have {units[line.pk]} units, of which {back[line.pk]} came back"
