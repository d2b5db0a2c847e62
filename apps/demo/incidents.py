"""Incidents that end without a plan, and some that wait today. Shortfalls, deaths and overdue pickups open more."""

from apps.core.freezes import Freeze
from apps.demo.production_pictures import field
from apps.demo.production_steps import Season, season_of
from apps.demo.stage import Stage, Story
from apps.incidents import commands
from apps.incidents.models import INCIDENT_TYPES, Incident

Severity = Incident.Severity


def stories(stage: Stage) -> list[Story]:
    season = season_of(stage)
    return [story(stage, season) for story in (false_alarm, waiting_today)]


def false_alarm(stage: Stage, season: Season) -> Story:
    operator = season.operator
    yield stage.day(-10)
    death = Incident.objects.get(source_key=f"animal:{season.farm.sheep[1].pk}")
    commands.dismiss_incident(operator(), death, outcome="no_remedy", reason="已直接为认养人更换同龄健康羊")
    incident = commands.REPORT_ON["plot"](
        stage.by(stage.field),
        season.farm.plots["B-01"],
        event_type=INCIDENT_TYPES["disease"],
        reason="田边几丛稻叶有褐色斑点，怀疑是稻瘟病",
        freeze_flags=[Freeze.Flag.ALLOCATION.value],
    )
    commands.assign_incident(operator(), incident, owner_type="farm", owner_id=stage.operator.pk)
    commands.grade_incident(operator(), incident, severity=Severity.HIGH.value, reason="临近收割")
    commands.dismiss_incident(operator(), incident, outcome="false_alarm", reason="复查为日灼斑，不是病害")


def waiting_today(stage: Stage, season: Season) -> Story:
    operator = season.operator
    yield stage.day(-2)
    pests = commands.REPORT_ON["production_batch"](
        stage.by(stage.field),
        season.greens,
        event_type=INCIDENT_TYPES["disease"],
        reason="东侧两垄发现菜青虫",
        evidence=[season.upload(season.greens, field("虫害", 2, "#7a9a3a"))],
    )
    commands.confirm_incident(operator(), pests, reason="约三成叶片被菜青虫啃食，已安排人工捉虫，预计减产两成")
    commands.change_freezes(operator(), pests, freeze_flags=[Freeze.Flag.SHIPPING.value], reason="复检前暂停发货")
    commands.refresh_impacts(operator(), pests)
    commands.report_incident(
        operator(),
        subject=season.farm.sheep[9],
        event_type=INCIDENT_TYPES["disease"],
        severity=Severity.LOW.value,
        reason="咳嗽两天，采食正常，待兽医确认",
    )
