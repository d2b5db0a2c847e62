"""Plays months of business through the real commands and jobs."""

from django.utils import timezone, translation

from apps.console.demo import catalogue, cloud, money, overseas, shop
from apps.console.demo.stage import Stage
from apps.core.platform import DemoClock

ACCOUNTS = ("admin", "operator", "finance", "reviewer", "merchant", "merchant2", "field", "pda", "buyer", "support")


def play(password: str) -> None:
    marker = DemoClock.objects.create()
    with translation.override("zh-hans"):
        stage = Stage(timezone.now(), password)
        stage.play([story for area in (catalogue, cloud, shop, money, overseas) for story in area.stories(stage)])
    marker.complete = True
    marker.save()
