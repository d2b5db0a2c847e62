"""Buyers who collect their goods, in full, in part or never."""

from typing import Any

from apps.accounts.service.commands import grant_duty
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.purchases.pickup import commands as pickups
from apps.cloud.purchases.pickup.vouchers import voucher_code
from apps.cloud.purchases.shipping.commands import pay_freight, ship_home
from apps.cloud.settlement.commands import approve_buyback
from apps.cloud.settlement.overdue.commands import propose_pickup_buyback, reject_pickup_buyback
from apps.demo.cloud_steps import Goods
from apps.demo.offers import Offers
from apps.demo.stage import Stage, Story
from apps.fulfillment.commands import pack_parcel
from apps.orders.commands import add_address, approve_refund

KIWIS = Goods("眉县猕猴桃", "24 枚装", "箱", "35.00", "46.00", "65.00")
POMELOS = Goods("琯溪蜜柚", "4 个装", "箱", "26.00", "36.80", "52.00")


def stories(stage: Stage) -> list[Story]:
    return [at_the_desk(stage)]


def hand_over(stage: Stage, pickup: Pickup, quantity: int, remark: str = "") -> None:
    code = voucher_code(Pickup.objects.get(pk=pickup.pk))
    pickups.verify_pickup(stage.by(stage.field), pickup, voucher_code=code, quantity=quantity, remark=remark)


def ship_instead(stage: Stage, pickup: Pickup) -> None:
    buyer = pickup.user
    region: dict[str, Any] = {"province_code": "330000", "city_code": "330100", "district_code": "330106"}
    address = add_address(stage.by(buyer), name=buyer.name, phone="13800138000", detail="示例路 1 号", **region)
    order = pay_freight(stage.by(buyer), ship_home(stage.by(buyer), pickup.cloud_order_item, address_id=address.pk))
    order.refresh_from_db()
    assert order.fulfillment
    pack_parcel(stage.by(stage.operator), order.fulfillment, carrier_code="SF", tracking_no="SF0000000901")


def at_the_desk(stage: Stage) -> Story:
    by, buyers, operator = stage.by, stage.buyers, stage.operator
    yield stage.day(-25)
    offers = Offers(stage)
    grant_duty(by(stage.admin), stage.field, duty_code="pickup", root=offers.point, valid_from=stage.day(-26))
    batch = offers.sale(stage.merchant, KIWIS, 40, stage.day(-25, 22))
    whole, late, bought_back, refunded, shipped, overdue, in_review, refund_open = (
        offers.awaiting_pickup(buyer, batch, quantity)
        for buyer, quantity in zip((*buyers[:7], buyers[5]), (4, 3, 5, 3, 4, 2, 2, 1), strict=True)
    )
    hand_over(stage, whole, 1)
    pickups.reissue_voucher(by(whole.user), whole)
    hand_over(stage, whole, 3, "家人代取")
    hand_over(stage, bought_back, 5)
    stage.agreed(
        pickups.reverse_verification, operator, bought_back.verifications.get(), reason="数量录错，实际只取走两箱"
    )
    hand_over(stage, bought_back, 2)
    hand_over(stage, refunded, 1)
    hand_over(stage, shipped, 1)

    yield stage.day(-10)
    request = pickups.refund_overdue_pickup(by(stage.admin), refunded, reason="买家搬家，不再来取")
    approve_refund(by(stage.reviewer), request)
    ship_instead(stage, shipped)
    buyback = propose_pickup_buyback(by(operator), bought_back, reason="买家不再需要，同意回购")
    approve_buyback(by(stage.reviewer), buyback, remark="数量与自提点盘点一致")

    yield stage.day(-2)
    pickups.extend_pickup(by(operator), late, expires_at=stage.day(5, 19), reason="买家出差刚回")
    pickups.replace_voucher(by(operator), late, reason="买家把凭证截图发错了人")
    hand_over(stage, late, 1)
    buyback = propose_pickup_buyback(by(operator), overdue, reason="电话未接通")
    reject_pickup_buyback(by(stage.reviewer), buyback, reason="请再联系一次买家")
    propose_pickup_buyback(by(operator), in_review, reason="三次联系未果")
    pickups.refund_overdue_pickup(by(stage.admin), refund_open, reason="买家来电，不再来取")

    batch = offers.sale(stage.merchant2, POMELOS, 60, stage.day(6, 22))
    offers.awaiting_pickup(buyers[0], batch, 3)
    offers.paid(buyers[0], batch, 2)
