"""A holding is deleted when its purchase is refunded in full. An incident about it must still come to an end."""

import pytest

from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models import Holding
from apps.incidents import commands
from tests.cloud import cycle
from tests.helpers import assert_consistent, by, fresh, record_url, signed_in
from tests.incidents.reports import dismissed, reported
from tests.orders import shop

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("about", ["holding", "batch"])
def test_an_incident_outlives_a_holding(about):
    purchase = cycle.paid(cycle.batch_on_sale(), 2)
    choose_disposition(by(purchase.user), purchase, disposition="consign")
    incident = reported(getattr(fresh(purchase), about))
    shop.refund(purchase.order)
    assert not Holding.objects.exists()

    commands.change_freezes(cycle.root(), incident, freeze_flags=["posting"], reason="Until it is clear")
    commands.confirm_incident(cycle.root(), incident, reason="Confirmed")
    commands.refresh_impacts(cycle.root(), incident)
    assert_consistent()
    assert signed_in(cycle.superuser()).get(record_url(incident)).status_code == 200
    assert dismissed(incident).status == "closed"
    assert_consistent()
