"""Harvests, from the field to the buyer's door."""

from decimal import Decimal
from itertools import count
from typing import Any

from apps.accounts.models import Merchant
from apps.catalog.models import Product, Sku
from apps.demo.production_pictures import field
from apps.demo.production_steps import season_of
from apps.demo.stage import Stage, Story
from apps.farm.harvest import commands
from apps.farm.harvest.models import OutputAllocation, OutputBatch
from apps.farm.land.commands import give_up
from apps.farm.production.commands import complete_batch
from apps.farm.production.models import ProductionBatch
from apps.fulfillment import commands as dispatch
from apps.fulfillment.models import Fulfillment, Package
from apps.orders.commands import add_address, approve_refund
from apps.orders.models import Address
from apps.places.models import Warehouse, WarehouseLocation

HOME: dict[str, Any] = {
    "province_code": "310000",
    "city_code": "310100",
    "district_code": "310104",
    "detail": "示例路 6 号",
}


def stories(stage: Stage) -> list[Story]:
    shed = Shed(stage)
    return [story(stage, shed) for story in (eggs, tomatoes, waiting_today)]


class Shed:
    """The steps that these stories are made of."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.season = stage, season_of(stage)
        self.operator, self.labels = self.season.operator, count(3100000001)
        self.warehouse = Warehouse.objects.create(farm=self.season.farm.farm, name="农场冷库", warehouse_type="chilled")
        self.shelf = WarehouseLocation.objects.create(warehouse=self.warehouse, location_no="L-01", name="待发区")

    def report(self, source: ProductionBatch, quantity: int, shelf_days: int, **more: Any) -> OutputBatch:
        amounts: dict[str, Any] = {"quantity": Decimal(quantity), "shelf_days": shelf_days, **more}
        return commands.report_harvest(self.stage.by(self.stage.field), source, warehouse=self.warehouse, **amounts)

    def inspect(self, batch: OutputBatch, rejected: int = 0, remark: str = "") -> OutputBatch:
        verdict = {"qualified_qty": batch.total_qty - rejected, "rejected_qty": Decimal(rejected)}
        commands.inspect_output(self.operator(), batch, location=self.shelf, remark=remark, **verdict)
        return batch

    def allocate(self, batch: OutputBatch, cap: Decimal | None = None) -> list[OutputAllocation]:
        commands.allocate_output(self.operator(), batch, cap=cap)
        return list(batch.allocations.filter(status=OutputAllocation.Status.ALLOCATED).order_by("business_id"))

    def address(self, allocation: OutputAllocation) -> Fulfillment:
        """The buyer confirms it, and pays any freight."""
        delivery, by = Fulfillment.objects.get(output_allocations=allocation), self.stage.by
        buyer = delivery.user
        home = Address.objects.filter(user=buyer).first() or add_address(
            by(buyer), name=buyer.name, phone="13800138000", **HOME
        )
        dispatch.confirm_address(by(buyer), delivery, address_id=home.pk)
        delivery.refresh_from_db()
        if freight := delivery.current_freight_order:
            dispatch.pay_output_freight(by(buyer), freight)
        return delivery

    def send(self, delivery: Fulfillment, quantity: Decimal | None = None) -> Package:
        label = f"SF{next(self.labels)}"
        return dispatch.pack_parcel(self.operator(), delivery, quantity=quantity, carrier_code="SF", tracking_no=label)

    def deliver(self, allocation: OutputAllocation) -> None:
        parcel = self.send(self.address(allocation))
        dispatch.receive_package(self.stage.by(parcel.fulfillment.user), parcel)


def eggs(stage: Stage, shed: Shed) -> Story:
    """Two rounds: buyers pay the first one's freight, and the platform the second's."""
    yield stage.day(-60)
    batch = shed.inspect(shed.report(shed.season.hens, 260, 30, output_type="eggs"), 8, "破壳")
    for allocation in shed.allocate(batch, Decimal(60)):
        shed.deliver(allocation)
    commands.close_output(shed.operator(), batch, reason="剩余 12 枚留样送检")

    yield stage.day(-10)
    first, second, third, _unanswered = shed.allocate(shed.inspect(shed.report(shed.season.hens, 210, 30)))
    shed.deliver(first)
    shed.deliver(second)
    shed.address(third)


def tomatoes(stage: Stage, shed: Shed) -> Story:
    """A short harvest: one tenant is made up, one refunded, and one still waits."""
    season, operator = shed.season, shed.operator
    yield stage.day(-110)
    spare = season.start("A-04 番茄（自营）", (-110, 30), 120, plot=season.farm.plots["A-04"], crop=season.farm.tomato)

    yield stage.day(-45)
    task = season.task(season.tomatoes, "harvest", "采收 A-01 番茄", -45, photo_required=True)
    photo = season.upload(task, field("采收", 1, "#d2402f"))
    batch = shed.inspect(shed.report(season.tomatoes, 80, 10, spec="中果", task=task, evidence=[photo]), 6, "雨后裂果")
    commands.record_loss(operator(), batch, quantity=Decimal(4), reason="搬运压伤")
    complete_batch(operator(), season.tomatoes, remark="连续降雨，提前拉秧")
    first, second, third = shed.allocate(batch)
    shed.deliver(second)
    shed.deliver(third)
    delivery = shed.address(first)
    shed.send(delivery, Decimal(15))
    lost = shed.send(delivery)
    own = shed.inspect(shed.report(spare, 60, 10))

    yield stage.day(-45)
    stage.agreed(commands.reship_parcel, stage.operator, lost, batch=own, reason="快递确认丢件")
    shed.deliver(own.allocations.latest("pk"))
    shortfall = season.tomatoes.shortfalls.earliest("pk")
    mistaken = commands.make_up_shortfall(operator(), shortfall, batch=own, quantity=Decimal(3), reason="先补 3 斤")
    commands.cancel_allocation(operator(), mistaken, reason="买家希望一次补齐")
    shed.deliver(commands.make_up_shortfall(operator(), shortfall, batch=own, reason="买家同意用 A-04 的番茄补足"))
    tenant: Any = second.right
    tenant.refresh_from_db()
    give_up(stage.by(tenant.user), tenant, quantity=tenant.remaining_qty, reason="减产，剩下的退款吧")
    approve_refund(stage.by(stage.reviewer), tenant.refunds.get().after_sale, remark="按套餐规则退款")
    product = Product.objects.create(merchant=Merchant.platform(), name="溪谷农场番茄", unit_code="盒")
    sku = Sku.objects.create(
        product=product, name="2.5 kg", price=Decimal("39.00"), cost_price=Decimal("21.00"), weight=Decimal("2.7")
    )
    boxes = commands.sell_surplus(operator(), own, sku=sku, units=16, unit_qty=Decimal("2.5"))
    commands.withdraw_surplus(operator(), boxes, units=1, intact=False, reason="包装破损")

    yield stage.day(-2)
    late = shed.inspect(shed.report(spare, 45, 14, spec="晚茬"))
    commands.sell_surplus(operator(), late, sku=sku, units=12, unit_qty=Decimal("2.5"))


def waiting_today(stage: Stage, shed: Shed) -> Story:
    yield stage.day(-2)
    rice = shed.inspect(shed.report(shed.season.rice, 260, 365, spec="精米"), 5, "碎米")
    commands.freeze_output(shed.operator(), rice, reason="等待农残检测报告")
    commands.unfreeze_output(shed.operator(), rice, reason="检测合格")
    mistyped = shed.report(shed.season.hens, 900, 30)
    commands.correct_harvest(shed.operator(), mistyped, quantity=Decimal(90), reason="多输了一个 0")
