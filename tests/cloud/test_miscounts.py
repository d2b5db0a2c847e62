"""A shortfall is confirmed before it is booked, and a wrong count can be corrected."""

import pytest

from apps.catalog.commands import adjust_stock
from apps.cloud.supply import commands
from apps.cloud.supply.models import Inspection
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.factories import staff
from tests.helpers import agreed, assert_consistent, by, fresh, refused, signed_in, submit

pytestmark = pytest.mark.django_db


@pytest.fixture
def delivery():
    return commands.dispatch_supply(root(), cycle.reserved_supply(150), quantity=150)


def count(accepted, rejected, short):
    return {"accepted_qty": accepted, "rejected_qty": rejected, "shortage_qty": short, "reason": "Counted again"}


def books(delivery):
    supply = fresh(delivery.supply)
    return supply.accepted_qty, supply.rejected_qty, supply.shortage_qty, supply.source_sku_value.stock


def test_the_dialog_asks_about_a_shortfall_and_an_opposite_entry_takes_it_back(delivery):
    keeper, typed = signed_in(staff("warehouse")), {"accepted_qty": 1, "rejected_qty": 0, "pending_qty": 0}
    for earlier_tick in ({}, {"short_by_2": "on"}):
        page = submit(keeper, commands.inspect_delivery, delivery, **typed, **earlier_tick).text
        assert "you counted 1. The other 149 would be booked as short" in page
        assert 'name="short_by_149"' in page
    assert books(delivery) == (0, 0, 0, 0)
    submit(keeper, commands.inspect_delivery, delivery, short_by_149="on", **typed)
    assert books(delivery) == (1, 0, 149, 149)

    wrong, flows = Inspection.objects.get(), list(delivery.supply.flows.values())
    submit(keeper, commands.correct_inspection, wrong, **count(147, 3, 0))
    assert books(delivery) == (147, 3, 0, 0)
    assert (fresh(wrong).status, fresh(wrong).accepted_qty, fresh(delivery).arrived_qty) == ("reversed", 1, 150)
    assert list(delivery.supply.flows.exclude(business_type="supply_correct").values()) == flows
    assert (fresh(delivery.supply).status, fresh(delivery.supply).leftover_since) == ("accepted", None)
    with refused("ILLEGAL_STATE"):
        commands.correct_inspection(root(), wrong, **count(150, 0, 0))
    assert_consistent()


def test_only_unused_units_can_be_corrected(delivery):
    inspection = commands.inspect_delivery(root(), delivery, accepted_qty=100, rejected_qty=10, pending_qty=20)
    supply = fresh(delivery.supply)
    cycle.batch_on_sale(95, supply=supply)
    commands.request_return(root(), supply, kind="refused", quantity=8, reason="Bruised")
    adjust_stock(root(), supply.source_sku_value, change=-19, reason="Sold")
    for figures, left in ((count(94, 16, 20), 5), (count(103, 7, 20), 2), (count(102, 10, 18), 1)):
        with refused("UNITS_IN_USE") as refusal:
            commands.correct_inspection(root(), inspection, **figures)
        assert f"only {left} are" in refusal.value.message
    for figures in (count(100, 10, 20), count(101, 10, 20), count(131, -1, 0)):
        with refused("INVALID_INPUT"):
            commands.correct_inspection(root(), inspection, **figures)

    agreed(commands.correct_inspection, by(staff("warehouse")), inspection, **count(95, 8, 27))
    assert books(delivery) == (95, 8, 27, 8)
    commands.reinspect(root(), Inspection.objects.get(corrects=inspection), accepted_qty=20)
    assert_consistent()


def test_a_supply_that_closed_with_nothing_counted_opens_again(delivery):
    inspection = commands.inspect_delivery(root(), delivery, accepted_qty=0)
    assert fresh(delivery.supply).status == "closed"
    commands.correct_inspection(root(), inspection, **count(150, 0, 0))
    assert (fresh(delivery.supply).status, bool(fresh(delivery.supply).accepted_at)) == ("accepted", True)
