"""A sale that is closed early, its refunds, and what becomes of the goods that it leaves."""

from decimal import Decimal
from typing import Any

from apps.cloud.activities.commands import close_early
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.shipping.commands import pay_freight, ship_home
from apps.cloud.resale import upkeep
from apps.cloud.resale.models import ResaleStock
from apps.cloud.supply import commands as supplies
from apps.cloud.supply.models import Acquisition, Supply, SupplyReturn
from apps.demo.catalogue_pictures import paper
from apps.demo.cloud_steps import Goods
from apps.demo.offers import Offers
from apps.demo.stage import Stage, Story
from apps.orders import commands as orders
from apps.orders.models import AfterSale

POMELO = Goods("常山胡柚", "10 斤装", "箱", "24.00", "32.90", "45.00")
JUICE = Goods("胡柚汁", "6 瓶装", "箱", "30.00", "39.90", "56.00")
Kind = SupplyReturn.Kind


def stories(stage: Stage) -> list[Story]:
    return [sale_closed_early(stage)]


def sale_closed_early(stage: Stage) -> Story:
    yield stage.day(-10)
    by, offers = stage.by, Offers(stage)
    batch = offers.sale(stage.merchant, POMELO, 120, stage.day(-5))
    refunds(stage, offers, batch)
    offers.order(stage.buyers[-1], batch, 3)
    close_early(by(stage.operator), batch.activity, reason="产地连续降雨，提前收场")

    yield stage.day(-6)
    supply = Supply.objects.get(pk=batch.supply_id)
    finished_returns(stage, supply)
    stock = ResaleStock.objects.get(resale_sku_value=batch.resale_sku_id)
    upkeep.pause_resale(by(stage.operator), stock, reason="冷库盘点，暂停发货")

    yield stage.day(-2)
    upkeep.reconcile_stock(by(stage.operator), stock)
    upkeep.resume_resale(by(stage.operator), stock, remark="盘点无差异")
    waiting_work(stage, supply)
    application_with_papers(stage, offers, supply)


def ask(stage: Stage, purchase: Purchase, quantity: int, reason: str) -> AfterSale:
    lines = [{"line_id": purchase.order_product_id, "quantity": quantity}]
    return orders.request_after_sale(
        stage.by(purchase.user), purchase.order, kind=AfterSale.Kind.MONEY_ONLY, reason=reason, lines=lines
    )


def refunds(stage: Stage, offers: Offers, batch: Batch) -> None:
    def refund(purchase: Purchase, quantity: int, reason: str) -> None:
        request = ask(stage, purchase, quantity, reason)
        orders.approve_refund(stage.by(stage.reviewer), request)

    first, second, third, fourth, fifth, *_others = stage.buyers
    refund(offers.paid(second, batch, 4), 4, "拍错了规格")
    refund(offers.awaiting_pickup(third, batch, 2).cloud_order_item, 2, "出差，来不及自提")
    unsent = offers.paid(fifth, batch, 3)
    region: dict[str, Any] = {"province_code": "330000", "city_code": "330100", "district_code": "330106"}
    address = orders.add_address(stage.by(fifth), name=fifth.name, phone="13800138000", detail="示例路 5 号", **region)
    freight = ship_home(stage.by(fifth), unsent, address_id=address.pk)
    pay_freight(stage.by(fifth), freight)
    refund(unsent, 3, "还没发货，不需要了")
    shrunk, too_late = (offers.paid(buyer, batch, 10) for buyer in (first, fourth))
    for purchase in (shrunk, too_late):
        choose_disposition(stage.by(purchase.user), purchase, disposition=Purchase.Disposition.CONSIGN)
    refund(shrunk, 3, "想少代销一些")
    ask(stage, too_late, 10, "不想代销了")  # Nobody reviews it, so the batch's start rejects it.


def _sent(stage: Stage, supply: Supply, quantity: int, kind: str = Kind.ACCEPTED) -> SupplyReturn:
    reason = "活动未售完" if kind == Kind.ACCEPTED else "验收拒收"
    row = supplies.request_return(stage.by(stage.merchant), supply, kind=kind, quantity=quantity, reason=reason)
    supplies.dispatch_return(
        stage.by(stage.operator),
        row,
        handover_method=SupplyReturn.Handover.CARRIER,
        carrier="示例物流",
        tracking_no=f"DEMO-RT{row.pk:06}",
    )
    return row


def _disputed(stage: Stage, supply: Supply, quantity: int, reason: str, kind: str = Kind.ACCEPTED) -> SupplyReturn:
    row = _sent(stage, supply, quantity, kind)
    supplies.dispute_return(stage.by(stage.merchant), row, received_qty=quantity - 1, reason=reason)
    return row


def _prepared(stage: Stage, supply: Supply, quantity: int, price: str) -> Acquisition:
    return supplies.prepare_acquisition(
        stage.by(stage.operator), supply, quantity=quantity, unit_price=Decimal(price), reason="商户同意由平台承接尾货"
    )


def _approve(stage: Stage, acquisition: Acquisition) -> None:
    supplies.approve_acquisition(stage.by(stage.reviewer), acquisition, remark="数量与单价无误")


def finished_returns(stage: Stage, supply: Supply) -> None:
    by, merchant, operator = stage.by, stage.merchant, stage.operator
    row = _sent(stage, supply, 20)
    supplies.sign_return(by(merchant), row, file=paper("退货签收单"))
    row = supplies.request_return(by(merchant), supply, kind=Kind.ACCEPTED, quantity=50, reason="活动未售完")
    supplies.cancel_return(by(merchant), row, reason="数量填错")
    row = _disputed(stage, supply, 10, "少一箱")
    supplies.keep_difference(by(operator), row, reason="装车时漏下，仍在库位")
    row = _disputed(stage, supply, 2, "一箱已霉烂", Kind.REFUSED)
    stage.agreed(supplies.write_off_difference, operator, row, reason="拒收品，双方同意就地销毁")
    row = _disputed(stage, supply, 8, "一箱在途中压坏")
    loss = supplies.compensate_loss(by(operator), row, unit_price=supply.supply_price, reason="运输破损，平台赔付")
    for acquisition in (loss, _prepared(stage, supply, 20, "20.00")):
        _approve(stage, acquisition)
        supplies.execute_acquisition(by(stage.finance), acquisition)
    too_dear, unwanted = _prepared(stage, supply, 10, "24.00"), _prepared(stage, supply, 5, "20.00")
    supplies.reject_acquisition(by(stage.reviewer), too_dear, reason="尾货不按原价承接")
    supplies.cancel_acquisition(by(operator), unwanted, reason="商户改为退回")


def waiting_work(stage: Stage, supply: Supply) -> None:
    supplies.request_return(stage.by(stage.merchant), supply, kind=Kind.ACCEPTED, quantity=6, reason="活动未售完")
    _sent(stage, supply, 6)
    _disputed(stage, supply, 6, "签收时少一箱")
    _prepared(stage, supply, 5, "18.00")
    _approve(stage, _prepared(stage, supply, 5, "20.00"))


def application_with_papers(stage: Stage, offers: Offers, earlier: Supply) -> None:
    by, merchant = stage.by, stage.merchant
    juice = offers.accepted(merchant, JUICE, 30)
    supplies.discard_refused(by(merchant), juice, quantity=1, reason="已漏液，无需退回")
    wanted = [
        {"sku": supply.source_sku_value, "supply_price": supply.supply_price, "proposed_qty": 40}
        for supply in (earlier, juice)
    ]
    draft = supplies.apply_for_skus(by(merchant), offers=wanted)
    wrong, _right = (
        supplies.add_material(
            by(merchant),
            draft,
            material_type="agreement",
            material_no=number,
            issuer=str(merchant.merchant),
            file=paper("供货责任协议", "PDF"),
            effective_at=stage.day(-2, 0),
        )
        for number in ("DEMO-XY-01", "DEMO-XY-02")
    )
    supplies.void_material(by(merchant), wrong, reason="传错了版本")
    supplies.submit_supply(by(merchant), draft)
