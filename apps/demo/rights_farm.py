"""The farm's assets and plans, and the steps that its stories are made of."""

from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from apps.accounts.models import Merchant, User
from apps.catalog.models import FreightTemplate
from apps.core import clock
from apps.demo import rights_pictures as pictures
from apps.demo.stage import FIRST_DAY, Stage
from apps.farm.adoption import commands as adoption
from apps.farm.adoption.models import AdoptionCategory, AdoptionPlan, Animal, Breed, BreedingBatch, Enclosure
from apps.farm.land import commands as land
from apps.farm.land.models import Crop, LandPlan, PlotOccupancy
from apps.farm.rights import allocating
from apps.orders.commands import pay_order
from apps.places import commands as places
from apps.places.models import Farm, Plot, Zone

RULES = {
    "delivery_rules": "采收后 48 小时内快递寄出，可分批寄送。",
    "exception_rules": "减产或延期时，平台提出补足、替换、延期或退款方案；低于保底数量可要求退款。",
}


@cache
def farm_of(stage: Stage) -> "DemoFarm":
    """One farm for all the stories of a stage."""
    with clock.at(stage.now):
        return DemoFarm(stage)


class DemoFarm:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.farm = Farm.objects.create(
            name="径山溪谷农场",
            province_code="330000",
            city_code="330100",
            district_code="330110",
            public_address="浙江省杭州市余杭区径山镇",
            detail_address="示例村 8 号场部二楼",
            introduction="山泉灌溉的蔬菜地、稻田和林下牧场。租一块地或认养一只羊，收成寄到家。",
            longitude=Decimal("119.8412000"),
            latitude=Decimal("30.3946000"),
        )
        places.enable_farm(self.operator(), self.farm)
        places.set_farm_cover(self.operator(), self.farm, picture=pictures.beds("农场"))
        self.freight = FreightTemplate.objects.create(
            merchant=Merchant.platform(),
            name="农场直发",
            charge_by=FreightTemplate.ChargeBy.WEIGHT,
            first_price=Decimal("10.00"),
            step_price=Decimal("2.00"),
        )
        self._lay_out_land()
        self._stock_pens()

    def operator(self) -> Any:
        return self.stage.by(self.stage.operator)

    def _lay_out_land(self) -> None:
        self.gardens = self._zone("A", "溪边菜园", Zone.Purpose.PLANTING)
        self.paddies = self._zone("B", "山脚稻田", Zone.Purpose.PLANTING)
        self.plots = {
            **self._plots(self.gardens, [120, 100, 100, 80, 60, 60], "m2", "沙壤土"),
            **self._plots(self.paddies, [1, 1, 1, 1], "mu", "水稻土"),
        }
        self.tomato = Crop.objects.create(name="番茄", variety="普罗旺斯", cycle_days=60)
        self.greens = Crop.objects.create(name="小青菜", cycle_days=35)
        self.rice = Crop.objects.create(name="晚稻", variety="南粳 46", cycle_days=120)
        land.set_crop_picture(self.operator(), self.tomato, picture=pictures.beds("番茄", "#d2402f"))
        share = {"zone": self.gardens, "allocation_type": "share", "area": 20, "sale_capacity": 20}
        self.garden_plan = self._land_plan(
            "溪边小菜园 20 m²", [self.tomato, self.greens], "#d2402f", term_days=150, **share, **_sells(600, 60, "jin")
        )
        whole = {"zone": self.paddies, "allocation_type": "whole", "area": 1, "area_unit": "mu", "sale_capacity": 4}
        self.paddy_plan = self._land_plan(
            "一亩稻田整块认种", [self.rice], "#e3c565", term_days=180, **whole, **_sells(3600, 300, "kg")
        )

    def _zone(self, number: str, name: str, purpose: str) -> Zone:
        return Zone.objects.create(farm=self.farm, zone_no=number, name=name, purpose=purpose)

    def _plots(self, zone: Zone, areas: list[int], unit: str, soil: str) -> dict[str, Plot]:
        plots = {}
        for place, area in enumerate(areas, 1):
            number, note = (
                f"{zone.zone_no}-{place:02}",
                f"沿田间路{'北' if place % 2 else '南'}侧第 {(place + 1) // 2} 块",
            )
            sizes = {"area": area, "rentable_area": area, "area_unit": unit}
            plots[number] = Plot.objects.create(
                farm=self.farm, zone=zone, plot_no=number, soil=soil, location_note=note, **sizes
            )
        places.set_zone_sketch(self.operator(), zone, picture=pictures.sketch(list(plots)))
        return plots

    def _land_plan(self, name: str, crops: list[Crop], colour: str, **terms: Any) -> LandPlan:
        plan = LandPlan.objects.create(
            name=name, farm=self.farm, introduction="农场代种代管，农事记录随时可看。", **RULES, **terms
        )
        land.offer_crops(self.operator(), plan, crop_ids=[crop.pk for crop in crops])
        land.set_plan_cover(self.operator(), plan, picture=pictures.beds(name, colour))
        land.publish_plan(self.operator(), plan)
        plan.refresh_from_db()
        return plan

    def _stock_pens(self) -> None:
        self.pasture = self._zone("C", "林下牧场", Zone.Purpose.LIVESTOCK)
        here = {"farm": self.farm, "zone": self.pasture}
        self.fold = Enclosure.objects.create(enclosure_no="C-01", name="羊舍", capacity=30, **here)
        self.coop = Enclosure.objects.create(enclosure_no="C-02", name="鸡舍", capacity=300, **here)
        livestock = AdoptionCategory.objects.create(name="家畜", suggested_mode="single")
        poultry = AdoptionCategory.objects.create(name="家禽", suggested_mode="share")
        self.sheep_breed = Breed.objects.create(
            category=livestock, name="湖羊", cycle_days=120, output_name="湖羊肉", expected_output_qty=22
        )
        self.hen_breed = Breed.objects.create(
            category=poultry,
            name="仙居鸡",
            cycle_days=30,
            output_name="土鸡蛋",
            expected_output_qty=90,
            unit_code="piece",
        )
        first_day = self.stage.day(FIRST_DAY)
        self.sheep = [
            Animal.objects.create(
                breed=self.sheep_breed, enclosure=self.fold, ear_tag=f"HY-{number:03}", arrived_on=first_day.date()
            )
            for number in range(1, 11)
        ]
        self.flock = BreedingBatch.objects.create(
            name="林下蛋鸡一群",
            breed=self.hen_breed,
            enclosure=self.coop,
            total_qty=120,
            allocatable_shares=60,
            start_at=first_day,
            end_at=self.stage.day(500),
        )
        single = {"breed": self.sheep_breed, "allocation_mode": "single", "sale_capacity": 8}
        self.sheep_plan = self._adoption_plan(
            "认养一只湖羊", pictures.pasture("湖羊"), term_days=180, **single, **_sells(2400, 20, "kg")
        )
        shares = {"breed": self.hen_breed, "allocation_mode": "share", "share_qty": 2, "sale_capacity": 30}
        paid_freight = {"freight_template": self.freight, "unit_weight": Decimal("0.06")}
        hens = pictures.pasture("仙居鸡", "#c98a3c", "#b8322a", 24)
        self.egg_plan = self._adoption_plan(
            "林下土鸡蛋 120 枚", hens, term_days=90, **shares, **paid_freight, **_sells(360, 120, "piece")
        )

    def _adoption_plan(self, name: str, cover: Any, **terms: Any) -> AdoptionPlan:
        plan = AdoptionPlan.objects.create(
            name=name, farm=self.farm, introduction="农场代养，饲喂和防疫记录随时可看。", **RULES, **terms
        )
        adoption.set_plan_cover(self.operator(), plan, picture=cover)
        adoption.publish_plan(self.operator(), plan)
        plan.refresh_from_db()
        return plan

    def order(self, buyer: User, plan: LandPlan | AdoptionPlan, crop: Crop | None = None) -> Any:
        if isinstance(plan, AdoptionPlan):
            return adoption.adopt(self.stage.by(buyer), plan_id=plan.pk)
        return land.rent_land(self.stage.by(buyer), plan_id=plan.pk, crop_id=(crop or plan.crops.earliest("pk")).pk)

    def paid(self, buyer: User, plan: LandPlan | AdoptionPlan, crop: Crop | None = None) -> Any:
        right = self.order(buyer, plan, crop)
        pay_order(self.stage.by(buyer), right.order.group_order)
        return right

    def confirm(self, reservation: Any) -> Any:
        """Gives the right as it then is."""
        token = allocating.reservation_token(reservation)
        confirm = land.confirm_allocation if isinstance(reservation, PlotOccupancy) else adoption.confirm_allocation
        confirm(self.operator(), reservation, token=token)
        reservation.right.refresh_from_db()
        return reservation.right

    def allocated(
        self, buyer: User, plan: Any, asset: Any, crop: Crop | None = None, start_at: datetime | None = None
    ) -> Any:
        right = self.paid(buyer, plan, crop)
        reserve = land.reserve_asset if isinstance(plan, LandPlan) else adoption.reserve_asset
        return self.confirm(reserve(self.operator(), right, asset=asset, start_at=start_at))


def _sells(price: int, quantity: int, unit: str) -> dict[str, Any]:
    promise = {"promised_qty": quantity, "minimum_qty": quantity * 4 // 5, "promised_unit": unit}
    return {"price": Decimal(price), "service_rate": 4000, **promise}
