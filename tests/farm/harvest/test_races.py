"""Real connections, all released at the same instant."""

from collections import Counter
from decimal import Decimal
from functools import partial

import pytest

from apps.core.commands import transact
from apps.farm.harvest import commands
from apps.farm.harvest.allocating import make_up
from apps.farm.harvest.models import OutputAllocation
from tests.factories import AdminFactory
from tests.farm.either_kind import give_up
from tests.farm.harvest import season
from tests.farm.harvest.season import entitlement, garden, passed, quantities, root
from tests.fulfillment.deliveries import addressed, send
from tests.helpers import assert_consistent, by, race

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]


def refusals(results):
    return Counter(result for result in results if isinstance(result, str))


def test_twenty_operators_allocate_the_last_kilogram():
    batch = passed(garden("5", "5", "5").source, "1")
    results = race([partial(commands.allocate_output, by(user), batch) for user in AdminFactory.create_batch(20)])
    assert refusals(results) == {"ILLEGAL_STATE": 19}
    assert season.shares(batch.allocations.order_by("pk")) == ["0.334", "0.333", "0.333"]
    assert_consistent()


def test_twenty_operators_want_the_last_kilogram_for_different_things():
    tenants, batch = garden(*["1"] * 10).rights, passed(garden().source, "1")
    sku = season.shop_sku(price=Decimal("9999.00"))  # Too dear to need a second person, so a seller can win.
    operators = [by(user) for user in AdminFactory.create_batch(20)]
    calls = [
        *(
            partial(transact, ctx, partial(make_up, right=right, batch=batch))
            for ctx, right in zip(operators, tenants, strict=False)
        ),
        *(partial(commands.sell_surplus, ctx, batch, sku=sku, units=1, unit_qty=Decimal(1)) for ctx in operators[10:]),
    ]
    refused = refusals(race(calls))
    assert (refused.total(), set(refused) <= {"ILLEGAL_STATE", "INSUFFICIENT_OUTPUT"}) == (19, True)
    assert (OutputAllocation.objects.count(), quantities(batch, "available")) == (1, ("0",))
    assert_consistent()


def test_several_harvests_and_a_refund_request_do_not_serve_one_entitlement_twice():
    source, (tenant,) = garden("10")
    calls = [partial(commands.allocate_output, root(), passed(source, "10")) for _harvest in range(5)]
    refused = refusals(race([*calls, partial(give_up, by(tenant.user), tenant, quantity=Decimal(10), reason="Away")]))
    assert (refused.total(), set(refused) <= {"NOBODY_OWED", "ENTITLEMENT_EXCEEDED", "ILLEGAL_STATE"}) == (5, True)
    assert entitlement(tenant) in (("0", "10", "0", "0"), ("10", "0", "0", "0"))
    assert_consistent()


def test_shipping_cancelling_and_a_further_round_at_once():
    batch = passed(garden(*["4"] * 4).source, "16")
    allocations = season.allocate(batch, cap="2")
    calls = [partial(commands.allocate_output, root(), batch, cap=Decimal(1))]
    for allocation in allocations:
        calls.append(partial(send, addressed(allocation.fulfillment)))
        calls.append(partial(commands.cancel_allocation, root(), allocation, reason="Stop"))
    assert refusals(race(calls)) == {"ILLEGAL_STATE": 4}
    assert_consistent()
