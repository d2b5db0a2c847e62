"""Three adopted sheep in trouble: one is replaced, one offer awaits its buyer, and one plan awaits review."""

from decimal import Decimal
from typing import Any

from apps.demo.rights_farm import RULES, DemoFarm, farm_of
from apps.demo.stage import Stage, Story
from apps.farm.adoption.commands import publish_plan, withdraw_plan
from apps.farm.adoption.models import AdoptionPlan, Animal, Enclosure
from apps.incidents import commands as incidents
from apps.incidents.models import INCIDENT_TYPES, Incident
from apps.incidents.models.plans import PlanVersion, Remedy
from apps.incidents.plans import commands


def stories(stage: Stage) -> list[Story]:
    return [lambs(stage, farm_of(stage))]


def _stock(stage: Stage, farm: DemoFarm) -> tuple[list[Animal], AdoptionPlan]:
    here: dict[str, Any] = {"farm": farm.farm, "zone": farm.pasture}
    pen = Enclosure.objects.create(enclosure_no="C-09", name="羔羊舍", capacity=10, **here)
    alike: dict[str, Any] = {"breed": farm.sheep_breed, "enclosure": pen, "arrived_on": stage.now.date()}
    flock = [Animal.objects.create(ear_tag=f"HY-{number}", **alike) for number in range(901, 906)]
    promise: dict[str, Any] = {"promised_qty": 20, "minimum_qty": 16, "price": Decimal(2400), "service_rate": 4000}
    single: dict[str, Any] = {"breed": farm.sheep_breed, "allocation_mode": "single", "sale_capacity": 3}
    plan = AdoptionPlan.objects.create(name="认养一只湖羊羔", term_days=180, **here, **single, **promise, **RULES)
    publish_plan(farm.operator(), plan)
    return flock, plan


def _confirmed(stage: Stage, lamb: Animal, kind: str, reason: str) -> Incident:
    incident = incidents.REPORT_ON["animal"](
        stage.by(stage.operator), lamb, event_type=INCIDENT_TYPES[kind], reason=reason
    )
    incidents.confirm_incident(stage.by(stage.operator), incident, reason=f"{reason}，兽医已确认")
    return incident


def _submitted(stage: Stage, incident: Incident, explanation: str, kind: str, **terms: Any) -> PlanVersion:
    plan = commands.draft_plan(stage.by(stage.operator), incident, explanation=explanation)
    commands.ADD[kind](stage.by(stage.operator), plan, **terms)
    commands.submit_plan(stage.by(stage.operator), plan)
    return plan


def _offered(stage: Stage, incident: Incident, explanation: str, kind: str, **terms: Any) -> Remedy:
    plan = _submitted(stage, incident, explanation, kind, **terms)
    commands.approve_plan(stage.by(stage.reviewer), plan, remark="符合套餐的异常处理规则")
    return plan.remedies.get()


def lambs(stage: Stage, farm: DemoFarm) -> Story:
    by, adopters = stage.by, (stage.buyers[10], stage.buyers[11], stage.buyers[0])
    yield stage.day(-25)
    flock, offer = _stock(stage, farm)
    for buyer, lamb in zip(adopters, flock, strict=False):
        farm.allocated(buyer, offer, lamb)
    withdraw_plan(farm.operator(), offer)

    yield stage.day(-10)
    sorry = "很抱歉，您认养的羊因病死亡，我们为您另选了一只同批的健康羊。"
    first = _confirmed(stage, flock[0], "death", "清晨发现死亡，疑为肠毒血症")
    remedy = _offered(stage, first, sorry, "replace", asset=flock[3])
    commands.accept_remedy(by(remedy.user), remedy)

    yield stage.day(-2)
    incidents.close_incident(farm.operator(), first, remark="已替换，买家已收到通知")
    sick = _confirmed(stage, flock[1], "disease", "腹泻，增重缓慢")
    remedy = _offered(stage, sick, "您认养的羊正在治疗，出栏会晚一些。", "delay", days=30, extends_term=True)
    commands.decline_remedy(by(remedy.user), remedy, remark="等不了这么久，请退款")
    _submitted(stage, sick, "按您的要求终止认养并退款。", "refund", ends_service=True)
    _offered(
        stage,
        _confirmed(stage, flock[2], "death", "夜间被围栏卡住，窒息死亡"),
        sorry.replace("因病", "意外"),
        "replace",
        asset=flock[4],
    )
