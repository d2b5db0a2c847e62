"""Service staff at the desk, a warehouse's operators, and the keys of its scripts."""

from apps.accounts.models import User
from apps.accounts.service.commands import grant_duty
from apps.core.commands import Context
from apps.demo.stage import Stage, Story
from apps.overseas.resources.keys.commands import create_key, revoke_key
from apps.overseas.resources.models import ApiKey, OverseasWarehouse
from apps.overseas.resources.operators import commands as operators
from apps.support.commands import add_note


def desks(stage: Stage) -> Story:
    """`desk` also inspects a delivery, in the cloud warehouse's story."""
    setting_up = Context(stage.admin, now=stage.now, source="demo")
    desk = stage.staff("desk", "服务台", kind=User.Kind.SERVICE, duty_code="platform_support")
    grant_duty(setting_up, desk, duty_code="inspection")
    stage.staff(
        "desk2", "果园客服", kind=User.Kind.SERVICE, merchant=stage.merchant.merchant, duty_code="merchant_support"
    )
    yield stage.day(-1, 15)
    add_note(stage.by(desk), stage.buyers[2], text="来电询问发货时间，已告知。")


def staffing(stage: Stage) -> Story:
    yield stage.day(-5, 1)
    by, supervisor, warehouse = stage.by, stage.operator, OverseasWarehouse.objects.get(code="LAX1")
    lead = operators.create_operator(by(supervisor), warehouse, username="pda2", name="夜班组长", duty_code="warehouse")
    helper = operators.create_operator(by(supervisor), warehouse, username="pda3", name="临时工", duty_code="warehouse")
    trial = create_key(by(supervisor), warehouse, name="库存看板（试用）", days=30)
    yield stage.day(-2, 1)
    operators.assign_operator(by(supervisor), warehouse, username="pda2", duty_code="warehouse_lead")
    operators.issue_operator_link(by(supervisor), warehouse, operator_id=lead.pk, reason="第一个链接已过期")
    operators.remove_operator(by(supervisor), warehouse, operator_id=helper.pk, reason="临时用工结束")
    revoke_key(by(supervisor), trial, reason="试用结束")
    create_key(by(supervisor), warehouse, name="订单同步", access=ApiKey.Access.WRITE, days=365)


def stories(stage: Stage) -> list[Story]:
    return [desks(stage), staffing(stage)]
