"""What one person may not do alone, and buyers who get past an unwilling merchant."""

from decimal import Decimal

from apps.accounts.commands import issue_reset_link
from apps.accounts.models import Merchant, User
from apps.catalog.models import Sku
from apps.core.approvals import commands as approvals
from apps.core.approvals.edits import save_or_ask
from apps.core.approvals.models import Approval
from apps.core.commands import transact
from apps.demo.shop import HANGZHOU
from apps.demo.stage import Stage, Story
from apps.orders import commands as orders
from apps.orders.models import AfterSale, Coupon, Order


def stories(stage: Stage) -> list[Story]:
    return [requests(stage), unwilling_merchant(stage)]


def requests(stage: Stage) -> Story:
    by, operator, reviewer = stage.by, stage.operator, stage.reviewer

    def ask(row: Coupon | Merchant | Sku) -> Approval:
        approval = transact(by(operator), lambda ctx: save_or_ask(ctx, row))
        assert approval
        return approval

    yield stage.day(-12)
    support = User.objects.get(username="support")
    stage.agreed(issue_reset_link, support, stage.buyers[-1], reason="买家来电忘记密码，已回拨注册手机核实")
    period = {"valid_from": stage.now, "valid_to": stage.day(30)}
    offer = Coupon(name="满 200 减 15", amount=Decimal("15.00"), min_spend=Decimal("200.00"), total_qty=200, **period)
    approvals.confirm(by(reviewer), ask(offer), remark="在本月预算内")
    merchant = Merchant.objects.get(user=stage.merchant2)
    merchant.commission_rate = 0
    approvals.reject(by(reviewer), ask(merchant), reason="合同约定为 3%")

    yield stage.day(-1)
    flour = Sku.objects.get(product__name="石磨面粉")
    flour.price = Decimal("1.90")
    approvals.cancel(by(operator), ask(flour))
    flour.price = Decimal("19.00")
    ask(flour)


def unwilling_merchant(stage: Stage) -> Story:
    by = stage.by

    def buy(buyer: User) -> Order:
        lines = [{"sku_id": Sku.objects.get(product__name="石磨面粉").pk, "quantity": 1}]
        address = {"name": buyer.name, "phone": "13800138000", "detail": "示例路 8 号", **HANGZHOU}
        return orders.place_order(by(buyer), lines=lines, address=address, pay_now=True).orders.get()

    def complain(order: Order) -> AfterSale:
        orders.ship_order(by(stage.merchant2), order, carrier="示例快递", tracking_no=f"DEMO{order.pk:09}")
        return orders.request_after_sale(by(order.user), order, kind=AfterSale.Kind.MONEY_ONLY, reason="单号查不到物流")

    yield stage.day(-12)
    unshipped, refused, ignored = map(buy, stage.buyers[8:11])
    rejected, unanswered = complain(refused), complain(ignored)
    orders.reject_after_sale(by(stage.merchant2), rejected, reason="已经发货")
    appeal = orders.appeal(by(refused.user), rejected, reason="快递公司说没有这个单号")
    orders.approve_refund(by(stage.reviewer), appeal, remark="已向快递核实")
    yield stage.day(-8)
    orders.cancel_unshipped(by(unshipped.user), unshipped)
    orders.approve_refund(by(stage.reviewer), unanswered, remark="商户逾期未处理")
    buy(stage.buyers[8])  # Its buyer may cancel it by today.
    yield stage.day(-1)
    orders.reject_after_sale(by(stage.merchant2), complain(buy(stage.buyers[9])), reason="已经发货，请再等等")
