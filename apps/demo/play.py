"""Plays months of business through the real commands and jobs."""

from django.utils import timezone, translation

from apps.core.demo_clock import DemoClock
from apps.demo import (
    back_office,
    catalogue,
    cloud,
    dispatch,
    earnings,
    harvest,
    incidents,
    merchants,
    money,
    overseas,
    payables,
    perishables,
    pickups,
    production,
    recalls,
    remedies,
    returns,
    rights,
    second_person,
    service_staff,
    shelf_lives,
    shop,
    shop_front,
    signing_in,
    support,
    trace,
)
from apps.demo.catching_up import renew_reports
from apps.demo.stage import Stage

ACCOUNTS = (
    "admin",
    "operator",
    "finance",
    "reviewer",
    "merchant",
    "merchant2",
    "field",
    "pda",
    "buyer",
    "support",
    "farm",
    "desk",
    "desk2",
)
AREAS = (
    catalogue,
    cloud,
    shop,
    money,
    overseas,
    dispatch,
    pickups,
    returns,
    payables,
    rights,
    production,
    harvest,
    merchants,
    perishables,
    trace,
    recalls,
    incidents,
    remedies,
    support,
    service_staff,
    second_person,
    back_office,
    shelf_lives,
    signing_in,
    shop_front,
    earnings,
)


def play(password: str) -> None:
    marker = DemoClock.objects.create(has_play_services=True)
    with translation.override("zh-hans"):
        stage = Stage(timezone.now(), password)
        stage.play([story for area in AREAS for story in area.stories(stage)])
        renew_reports(stage.now)
    marker.complete = True
    marker.save()
