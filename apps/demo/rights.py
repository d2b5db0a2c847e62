"""Renting land and adopting animals, from the order to a refund."""

from decimal import Decimal

from apps.demo.rights_farm import DemoFarm, farm_of
from apps.demo.stage import Stage, Story
from apps.farm.adoption import commands as adoption
from apps.farm.land import commands as land
from apps.orders import commands as orders


def stories(stage: Stage) -> list[Story]:
    farm = farm_of(stage)
    return [story(stage, farm) for story in (first_tenants, changes_of_mind, waiting_today)]


def first_tenants(stage: Stage, farm: DemoFarm) -> Story:
    """Other stories grow and harvest for these."""
    yield stage.day(-110)
    first, second, third, *_others = stage.buyers
    for buyer in (first, second, third):
        farm.allocated(buyer, farm.garden_plan, farm.plots["A-01"], farm.tomato)
        farm.allocated(buyer, farm.egg_plan, farm.flock)
    farm.allocated(first, farm.sheep_plan, farm.sheep[0])
    farm.allocated(second, farm.paddy_plan, farm.plots["B-01"])


def changes_of_mind(stage: Stage, farm: DemoFarm) -> Story:
    by, operator = stage.by, farm.operator
    fourth, fifth, sixth, seventh = stage.buyers[3:7]
    yield stage.day(-60)
    land.cancel(by(fourth), farm.paid(fourth, farm.paddy_plan), reason="选错了套餐")
    farm.order(fourth, farm.sheep_plan)  # Left to lapse.
    garden = farm.paid(fourth, farm.garden_plan, farm.greens)
    land.release_reservation(operator(), land.reserve_asset(operator(), garden, asset=farm.plots["A-05"]))
    land.reserve_asset(operator(), garden, asset=farm.plots["A-06"])  # Left to expire.
    moving = farm.allocated(fifth, farm.garden_plan, farm.plots["A-02"], farm.greens)
    sheep = farm.allocated(sixth, farm.sheep_plan, farm.sheep[1])
    eggs = farm.allocated(seventh, farm.egg_plan, farm.flock)

    yield stage.day(-45)
    garden = farm.confirm(land.reserve_asset(operator(), garden, asset=farm.plots["A-02"]))
    land.delay_output(operator(), garden, days=40, extend_term=True, reason="连续降雨，推迟播种")
    adoption.record_death(operator(), farm.sheep[1], reason="急性肺炎")
    adoption.record_health(operator(), farm.sheep[9], health_status="watched", remark="同栏观察")
    reason = "原来的羊因病死亡，已换为同龄健康羊"
    farm.confirm(adoption.reserve_replacement(operator(), sheep, asset=farm.sheep[2], reason=reason))
    adoption.give_up(by(seventh), eggs, quantity=Decimal(30), reason="要出差一个月")
    land.end_early(by(fifth), moving, reason="搬到外地了")
    for right in (eggs, moving):
        orders.approve_refund(by(stage.reviewer), right.refunds.get().after_sale, remark="按套餐规则退款")


def waiting_today(stage: Stage, farm: DemoFarm) -> Story:
    eighth, ninth, tenth = stage.buyers[7:10]
    yield stage.day(-2)
    farm.allocated(eighth, farm.garden_plan, farm.plots["A-02"], start_at=stage.day(45, 0))
    paddy = farm.allocated(ninth, farm.paddy_plan, farm.plots["B-02"])
    land.give_up_for_buyer(farm.operator(), paddy, quantity=Decimal(100), reason="买家来电：吃不了这么多")
    for plan in (farm.garden_plan, farm.paddy_plan, farm.sheep_plan, farm.egg_plan):
        farm.paid(tenth, plan)
