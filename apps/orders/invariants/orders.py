from decimal import Decimal
from typing import Any

from django.db.models import Exists, F, OuterRef, Q

from apps.catalog.models import StockFlow
from apps.core.invariants import ONE, Problems, compare, invariant, scan, walk
from apps.core.types.money import ZERO, at_rate
from apps.orders.models import (
    AfterSale,
    AfterSaleLine,
    BusinessType,
    FinancePolicy,
    GroupOrder,
    Order,
    OrderBinding,
    OrderLine,
    UserCoupon,
)
from apps.orders.paying import ORDER
from apps.payments.models import Payment
from apps.wallets.models import FinancialPosting, MerchantBill

Status = Order.Status


@invariant
def order_amounts_add_up() -> Problems:
    # The database picks the suspects. On SQLite, floats make it pick some that are right.
    suspects = OrderLine.objects.exclude(paid_amount=F("unit_price") * F("quantity") - F("subsidy_amount"))
    for line in walk(suspects, "unit_price quantity subsidy_amount paid_amount"):
        yield from compare(line, paid_amount=line.goods_amount - line.subsidy_amount)
    for page in scan(Order.objects.all(), "goods_amount subsidy_amount freight_amount pay_amount"):
        paid, subsidy = page.sums(OrderLine.objects.all(), ("paid_amount", "subsidy_amount"), "order")
        for order in page:
            yield from compare(
                order,
                goods_amount=paid[order.pk] + subsidy[order.pk],
                subsidy_amount=subsidy[order.pk],
                pay_amount=paid[order.pk] + order.freight_amount,
            )
    for page in scan(GroupOrder.objects.all(), "pay_amount"):
        of_orders = page.totals(Order.objects.all(), "pay_amount", "group_order")
        for group in page:
            yield from compare(group, pay_amount=of_orders[group.pk])


@invariant
def paid_orders_have_their_payment() -> Problems:
    paid = Q(status=GroupOrder.Status.PAID)
    its_own = Q(payment__amount=F("pay_amount"), payment__user=F("user"), payment__source_id=F("pk"))
    agrees = (paid & its_own & Q(payment__accepted=True, payment__purpose=ORDER)) | (~paid & Q(payment=None))
    for group in walk(GroupOrder.objects.exclude(agrees).select_related("payment")):
        if (group.status == GroupOrder.Status.PAID) != (group.payment is not None):
            yield group, "its status and its payment disagree"
        elif payment := group.payment:
            yield from compare(group, pay_amount=payment.amount, user_id=payment.user_id, pk=payment.source_id)
            yield from compare(payment, accepted=True, purpose=ORDER)
    for payment in walk(Payment.objects.filter(purpose=ORDER, accepted=True, group_order__isnull=True)):
        yield payment, "paid for no order"


@invariant
def every_line_has_its_groups_policy() -> Problems:
    for line in walk(OrderLine.objects.filter(binding__isnull=True)):
        yield line, "has no binding"
    agrees = Q(finance_policy=F("group_order__finance_policy"), payment_status=F("group_order__status"))
    for binding in walk(OrderBinding.objects.exclude(agrees)):
        yield binding, "its finance policy or payment status differs from its group's"


@invariant
def coupons_are_used_once() -> Problems:
    """By a group that is neither cancelled nor wholly refunded, and for no more than their value."""
    standing = Order.objects.exclude(status__in=[Status.CANCELLED, Status.REFUNDED])
    using = GroupOrder.objects.filter(Exists(standing.filter(group_order=OuterRef("pk"))))
    for page in scan(UserCoupon.objects.all(), "status"):
        uses = page.totals(using, ONE, "coupon")
        for coupon in page:
            if uses[coupon.pk] != int(coupon.status == UserCoupon.Status.USED):
                yield coupon, f"is {coupon.status}, but {uses[coupon.pk]} orders use it"
    subsidised = Exists(Order.objects.filter(group_order=OuterRef("pk")).exclude(subsidy_amount=0))
    for page in scan(GroupOrder.objects.filter(Q(coupon__isnull=False) | subsidised), "coupon__amount"):
        goods, subsidy = page.sums(Order.objects.all(), ("goods_amount", "subsidy_amount"), "group_order", by="pk")
        for group in page:
            expected = ZERO if group.coupon__amount is None else min(group.coupon__amount, goods[group.pk])
            if subsidy[group.pk] != expected and not (subsidy[group.pk] < expected and _paid_all_it_could(group.pk)):
                yield group, f"its subsidy is {subsidy[group.pk]}, but its coupon gives {expected}"


def _paid_all_it_could(group_id: int) -> bool:
    """A coupon does not pay for resale goods that the buyer holds, so it can be worth more than the other lines."""
    resold = OrderLine.objects.filter(order__group_order=group_id, order__business_type=BusinessType.CLOUD_RESALE)
    left_to_pay = list(resold.filter(subsidy_amount__gt=0).values_list("paid_amount", flat=True))
    return bool(left_to_pay) and not any(left_to_pay)


@invariant
def merchants_money_follows_their_orders() -> Problems:
    """Net of refunds, it is locked until the order ends. An order that its business line manages has none."""
    bills = MerchantBill.objects.filter(bill_type__startswith="order_")
    granted = AfterSaleLine.objects.filter(after_sale__status__in=AfterSale.GRANTED)
    debits = FinancialPosting.objects.filter(source_type=FinancialPosting.Source.ORDER_REFUND, crm_bill_id=None)
    orders = Order.objects.annotate(policy=F("group_order__finance_policy"))
    columns = """order_no merchant_id status policy paid_at goods_amount freight_amount refunded_freight_amount
        commission_rate locked_amount commission_amount released_amount"""
    for page in scan(orders, columns):
        changes = ("locked_change", "commission", "amount")
        locked, commission, released = page.sums(bills, changes, "business_no", "wallet__merchant", by="order_no")
        goods, subsidy = page.sums(granted, ("goods_amount", "subsidy_amount"), "line__order")
        spared = page.totals(AfterSale.objects.exclude(platform_paid_amount=0), "platform_paid_amount", "order")
        for key, owed in page.totals(debits, "amount", "business_no", "target_id", by="order_no").items():
            released[key] -= owed  # A recall's refund that is still to be recovered, or was written off.
        for order in page:
            expected = _merchants_money(order, goods[order.pk] + subsidy[order.pk], spared[order.pk])
            yield from compare(order, **expected)
            billed = [sums.get((order.order_no, order.merchant_id), ZERO) for sums in (locked, commission, released)]
            if billed != list(expected.values()):
                yield order, "its merchant's bills lock {}, charge {} and release {}".format(*billed)
    its_order = Order.objects.filter(order_no=OuterRef("business_no"), merchant=OuterRef("wallet__merchant"))
    for bill in walk(bills.filter(~Exists(its_order))):
        yield bill, "belongs to no order of its merchant"


def _merchants_money(order: Any, refunded: Decimal, spared: Decimal) -> dict[str, Decimal]:
    expected = dict.fromkeys(("locked_amount", "commission_amount", "released_amount"), ZERO)
    if order.paid_at and order.policy == FinancePolicy.NORMAL:
        kept = order.goods_amount - refunded
        owed = kept + order.kept_freight_amount + spared
        if order.status in (Status.COMPLETED, Status.REFUNDED):
            fee = at_rate(kept, order.commission_rate or 0)
            expected.update(commission_amount=fee, released_amount=owed - fee)
        else:
            expected.update(locked_amount=owed)
    return expected


@invariant
def normal_orders_took_their_stock() -> Problems:
    ordered = StockFlow.objects.filter(flow_type__in=[StockFlow.Type.ORDER_PLACED, StockFlow.Type.ORDER_CANCELLED])
    lines = OrderLine.objects.filter(order__business_type=BusinessType.NORMAL)
    for page in scan(lines, "sku_id quantity order__order_no order__status"):
        taken = page.totals(ordered, "change_qty", "business_no", "sku", by="order__order_no")
        for line in page:
            expected = 0 if line.order__status == Status.CANCELLED else line.quantity
            if (found := -taken[line.order__order_no, line.sku_id]) != expected:
                yield line, f"took {found} from stock, expected {expected}"
    back = StockFlow.objects.filter(flow_type=StockFlow.Type.REFUND_RETURNED)
    refund_lines = AfterSaleLine.objects.filter(line__order__business_type=BusinessType.NORMAL)
    for page in scan(refund_lines, "resalable_qty after_sale__after_sale_no line__sku"):
        returned = page.totals(back, "change_qty", "business_no", "sku", by="after_sale__after_sale_no")
        for line in page:
            yield from compare(line, resalable_qty=returned[line.after_sale__after_sale_no, line.line__sku])
