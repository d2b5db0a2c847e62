from decimal import Decimal

import pytest

from apps.core.commands import transact
from apps.farm.harvest import commands
from apps.farm.harvest.delivery import reship
from apps.fulfillment import commands as dispatch
from apps.orders.commands import approve_refund
from apps.wallets.models import Wallet
from tests.factories import BuyerFactory
from tests.farm.either_kind import give_up
from tests.farm.harvest import season
from tests.farm.harvest.season import allocate, entitlement, garden, passed, quantities, refunded, root, sent, signed
from tests.fulfillment.deliveries import addressed
from tests.helpers import Api, agreed, assert_consistent, by, corrupt, fresh, refused, run_jobs

pytestmark = pytest.mark.django_db
POOLS = ("available", "allocated", "shipped", "cancelled")


def freight_paid(allocation):
    order = addressed(allocation.fulfillment).current_freight_order
    return order and dispatch.pay_output_freight(by(order.user), order).paid_amount


def test_several_parcels_and_a_refund_complete_the_right_and_its_order(time):
    source, (tenant,) = garden("100", unit="jin")
    (allocation,) = allocate(passed(source, "35"))
    first, second = sent(allocation, "20"), sent(allocation)
    signed(first)
    assert (entitlement(tenant), fresh(allocation).status) == (("30", "30", "40", "0"), "shipped")
    with refused("ENTITLEMENT_EXCEEDED"):
        refunded(tenant, "31")
    assert refunded(tenant, "30") == Decimal("180.00")
    time.advance(days=101)
    assert (fresh(second).status, entitlement(tenant)) == ("received", ("0", "0", "70", "30"))
    assert (fresh(tenant).status, fresh(tenant.order).status) == ("completed", "completed")
    assert_consistent()


def test_the_buyer_pays_for_the_first_delivery_and_the_platform_for_its_own_splits():
    source, _tenants = garden("20", unit="jin", freight_template=season.by_weight())
    batch = passed(source, "20", unit_code="jin")
    (first,), (second,) = allocate(batch, cap="10"), allocate(batch)
    assert (freight_paid(first), freight_paid(second)) == (Decimal("18.00"), None)
    assert (second.fulfillment.split_reason, second.fulfillment.freight_payer) == ("platform_split", "platform")
    assert fresh(first.right.order).pay_amount == Decimal("1000.00")


def test_counted_goods_are_weighed_as_the_plan_said_when_it_was_bought():
    source, (adopter,) = season.flock("50", freight_template=season.by_weight(), unit_weight=Decimal("0.06"))
    corrupt(adopter.plan, unit_weight=9, promised_unit="kg", freight_template=None)
    assert freight_paid(allocate(passed(source, "50"))[0]) == Decimal("14.00")


def test_cancelling_refunds_the_freight_and_the_next_delivery_is_the_first_again():
    allocation = season.allocated("2", freight_template=season.by_weight())
    wallet = Wallet.objects.get(user=allocation.right.user)
    freight_paid(allocation)
    dispatch.cancel_fulfillment(root(), allocation.fulfillment, reason="Not this week")
    run_jobs()
    assert (fresh(wallet).balance, fresh(allocation).status) == (wallet.balance, "cancelled")
    assert freight_paid(allocate(allocation.output_batch)[0]) == Decimal("12.00")
    assert_consistent()


def test_cancelling_takes_the_unshipped_rest_out_of_every_split_delivery():
    allocation = season.allocated("10", freight_template=season.by_weight())
    split = dispatch.split_fulfillment(by(allocation.right.user), allocation.fulfillment, quantity=Decimal(3))
    freight_paid(allocation)
    parcel = sent(allocation, "4")
    commands.cancel_allocation(root(), allocation, reason="Bruised")
    signed(parcel)
    assert (fresh(split).status, fresh(allocation).status) == ("cancelled", "shipped")
    assert entitlement(allocation.right) == ("6", "0", "4", "0")
    assert_consistent()


@pytest.mark.parametrize(
    ("was_signed", "intact", "days", "pools"),
    [
        (False, True, 0, ("10", "0", "0", "0")),
        (True, True, 0, ("10", "0", "0", "0")),
        (True, False, 0, ("0", "0", "0", "10")),
        (False, True, 30, ("0", "0", "0", "10")),
    ],
)
def test_what_comes_back_is_owed_again(time, was_signed, intact, days, pools):
    allocation = season.allocated("10")
    parcel = signed(sent(allocation)) if was_signed else sent(allocation)
    time.skip(days=days)
    agreed(dispatch.return_package, root(), parcel, goods_intact=intact, reason="Refused at the door")
    assert (quantities(allocation.output_batch, *POOLS), fresh(allocation).status) == (pools, "returned")
    assert entitlement(allocation.right) == ("10", "0", "0", "0")
    assert_consistent()


def test_a_lost_parcel_is_replaced_once_from_another_batch_at_the_platforms_cost():
    allocation = season.allocated("10", freight_template=season.by_weight())
    freight_paid(allocation)
    parcel = sent(allocation, "4")
    with refused("INSUFFICIENT_OUTPUT"):
        commands.reship_parcel(root(), parcel, batch=allocation.output_batch, reason="Lost")
    assert fresh(parcel).status == "shipped"
    other = passed(garden().source, "20", unit_code="jin")
    agreed(commands.reship_parcel, root(), parcel, batch=other, reason="Lost")
    again = other.allocations.get()
    assert (again.allocated_qty, again.fulfillment.freight_payer, fresh(parcel).status) == (8, "platform", "returned")
    assert transact(root(), lambda ctx: reship(ctx, parcel, other, reason="Lost")) == again
    with refused("ILLEGAL_STATE"):
        commands.reship_parcel(root(), parcel, batch=other, reason="Lost")
    assert entitlement(allocation.right) == ("0", "10", "0", "0")
    assert_consistent()


def test_a_returned_parcel_whose_goods_were_refunded_is_not_replaced():
    allocation = season.allocated("10")
    parcel = sent(allocation)
    agreed(dispatch.return_package, root(), parcel, goods_intact=True, reason="Nobody home")
    parcel = fresh(parcel)
    refunded(allocation.right, "10")
    with refused("ENTITLEMENT_EXCEEDED"):
        commands.reship_parcel(root(), parcel, batch=allocation.output_batch, reason="Late")


@pytest.mark.parametrize(("grown", "route"), [(garden, "land-orders"), (season.flock, "adoption-orders")])
def test_buyers_list_their_own_deliveries_without_anything_internal(grown, route):
    source, (mine, _neighbours) = grown("10", "10")
    batch = passed(source, "20", remark="Shed 4")
    parcel = sent(allocate(batch, cap="4")[0])
    allocate(batch)
    reply = Api(mine.user).get(f"{route}/{mine.pk}/deliveries")
    waiting, on_its_way = reply.json()["results"]
    assert (waiting["planned_qty"], waiting["actions"], on_its_way["actions"]) == ("6.000", ["address"], ["receive"])
    assert on_its_way["packages"][0]["tracking_no"] == parcel.tracking_no
    assert [harvest["output_no"] for harvest in waiting["harvests"]] == [batch.output_no]
    assert not any(secret in reply.text for secret in ("Shed 4", batch.warehouse.name))
    assert Api(BuyerFactory()).get(f"{route}/{mine.pk}/deliveries").status_code == 404
    assert Api(mine.user).get(f"{route}/{10**30}/deliveries").status_code == 404
    assert Api().get(f"{route}/{mine.pk}/deliveries").status_code == 401


def test_freight_costs_what_the_template_said_when_the_order_was_placed():
    template = season.by_weight()
    prices = {"first_price": Decimal("20.00"), "step_price": Decimal("5.00")}
    template.rates.create(regions="330000", **prices)
    template.free_rows.create(min_measure=50)
    source, (tenant,) = garden("5", freight_template=template)
    template.rates.all().delete()
    corrupt(template, first_price=99, charge_by="volume")
    (allocation,) = allocate(passed(source, "5"))
    split = dispatch.split_fulfillment(by(tenant.user), allocation.fulfillment, quantity=Decimal(2))
    assert addressed(split).current_freight_order.freight_amount == Decimal("25.00")
    assert freight_paid(allocation) == Decimal("30.00")


def test_allocated_goods_are_shipped_while_a_refund_of_the_rest_awaits_review():
    source, (tenant,) = garden("10")
    (allocation,) = allocate(passed(source, "4"))
    give_up(by(tenant.user), tenant, quantity=Decimal(6), reason="Enough")
    signed(sent(allocation))
    approve_refund(root(), tenant.refunds.get().after_sale)
    assert entitlement(tenant) == ("0", "0", "4", "6")
    assert_consistent()
