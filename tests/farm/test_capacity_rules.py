"""The capacity arithmetic, against a model that walks every day."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from apps.core import clock
from apps.farm.rights import rules
from tests.factories import funded_buyer, superuser
from tests.farm import either_kind, rights
from tests.helpers import by, refused

DAY, NEW_YEAR = timedelta(days=1), datetime(2030, 1, 1, tzinfo=UTC)
# First day, days, area, whole plot.
leases = st.tuples(st.integers(0, 12), st.integers(1, 8), st.integers(1, 10), st.sampled_from([False] * 4 + [True]))


def use(first, days, size, whole):
    return rules.Use(NEW_YEAR + first * DAY, NEW_YEAR + (first + days) * DAY, Fraction(size), whole)


def fits_day_by_day(capacity, granted, lease):
    for day in range(lease[0], lease[0] + lease[1]):
        running = [lease, *(other for other in granted if other[0] <= day < other[0] + other[1])]
        if sum(other[2] for other in running) > capacity or (len(running) > 1 and any(other[3] for other in running)):
            return False
    return True


@given(st.integers(1, 20), st.lists(leases, max_size=25))
def test_a_lease_fits_exactly_when_it_does_on_every_day(capacity, asked):
    granted = []
    for lease in asked:
        times = rules.times_it_fits(capacity, [use(*other) for other in granted], use(*lease))
        assert fits_day_by_day(capacity, granted + [lease] * (times - 1), lease) == (times > 0)
        assert not fits_day_by_day(capacity, granted + [lease] * times, lease)
        if times:
            granted.append(lease)


class TestAPlot(TestCase):
    @settings(max_examples=8, deadline=None)
    @given(st.lists(st.tuples(leases, st.sampled_from(["confirm", "hold", "release"])), min_size=4, max_size=7))
    def test_the_commands_grant_what_the_model_grants(self, asked):
        plot, buyer, granted = rights.plot(10), funded_buyer(), []
        rights.plot(1000, plot.zone)
        spare = [rights.plot(10, plot.zone) for _lease in asked]
        tomorrow = clock.now() + DAY
        for lease, then in asked:
            first, days, size, whole = lease
            terms = {"term_days": days, "area": Decimal(size), "allocation_type": "whole" if whole else "share"}
            right = rights.paid_right(rights.land_plan(spare[0], **terms), buyer)
            if not fits_day_by_day(10, granted, lease):
                with refused("NO_CAPACITY"):
                    rights.reserve(right, plot, start_at=tomorrow + first * DAY)
                continue
            reservation = rights.reserve(right, plot, start_at=tomorrow + first * DAY)
            if then == "release":
                either_kind.release_reservation(by(superuser()), reservation)
                continue
            if then == "confirm":
                rights.confirm(reservation)
            granted.append(lease)


@pytest.mark.parametrize(("elapsed", "unserved"), [(-5, 10), (0, 10), (0.01, 9), (1, 9), (9.5, 0), (12, 0)])
def test_a_day_that_has_begun_is_served(elapsed, unserved):
    assert rules.unserved_days(NEW_YEAR, NEW_YEAR + 10 * DAY, NEW_YEAR + elapsed * DAY) == unserved


@given(st.integers(1, 10**7), st.integers(0, 10_000))
def test_giving_up_everything_refunds_exactly_what_was_paid(fen, rate):
    paid = Decimal(fen).scaleb(-2)
    service, delivery = rules.refund_bases(paid, rate)
    everything = {"given_up": Decimal(7), "promised": Decimal(7), "unserved": 3, "term": 3}
    assert rules.refund_due(delivery_base=delivery, service_base=service, **everything) == paid
