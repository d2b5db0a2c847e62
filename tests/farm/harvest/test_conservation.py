"""Whatever people do, in whatever order, output and entitlement are neither made nor lost."""

from contextlib import suppress
from decimal import Decimal

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.catalog.models import StockFlow
from apps.core.errors import BusinessError
from apps.core.invariants import INVARIANTS
from apps.farm.harvest import commands
from apps.farm.harvest.models import OutputAllocation, OutputBatch, OutputFlow
from apps.farm.land.models import LandOrder
from apps.fulfillment import commands as dispatch
from apps.fulfillment.models import Package
from tests.farm.harvest import season
from tests.farm.harvest.season import root
from tests.helpers import Corruption, assert_named, fresh
from tests.worlds import built_once

pytestmark = pytest.mark.django_db
OWN_CHECKS = [check for check in INVARIANTS.values() if ".harvest." in check.__module__]


class Shed:
    """Does each step for real, and keeps its own count of what came in and of what left for good."""

    def __init__(self, batch, sku):
        self.batch, self.sku, self.spoiled = batch, sku, Decimal(0)

    def pick(self, rows, index):
        rows = list(rows.order_by("pk"))
        return rows[index % len(rows)] if rows else None

    def inspect(self, amount, index):
        commands.inspect_output(root(), self.batch, qualified_qty=amount, rejected_qty=Decimal(index % 2))
        self.spoiled += index % 2

    def lose(self, amount, index):
        commands.record_loss(root(), self.batch, quantity=amount, inspected=bool(index % 2), reason="Rot")
        self.spoiled += amount

    def allocate(self, amount, index):
        season.allocate(self.batch, **{"cap" if index % 2 else "quantity": amount})

    def sell(self, amount, index):
        season.on_sale(self.batch, 1, self.sku)

    def cancel(self, amount, index):
        if allocation := self.pick(self.batch.allocations.filter(status="allocated"), index):
            commands.cancel_allocation(root(), allocation, reason="No", intact=bool(index % 2))
            self.spoiled += 0 if index % 2 else allocation.waiting_qty

    def ship(self, amount, index):
        if allocation := self.pick(self.batch.allocations.filter(status="allocated"), index):
            season.sent(allocation, min(amount, allocation.waiting_qty))

    def sign(self, amount, index):
        if parcel := self.pick(Package.objects.filter(status="shipped"), index):
            season.signed(parcel)

    def take_back(self, amount, index):
        if parcel := self.pick(Package.objects.filter(status__in=["shipped", "received"]), index):
            dispatch.return_package(root(), parcel, goods_intact=bool(index % 2), reason="Back")
            self.spoiled += 0 if index % 2 else parcel.quantity


steps = st.tuples(
    st.sampled_from(
        [Shed.inspect, Shed.lose, Shed.allocate, Shed.sell, Shed.cancel, Shed.ship, Shed.sign, Shed.take_back]
    ),
    st.decimals(Decimal("0.001"), Decimal(6), places=3),
    st.integers(0, 5),
)


@pytest.fixture
@built_once
def shed():
    batch = season.reported(season.garden("3.333", "2", "1.001").source, "40", unit_code="jin")
    commands.inspect_output(root(), batch, qualified_qty=Decimal(14))
    season.sent(season.allocate(batch, quantity="5.001")[0], "1.001")
    return batch, season.shop_sku()


def test_output_is_conserved(shed, exhaustive):
    examples = settings(max_examples=40 if exhaustive else 6, deadline=None, suppress_health_check=list(HealthCheck))
    examples(given(script=st.lists(steps, min_size=6, max_size=14))(assert_conserved))(shed)


def assert_conserved(shed, script):
    with transaction.atomic():
        model = Shed(*shed)
        for step, amount, index in script:
            with suppress(BusinessError):
                step(model, amount, index)
        row, parcels = fresh(model.batch), Package.objects.filter(status__in=["shipped", "received"])
        assert row.total_qty == row.pending_inspection_qty + row.qualified_qty + row.rejected_qty + row.loss_qty == 40
        assert row.qualified_qty == row.available_qty + row.allocated_qty + row.shipped_qty + row.cancelled_qty
        in_store = row.pending_inspection_qty + row.available_qty + row.allocated_qty
        assert in_store + sum(parcel.quantity for parcel in parcels) + fresh(model.sku).stock + model.spoiled == 40
        for right in LandOrder.objects.all():
            parts = (right.remaining_qty, right.on_the_way_qty, right.delivered_qty)
            assert (sum(parts), min(parts) >= 0) == (right.promised_qty, True)
            in_hand = sum(parcel.quantity for parcel in parcels.filter(status="received", fulfillment__user=right.user))
            assert abs(2 * right.delivered_qty - in_hand) <= Decimal("0.004") * right.outputallocations.count()
        assert [problem for check in OWN_CHECKS for problem in check()] == []
        transaction.set_rollback(True)


def more(column):
    return {column: F(column) + 1}


CORRUPTIONS = [
    Corruption("output_quantities_equal_their_flows", OutputBatch, more("qualified_qty")),
    Corruption("output_quantities_equal_their_flows", OutputFlow, more("change_qty"), named="output_batch"),
    Corruption("output_equals_its_allocations", OutputAllocation, more("allocated_qty"), named="output_batch"),
    Corruption("production_output_equals_its_harvests", OutputBatch, more("total_qty"), named="production_batch"),
    Corruption("output_allocations_equal_their_deliveries", OutputAllocation, more("received_qty")),
    Corruption("rights_equal_their_output_allocations", LandOrder, more("delivered_qty")),
    Corruption("surplus_equals_its_stock_flows", StockFlow, more("change_qty"), named="output_allocation.output_batch"),
    Corruption("expired_output_never_leaves", OutputBatch, {"expire_at": F("produced_at")}),
]


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(shed, corruption):
    season.on_sale(shed[0], 1, shed[1])
    assert_named(corruption)
