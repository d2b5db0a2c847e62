"""One buyer arrives by SMS and through WeChat, and ends with one account. Urgent messages go out by play SMS."""

from dataclasses import replace
from datetime import timedelta
from unittest.mock import patch

from apps.accounts.commands import sms, wechat
from apps.accounts.models import SmsCode, WeChatIdentity
from apps.accounts.sms import codes, senders
from apps.accounts.wechat.client import App, Visitor
from apps.core.commands import Context
from apps.core.demo_clock import is_playground
from apps.demo.stage import FIRST_DAY, Stage, Story
from apps.notifications.models import Template
from apps.notifications.registry import urgent_codes


def _typed_code(stage: Stage, phone: str) -> SmsCode:
    stage.now += timedelta(minutes=2)
    ctx = Context(now=stage.now, source="demo")
    with patch.object(senders, "sender", senders.Play):  # Also where a real provider is set up.
        return codes.check(ctx, phone, codes.send(ctx, phone, "127.0.0.1") or "")


def both_ways(stage: Stage) -> Story:
    yield stage.day(FIRST_DAY + 1)
    if is_playground():
        Template.objects.filter(code__in=urgent_codes()).update(sms_template_id="DEMO")
    regular = stage.buyers[1]
    code = _typed_code(stage, "13800138001")
    sms.verify_phone_by_sms(stage.by(regular), code=code)

    yield stage.day(-2)
    system = Context(now=stage.now, source="demo")
    code = _typed_code(stage, "13800138002")
    sms.sign_in_by_sms(replace(system, now=stage.now), code=code)
    visitor = Visitor(App(WeChatIdentity.Kind.SERVICE_ACCOUNT, "demo", ""), "demo-openid")
    newcomer = wechat.register_wechat_buyer(replace(system, now=stage.now), visitor=visitor)
    code = _typed_code(stage, "13800138002")
    sms.verify_phone_by_sms(stage.by(newcomer), code=code)


def stories(stage: Stage) -> list[Story]:
    return [both_ways(stage)]
