"""A batch that sells too slowly, and is marked down."""

from decimal import Decimal

from apps.cloud.activities.models import SettlementMode
from apps.cloud.resale.commands import mark_down
from apps.demo.cloud import consigned
from apps.demo.cloud_steps import Goods
from apps.demo.offers import Offers
from apps.demo.stage import Stage, Story

PERSIMMONS = Goods("阳丰甜柿", "4 kg", "箱", "42.00", "55.00", "79.00")


def stories(stage: Stage) -> list[Story]:
    return [slow_seller(stage)]


def slow_seller(stage: Stage) -> Story:
    yield stage.day(-20)
    cloud = Offers(stage)
    batch = yield from consigned(
        stage, cloud, -17, stage.merchant, PERSIMMONS, SettlementMode.FINAL_ALL, [12, 10, 8], 25
    )
    for day, quantity in ((-10, 2), (-6, 1), (-4, 2)):
        yield stage.day(day)
        cloud.ship(cloud.buy(batch, quantity))
    yield stage.day(-1)
    mark_down(stage.by(stage.operator), batch, price=Decimal("72.00"), reason="按现在的速度，到期会剩下大半")
