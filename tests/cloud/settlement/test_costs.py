from decimal import Decimal

import pytest

from apps.cloud.settlement.commands import record_cost, reverse_cost
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.helpers import assert_consistent, fresh, refused

pytestmark = pytest.mark.django_db


def cost(batch, kind, amount):
    return record_cost(root(), batch, cost_type=kind, amount=Decimal(amount), remark="Invoice 7")


def test_costs_add_up_on_the_batch_and_lower_no_payout(time):
    batch = cycle.consigning_batch(time, [2])
    cost(batch, "warehousing", "500.10")
    cost(batch, "logistics", "0.20")
    mistake = cost(batch, "logistics", "70.00")
    reverse_cost(root(), mistake, reason="Another batch's")
    with refused("ILLEGAL_STATE"):
        reverse_cost(root(), mistake, reason="Again")
    batch = cycle.resell(time, batch, 2, 15)
    assert (batch.platform_operating_cost_amount, batch.platform_cost_snapshot["logistics"]) == (
        Decimal("500.30"),
        "0.20",
    )
    assert dict(batch.ledger_rows.values_list("ledger_type", "amount")) == {"principal": 20, "profit": 6}
    assert_consistent()


@pytest.mark.parametrize("amount", ["0", "0.001", "-1", "NaN", "1e30"])
def test_a_bad_amount_is_refused(amount):
    batch = cycle.batch_on_sale()
    with refused("INVALID_AMOUNT"):
        cost(batch, "other", amount)
    assert fresh(batch).platform_operating_cost_amount == 0
