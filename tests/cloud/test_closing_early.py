from datetime import timedelta

from apps.cloud.activities.commands import close_early
from apps.orders.commands import pay_order
from tests.cloud import cycle
from tests.helpers import assert_consistent, by, fresh, refused, run_jobs


def test_unpaid_orders_lapse_and_paid_ones_stand(db):
    batch = cycle.batch_on_sale(10)
    paid, unpaid = cycle.paid(batch, 2), cycle.ordered(batch, 3)
    close_early(cycle.root(), batch.activity, reason="Hail")
    with refused("ORDER_EXPIRED"):
        pay_order(by(unpaid.user), unpaid.group_order)
    run_jobs()
    assert (fresh(batch.activity).status, fresh(unpaid).status) == ("closed", "cancelled")
    assert (fresh(paid).status, fresh(paid).choice_deadline_at) == ("awaiting_choice", batch.choice_deadline_at)
    assert cycle.pools(batch) == {"paid_waiting_choice": 2, "released_to_source": 8}
    assert fresh(batch.supply).leftover_since is not None
    assert_consistent()


def test_a_sale_that_never_opened_gives_everything_back_for_another(db):
    batch = cycle.batch_on_sale(10, starts_in=timedelta(days=1))
    close_early(cycle.root(), batch.activity, reason="Wrong price")
    run_jobs()
    assert (fresh(batch).status, fresh(batch.supply).cloud_available_qty) == ("closed", 10)
    cycle.batch_on_sale(10, supply=fresh(batch.supply))
    assert (fresh(batch.supply).status, fresh(batch.supply).leftover_since) == ("accepted", None)
    assert_consistent()
