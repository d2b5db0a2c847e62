"""Sales whose goods can also be shipped home or picked up."""

from datetime import datetime
from decimal import Decimal

from apps.accounts.models import User
from apps.catalog.models import FreightTemplate
from apps.cloud.activities.commands import offer_dispositions
from apps.cloud.activities.models import Batch, SettlementMode
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.demo.cloud_steps import Cloud, Goods
from apps.demo.stage import Stage
from apps.orders.commands import pay_order
from apps.places.models import Warehouse, WarehouseLocation
from apps.places.models.pickup_points import PickupPoint
from apps.places.pickup_points import hours
from apps.places.pickup_points.commands import enable_pickup_point

PICKUP_DAYS = 7


class Offers(Cloud):
    """Make one inside a story. It works in the warehouse of the cloud stories, if they are played."""

    def __init__(self, stage: Stage) -> None:
        if location := WarehouseLocation.objects.filter(
            warehouse__in=Warehouse.objects.filter(name="杭州云仓")
        ).first():
            self.stage, self.warehouse, self.location = stage, location.warehouse, location
        else:
            super().__init__(stage)
        self.point = PickupPoint.objects.order_by("pk").first() or self._open_point()

    def sale(self, merchant: User, goods: Goods, quantity: int, end: datetime) -> Batch:
        """Open from now until `end`. Freight is 8.00 for the first unit and 2.00 for each further one."""
        supply = self.accepted(merchant, goods, quantity)
        product = supply.source_sku_value.product
        product.freight_template = FreightTemplate.objects.get_or_create(
            merchant=product.merchant, name="云仓按件", first_price=Decimal("8.00"), step_price=Decimal("2.00")
        )[0]
        product.save(update_fields=["freight_template"])
        activity = self.draft(f"{goods.name}专场", supply, goods, SettlementMode.FINAL_ALL, self.stage.now, end)
        offer_dispositions(
            self.stage.by(self.stage.operator),
            activity.products.get(),
            supports_shipping=True,
            supports_pickup=True,
            pickup_days=PICKUP_DAYS,
            pickup_points=[self.point],
        )
        return self.publish(activity)

    def paid(self, buyer: User, batch: Batch, quantity: int) -> Purchase:
        purchase = self.order(buyer, batch, quantity)
        pay_order(self.stage.by(buyer), purchase.group_order)
        return Purchase.objects.get(pk=purchase.pk)

    def awaiting_pickup(self, buyer: User, batch: Batch, quantity: int) -> Pickup:
        purchase = self.paid(buyer, batch, quantity)
        choose_disposition(self.stage.by(buyer), purchase, disposition="pickup", pickup_point_id=self.point.pk)
        return Pickup.objects.get(cloud_order_item=purchase)

    def _open_point(self) -> PickupPoint:
        days = {weekday: "9:00-19:00" if weekday < 6 else "9:00-12:00, 14:00-17:00" for weekday in hours.WEEK}
        point = PickupPoint.objects.create(
            name="余杭云仓自提点",
            province_code="330000",
            city_code="330100",
            district_code="330110",
            public_address="示例路 8 号一层",
            detail_address="东侧卸货口",
            business_hours=[period for weekday, text in days.items() for period in hours.read_day(weekday, text)],
            contact_name="服务台",
            contact_phone="13800138000",
            longitude=Decimal("119.9800000"),
            latitude=Decimal("30.2700000"),
        )
        enable_pickup_point(self.stage.by(self.stage.operator), point)
        return point
