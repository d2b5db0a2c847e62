from datetime import timedelta

import pytest

from apps.accounts.models import User
from apps.core import clock
from apps.demo.probes import Probes
from tests.factories import BuyerFactory

pytestmark = pytest.mark.django_db


def daily_answers(due, change):
    """Ten days of probing, with a change on the ninth."""
    probes, start, answers = Probes(), clock.now(), []
    for day in range(10):
        if day == 8:
            change()
        answers.append(probes.has_work(due, start + timedelta(days=day)))
    return answers


def test_a_query_that_ignores_the_time_stops_being_built_and_still_sees_new_rows():
    BuyerFactory()
    builds = []

    def disabled(now):
        builds.append(now)
        return User.objects.filter(is_active=False)

    assert daily_answers(disabled, lambda: BuyerFactory(is_active=False)) == [False] * 8 + [True] * 2
    assert len(builds) == 5


def test_a_query_that_uses_the_time_follows_it():
    BuyerFactory(date_joined=clock.now() + timedelta(days=6, hours=12))
    answers = daily_answers(lambda now: User.objects.filter(date_joined__lte=now), change=BuyerFactory)
    assert answers == [False] * 7 + [True] * 3
