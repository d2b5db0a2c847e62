from decimal import Decimal

import pytest

from apps.farm.adoption.models import AdoptionAllocation, AdoptionOrder, BreedingBatch
from apps.farm.land.models import LandOrder, LandPlan, LandRefund, PlotOccupancy
from apps.orders.commands import approve_refund
from tests.factories import superuser
from tests.farm import either_kind, rights
from tests.helpers import Corruption, assert_named, by
from tests.worlds import built_once

CORRUPTIONS = [
    Corruption("entitlements_add_up", AdoptionOrder, {"delivered_qty": 1}),
    Corruption("rights_follow_their_orders", LandOrder, {"service_refund_base_amount": 1}),
    Corruption("rights_follow_their_orders", AdoptionOrder, {"status": "unpaid"}),
    Corruption("rights_are_refunded_by_the_formula", LandOrder, {"delivery_refund_base_amount": 1}),
    Corruption("rights_are_refunded_by_the_formula", LandRefund, {"quantity": 1}, "right"),
    Corruption("plans_are_not_oversold", LandPlan, {"sale_capacity": 1}),
    Corruption("assets_are_not_given_twice", PlotOccupancy, {"occupied_area": 91}, "plot"),
    Corruption("assets_are_not_given_twice", PlotOccupancy, {"allocation_type": "whole"}, "plot"),
    Corruption("assets_are_not_given_twice", BreedingBatch, {"allocatable_shares": 0}),
    Corruption("rights_in_their_term_hold_one_asset", AdoptionAllocation, {"status": "released"}, "right"),
]


@pytest.fixture
@built_once
def rights_in_use(db):
    plot, batch = rights.plot(), rights.breeding_batch()
    plan = rights.land_plan(plot, sale_capacity=2)
    right, _neighbour = rights.allocated_right(plan, plot), rights.allocated_right(plan, plot)
    rights.allocated_right(rights.adoption_plan(batch), batch)
    either_kind.give_up(by(right.user), right, quantity=Decimal(30), reason="Too much")
    approve_refund(by(superuser()), right.refunds.get().after_sale)


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(rights_in_use, corruption):
    assert_named(corruption)
