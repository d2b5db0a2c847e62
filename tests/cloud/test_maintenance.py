"""Time in maintenance does not count against a buyer."""

from datetime import timedelta

import pytest

from apps.cloud.purchases.commands import choose_disposition
from apps.core import clock
from apps.core.models import Switch
from apps.core.switches.commands import switch_off, switch_on
from apps.orders.commands import pay_order
from tests.cloud import cycle
from tests.helpers import assert_consistent, by, fresh, run_jobs
from tests.orders import shop

pytestmark = pytest.mark.django_db


def maintain(time, start, length):
    switch = Switch.objects.get(code="writing")
    time.skip(seconds=(start - clock.now()).total_seconds())
    switch_off(by(None, now=start), switch, reason="Upgrade")
    time.skip(seconds=length.total_seconds())
    switch_on(by(None, now=start + length), switch)
    run_jobs()


@pytest.mark.parametrize(("starts_before", "moves"), [(10, True), (179, True), (180, False)])
def test_a_choice_deadline_in_maintenance_or_the_hour_after_moves_by_its_length(time, starts_before, moves):
    purchase, length = cycle.paid(cycle.batch_on_sale()), timedelta(hours=2)
    deadline = purchase.choice_deadline_at
    maintain(time, deadline - timedelta(minutes=starts_before), length)
    assert {fresh(row).choice_deadline_at for row in (purchase, purchase.batch)} == {deadline + length * moves}
    assert fresh(purchase).status == "awaiting_choice"
    choose_disposition(by(purchase.user), purchase, disposition="consign")
    assert_consistent()


def test_so_do_the_times_to_pay_and_to_ask_for_a_refund(time):
    order = shop.received({shop.goods(): 1})
    time.skip(days=6, hours=23, minutes=50)
    unpaid = shop.placed({shop.goods(): 1})
    maintain(time, clock.now(), timedelta(days=1))
    assert (pay_order(by(unpaid.user), unpaid).status, shop.ask(order).status) == ("paid", "pending_review")


def test_a_resale_counts_as_sold_only_when_its_moved_period_has_ended(time):
    batch = cycle.consigning_batch(time)
    cycle.received(batch, 2)
    maintain(time, clock.now() + timedelta(hours=23), timedelta(days=10))
    assert fresh(batch).net_effective_sold_qty == 0
    assert_consistent()
    time.advance(hours=1)
    assert fresh(batch).net_effective_sold_qty == 2
    assert_consistent()
