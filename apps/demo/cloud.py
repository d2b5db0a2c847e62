"""One story for each stage at which a lot of goods can stand today."""

from collections.abc import Generator
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from apps.accounts.models import Merchant, User
from apps.catalog.commands import add_image, adjust_stock
from apps.catalog.models import FreightTemplate, Product, Sku
from apps.cloud.activities.commands import compose_sale, copy_activity
from apps.cloud.activities.models import Batch
from apps.cloud.activities.models import SettlementMode as Mode
from apps.cloud.settlement import commands as settlement
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.supply import commands as supplies
from apps.demo.catalogue_pictures import produce
from apps.demo.cloud_steps import Cloud, Goods
from apps.demo.stage import Stage, Story
from apps.incidents.recall.commands import recall_supply
from apps.wallets.commands import reject_top_up, request_top_up

ORANGES = Goods("赣南脐橙", "5 kg 礼盒", "箱", "38.00", "49.90", "69.90")
RICE = Goods("五常大米", "10 kg", "袋", "68.00", "89.00", "118.00")
TEA = Goods("安吉白茶", "250 g 罐装", "罐", "120.00", "158.00", "228.00")
HONEY = Goods("椴树蜂蜜", "500 g", "瓶", "32.00", "45.00", "66.00")
OIL = Goods("冷榨山茶油", "2 L", "桶", "135.00", "168.00", "219.00")
APPLES = Goods("洛川苹果", "12 枚装", "箱", "29.00", "39.90", "56.00")
WALNUTS = Goods("纸皮核桃", "1 kg", "袋", "24.00", "33.30", "48.00")
MILLET = Goods("沁州黄小米", "2.5 kg", "袋", "22.00", "29.90", "42.00")


def stories(stage: Stage) -> list[Story]:
    cloud = Cloud(stage)
    plots = (
        sold_out,
        bought_back,
        recalculated,
        under_review,
        in_grace,
        just_recalled,
        two_batches_one_shelf,
        choosing,
        on_sale,
        own_goods,
        miscounted,
        paperwork,
    )
    return [plot(stage, cloud) for plot in plots]


def consigned(
    stage: Stage, cloud: Cloud, day: int, merchant: User, goods: Goods, mode: str, quantities: list[int], days: int = 30
) -> Generator[datetime, None, Batch]:
    """A flash sale on `day`. Goes on five days later, once its batch has started."""
    yield stage.day(day - 2)
    supply = cloud.accepted(merchant, goods, sum(quantities) + 10)
    name = f"{goods.name} {stage.day(day):%m.%d} 专场"
    batch = cloud.publish(cloud.draft(name, supply, goods, mode, stage.day(day), stage.day(day, 22), days))
    yield stage.day(day)
    cloud.rush(batch, quantities)
    yield stage.day(day + 5)
    return batch


def approve_large_rows(stage: Stage, batch: Batch) -> None:
    for row in batch.ledger_rows.filter(ledger_status=LedgerRow.Status.PENDING_REVIEW):
        settlement.approve_ledger_row(stage.by(stage.reviewer), row, remark="与批次进度核对一致")


def sold_out(stage: Stage, cloud: Cloud) -> Story:
    batch = yield from consigned(stage, cloud, -125, stage.merchant, ORANGES, Mode.BOTH_PERIODIC, [10, 5, 8, 3, 6, 8])
    yield from cloud.resell(batch, [6, 5, 12, 8, 9])


def bought_back(stage: Stage, cloud: Cloud) -> Story:
    """One order is still on its way at the grace deadline, and becomes the platform's."""
    batch = yield from consigned(stage, cloud, -110, stage.merchant2, RICE, Mode.FINAL_ALL, [20, 4, 7, 9, 5])
    yield from cloud.resell(batch, [10, 8, 9])
    yield stage.day(-78)
    late = cloud.buy(batch, 2)
    yield stage.day(-66)
    cloud.ship(late)
    yield stage.day(-60)
    settlement.approve_buybacks(stage.by(stage.reviewer), batch, remark="数量与金额核对一致")
    approve_large_rows(stage, batch)


def recalculated(stage: Stage, cloud: Cloud) -> Story:
    batch = yield from consigned(stage, cloud, -95, stage.merchant, HONEY, Mode.PROFIT_PERIODIC, [6, 7, 3, 11])
    yield from cloud.resell(batch, [7, 8])
    yield stage.day(-45)
    doubted = batch.buybacks.earliest("pk")
    settlement.reject_buyback(stage.by(stage.reviewer), doubted, reason="请核对在途订单数量")
    settlement.recalculate_buyback(stage.by(stage.finance), doubted, reason="已核对，没有在途订单")
    settlement.approve_buybacks(stage.by(stage.reviewer), batch)


def under_review(stage: Stage, cloud: Cloud) -> Story:
    batch = yield from consigned(stage, cloud, -52, stage.merchant, TEA, Mode.BOTH_PERIODIC, [12, 3, 5, 4, 6, 2, 8])
    yield from cloud.resell(batch, [10, 7, 6])
    yield stage.day(-30)
    approve_large_rows(stage, batch)
    yield stage.day(-1)
    settlement.reject_buyback(stage.by(stage.reviewer), batch.buybacks.latest("pk"), reason="买家对数量有疑问，请复核")


def in_grace(stage: Stage, cloud: Cloud) -> Story:
    batch = yield from consigned(stage, cloud, -39, stage.merchant2, WALNUTS, Mode.FINAL_ALL, [8, 8, 5, 9])
    yield from cloud.resell(batch, [6, 7])


def just_recalled(stage: Stage, cloud: Cloud) -> Story:
    """Its credits await review, and its unsold units a write-off."""
    goods = Goods("宁夏枸杞", "250 g", "袋", "18.00", "25.90", "35.00")
    batch = yield from consigned(stage, cloud, -6, stage.merchant, goods, Mode.FINAL_ALL, [2, 1])
    recall_supply(stage.by(stage.operator), batch.supply, reason="抽检二氧化硫超标", message="请不要食用。")


def two_batches_one_shelf(stage: Stage, cloud: Cloud) -> Story:
    """The same goods twice: resale empties the batch that matures first."""
    first = yield from consigned(stage, cloud, -34, stage.merchant2, OIL, Mode.BOTH_PERIODIC, [4, 3, 3], days=60)
    yield from consigned(stage, cloud, -25, stage.merchant2, OIL, Mode.BOTH_PERIODIC, [30, 6, 10, 4], days=60)
    yield from cloud.resell(first, [6, 9, 11, 10])
    yield stage.day(-2)
    cloud.ship(cloud.buy(first, 2))
    cloud.buy(first, 1)


def choosing(stage: Stage, cloud: Cloud) -> Story:
    yield stage.day(-4)
    supply = cloud.accepted(stage.merchant, APPLES, 60)
    batch = cloud.publish(
        cloud.draft("洛川苹果尝鲜专场", supply, APPLES, Mode.PROFIT_PERIODIC, stage.day(-2), stage.day(-1, 20))
    )
    yield stage.day(-2)
    cloud.rush(batch, [5, 8, 4, 10, 6])
    cloud.order(stage.buyers[-2], batch, 2)  # Never paid, so it lapses.


def on_sale(stage: Stage, cloud: Cloud) -> Story:
    """One sale is open, one has just ended with an order unpaid, one is announced and one is a draft."""
    yield stage.day(-2, 15)
    supply = cloud.accepted(stage.merchant, replace(ORANGES, shelf_life_days=75), 200)
    activity = cloud.draft("赣南脐橙本周秒杀", supply, ORANGES, Mode.BOTH_PERIODIC, stage.day(-1), stage.day(5, 22))
    batch = cloud.publish(activity)
    supply = cloud.accepted(stage.merchant2, MILLET, 80)
    ending = cloud.publish(
        cloud.draft(
            "沁州黄小米限时购", supply, MILLET, Mode.FINAL_ALL, stage.day(-1), stage.today - timedelta(minutes=5)
        )
    )
    supply = cloud.accepted(stage.merchant, HONEY, 100)
    cloud.publish(cloud.draft("椴树蜂蜜下周专场", supply, HONEY, Mode.PROFIT_PERIODIC, stage.day(7), stage.day(9, 22)))
    supply = cloud.accepted(stage.merchant2, RICE, 120)
    cloud.draft("五常新米预售", supply, RICE, Mode.BOTH_PERIODIC, stage.day(10), stage.day(12, 22))
    yield stage.day(-1)
    cloud.rush(batch, [3, 10, 6, 12, 5, 8])
    cloud.rush(ending, [4, 6, 2])
    copy_activity(
        stage.by(stage.operator), activity, name="赣南脐橙返场", start_at=stage.day(14), end_at=stage.day(16, 22)
    )
    yield stage.today - timedelta(minutes=10)
    cloud.order(stage.buyers[0], ending, 2)


def own_goods(stage: Stage, cloud: Cloud) -> Story:
    """The short way: one step receives four variants, and one more publishes their sale."""
    yield stage.day(-1, 9)
    by, operator = stage.by, stage.operator
    freight = FreightTemplate.objects.create(
        merchant=Merchant.platform(), name="自营按件", first_price=Decimal("6.00"), step_price=Decimal("2.00")
    )
    product = Product.objects.create(
        merchant=freight.merchant, name="丰仓自营红薯", unit_code="箱", freight_template=freight
    )
    add_image(by(operator), product, picture=produce(product.name))
    lines = []
    for kilograms in (2, 3, 5, 10):
        sku = Sku.objects.create(
            product=product, name=f"{kilograms} kg", price=Decimal(12 * kilograms), cost_price=Decimal(5 * kilograms)
        )
        adjust_stock(by(operator), sku, change=80, reason="自有基地采收")
        lines.append({"sku": sku, "quantity": 60, "supply_price": Decimal(5 * kilograms)})
    supplies.receive_own_goods(by(operator), lines=lines, warehouse=cloud.warehouse, location=cloud.location)
    offers = [
        {"supply": supply, "activity_unit_price": supply.supply_price * 2, "activity_qty": 40, "per_user_limit": 5}
        for supply in product.supplies.order_by("pk")
    ]
    compose_sale(
        by(operator),
        name="自营红薯尝鲜",
        start_at=stage.day(-1),
        end_at=stage.day(6, 22),
        offers=offers,
        terms={"settlement_mode": Mode.FINAL_ALL, "user_profit_rate": 6000, "buyback_rate": 8000},
        cover=produce("自营红薯尝鲜"),
        publish=True,
    )


def miscounted(stage: Stage, cloud: Cloud) -> Story:
    """Approved from the list. The keeper types 15 for 150, and puts it right."""
    yield stage.day(-3, 14)
    by, keeper = stage.by, stage.operator
    supply = cloud.apply(stage.merchant2, WALNUTS, 150)
    supplies.approve_as_proposed(by(stage.reviewer), supply, remark="沿用上次的条款")
    supplies.reserve_supply(by(keeper), supply)
    wrong = supplies.inspect_delivery(by(keeper), cloud.send(supply, 150), accepted_qty=15, shortage_qty=135)
    supplies.correct_inspection(
        by(keeper), wrong, accepted_qty=150, rejected_qty=0, shortage_qty=0, reason="少输了一个 0，已重新清点"
    )


def paperwork(stage: Stage, cloud: Cloud) -> Story:
    yield stage.day(-1, 15)
    by = stage.by
    cloud.apply(stage.merchant, TEA, 80)
    supplies.reject_supply(
        by(stage.reviewer), cloud.apply(stage.merchant2, WALNUTS, 500), reason="数量超出仓容，请分批申请"
    )
    cloud.approve(cloud.apply(stage.merchant2, OIL, 40))
    cloud.dispatched(stage.merchant, APPLES, 150)
    delivery = cloud.dispatched(stage.merchant2, MILLET, 90)
    inspector = User.objects.get(username="desk")
    supplies.inspect_delivery(by(inspector), delivery, accepted_qty=70, pending_qty=20, remark="二十袋待水分检测")
    request_top_up(by(stage.finance), user=stage.buyers[0], amount=Decimal("500.00"), reference="DEMO-0101")
    mistaken = request_top_up(by(stage.finance), user=stage.buyers[1], amount=Decimal("8000.00"), reference="DEMO-0102")
    reject_top_up(by(stage.reviewer), mistaken, reason="银行流水中没有这笔款项")
