from decimal import Decimal

import pytest

from apps.core.commands import transact
from apps.core.freezes import place_freeze
from apps.core.models import Approval
from apps.farm.adoption.commands import adopt, record_death
from apps.farm.land.commands import disable_crop, offer_crops, rent_land
from apps.farm.land.models import LandPlan
from apps.orders.commands import cancel_order
from tests.factories import funded_buyer, staff
from tests.farm import either_kind, rights
from tests.helpers import assert_consistent, awaiting, by, corrupt, fresh, record_url, refused, signed_in

pytestmark = pytest.mark.django_db


def test_a_plan_is_bought_as_an_order_with_frozen_terms_and_refund_bases():
    right = rights.paid_right(rights.land_plan(price=Decimal("100.01"), service_rate=3333))
    binding = right.order_product.binding
    policies = (binding.business_type, binding.finance_policy, binding.stock_policy, binding.fulfillment_policy)
    assert policies == ("land", "farm_managed", "asset_capacity", "farm_fulfillment")
    assert (right.status, right.order.status, right.order.locked_amount) == ("pending_allocation", "paid", 0)
    assert (right.service_refund_base_amount, right.delivery_refund_base_amount) == (Decimal("33.33"), Decimal("66.68"))
    assert right.user.wallet.balance == Decimal("9899.99")
    assert_consistent()


def plan_form(plan, **changes):
    shown = {field.name: getattr(plan, field.attname) for field in plan._meta.fields if field.editable}
    return {name: value for name, value in {**shown, "service_rate": 40, **changes}.items() if value is not None}


def test_existing_orders_keep_their_unit_and_area_when_the_plan_changes():
    plot = rights.plot()
    plan = rights.land_plan(plot, sale_capacity=2)
    earlier, client = rights.paid_right(plan), signed_in(staff("operator"))
    changed = plan_form(plan, promised_unit="kg", area=30, promised_qty=70)
    client.post(record_url(plan) + "change/", changed)
    assert (fresh(plan).promised_unit, fresh(plan).area, fresh(plan).promised_qty) == ("jin", 10, 70), "while on sale"
    either_kind.withdraw_plan(by(None), plan)
    client.post(record_url(plan) + "change/", changed)
    either_kind.publish_plan(by(None), plan)
    later = rights.paid_right(plan)
    assert [(right.promised_qty, right.promised_unit) for right in (fresh(earlier), later)] == [
        (100, "jin"),
        (70, "kg"),
    ]
    assert [rights.reserve(right, plot).occupied_area for right in (earlier, later)] == [10, 30]


def test_a_plan_at_under_half_of_the_best_price_needs_a_second_person():
    plan, operator = rights.land_plan(), staff("operator")
    for price in (plan.price / 2, plan.price / 2 - 1):
        signed_in(operator).post(record_url(plan) + "change/", plan_form(plan, price=f"{price:.2f}"))
    assert (fresh(plan).price, Approval.objects.count()) == (plan.price / 2, 1)
    gift = rights.land_plan(publish=False, price=plan.price, promised_qty=plan.promised_qty * 3)
    awaiting(either_kind.publish_plan, by(operator), gift)
    assert fresh(gift).status == "draft"


def test_a_plan_can_be_paid_for_as_it_is_ordered():
    plan = rights.adoption_plan()
    assert adopt(by(funded_buyer()), plan_id=plan.pk, pay_now=True).order.status == "paid"
    assert_consistent()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"minimum_qty": 101}, "cannot exceed the promised"),
        ({"promised_unit": "piece", "promised_qty": "1.5"}, "whole numbers"),
        ({"price": "0.001"}, "decimal places"),
        ({"term_days": 0}, "greater than or equal to 1"),
    ],
)
def test_senseless_terms_are_refused(changes, cause):
    form = plan_form(rights.land_plan(publish=False), **changes)
    assert cause in signed_in(staff("operator")).post("/admin/land/landplan/add/", form).text
    assert LandPlan.objects.count() == 1


def test_cancelling_and_lapsing_give_the_place_back(time):
    plan = rights.adoption_plan()
    first = rights.unpaid_right(plan)
    with refused("SOLD_OUT"):
        rights.unpaid_right(plan)
    cancel_order(by(first.user), first.order.group_order)
    second = rights.unpaid_right(plan)
    time.advance(minutes=16)
    third = rights.paid_right(plan)
    either_kind.cancel(by(third.user), third, reason="Changed my mind")
    assert [fresh(right).status for right in (first, second, third)] == ["cancelled", "cancelled", "refunded"]
    assert rights.paid_right(plan).status == "pending_allocation"
    assert_consistent()


def test_ordering_refuses_what_is_not_on_offer():
    plan, buyer = rights.land_plan(sale_capacity=5), funded_buyer()
    ids = {"plan_id": plan.pk, "crop_id": rights.crop().pk}
    with refused("INVALID_INPUT"):
        rent_land(by(buyer), plan_id=plan.pk, crop_id=rights.crop("Rice").pk)
    with refused("PLAN_CHANGED"):
        rent_land(by(buyer), **ids, plan_version=plan.version - 1)
    with refused("NOT_FOUND"):
        adopt(by(buyer), plan_id=10**9)
    for _order in range(3):
        rent_land(by(buyer), **ids, plan_version=plan.version)
    with refused("TOO_MANY_UNPAID"):
        rent_land(by(buyer), **ids)
    disable_crop(by(None), rights.crop(), reason="Blight")
    with refused("PLAN_INCOMPLETE"):
        rights.unpaid_right(plan)
    transact(by(None), lambda ctx: place_freeze(ctx, plan.farm, "allocation", reason="Flood"))
    with refused("FROZEN"):
        rights.unpaid_right(plan)
    either_kind.withdraw_plan(by(None), plan)
    with refused("PLAN_NOT_ON_SALE"):
        rights.unpaid_right(plan)


def test_a_plan_offers_only_what_is_measured_like_its_deliveries():
    plan = rights.land_plan(publish=False)
    with refused("INVALID_INPUT"):
        offer_crops(by(None), plan, crop_ids=[rights.crop("Melon", unit_code="piece").pk])
    with refused("PLAN_INCOMPLETE"):
        rights.adoption_plan(promised_unit="piece")


def test_no_more_is_put_on_sale_than_the_plots_can_take():
    plot = rights.plot(100)
    with refused("CAPACITY_NOT_COVERED") as caught:
        rights.land_plan(plot, area=Decimal(30), sale_capacity=4)
    assert "can take 3 orders" in caught.value.message
    plan = rights.land_plan(plot, area=Decimal(30), sale_capacity=2)
    rights.allocated_right(plan, plot)
    rights.paid_right(plan)
    rival = rights.land_plan(plot, area=Decimal(20), sale_capacity=1)
    with refused("CAPACITY_NOT_COVERED"):
        either_kind.change_capacity(by(None), plan, sale_capacity=3)
    either_kind.withdraw_plan(by(None), rival)
    assert either_kind.change_capacity(by(None), plan, sale_capacity=3).sale_capacity == 3
    with refused("CAPACITY_BELOW_SOLD"):
        either_kind.change_capacity(by(None), plan, sale_capacity=1)


def test_two_plans_cannot_count_on_one_animal():
    animal = rights.animal()
    rights.animal(animal.enclosure, health_status="sick")
    rights.adoption_plan(animal)
    with refused("CAPACITY_NOT_COVERED"):
        rights.adoption_plan(animal)


def test_the_last_animal_is_kept_for_the_paid_order_of_another_plan():
    sheep = rights.animal()
    doomed = rights.animal(sheep.enclosure)
    first, second = rights.adoption_plan(sheep), rights.adoption_plan(sheep)
    paid = rights.paid_right(first)
    record_death(by(None), doomed, reason="Ill")
    corrupt(first, breed=rights.breed("Goat"))  # Its order keeps the terms that it was sold on.
    with refused("SOLD_OUT"):
        rights.unpaid_right(second)
    either_kind.cancel(by(paid.user), paid, reason="No more")
    assert rights.unpaid_right(second).status == "unpaid"
