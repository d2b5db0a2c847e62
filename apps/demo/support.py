"""Customer service takes notes, corrects an address and asks for two goodwill credits."""

from decimal import Decimal

from apps.accounts.models import User
from apps.demo.stage import Stage, Story
from apps.orders.commands import correct_order_address
from apps.orders.models import BusinessType, Order
from apps.support import commands


def complaints(stage: Stage) -> Story:
    yield stage.day(-1)
    by, support, (buyer, other) = stage.by, User.objects.get(username="support"), stage.buyers[:2]
    commands.add_note(by(support), buyer, text="来电反映包裹晚到两天，已致歉。工作日请在 18 点后联系。")
    order = buyer.orders.filter(business_type=BusinessType.NORMAL).order_by("pk").first()
    credit = commands.request_goodwill(by(support), buyer, amount=Decimal("20.00"), order=order, reason="包裹晚到两天")
    commands.approve_goodwill(by(stage.reviewer), credit, remark="物流记录属实")
    commands.add_note(by(support), other, text="自提时等候约四十分钟，已申请补偿。")
    commands.request_goodwill(by(support), other, amount=Decimal("10.00"), reason="自提点等候过久")

    unsent = Order.objects.filter(business_type=BusinessType.NORMAL, status=Order.Status.PENDING_SHIPMENT)
    for order in unsent.order_by("pk")[:1]:
        correct_order_address(
            by(support),
            order,
            name=order.receiver_name,
            phone=order.receiver_phone,
            district_code=order.district_code,
            detail="示例路 18 号 2 单元",
            reason="买家来电：门牌号填错",
        )


def stories(stage: Stage) -> list[Story]:
    return [complaints(stage)]
