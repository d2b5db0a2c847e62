"""Each remedy, from the plan to an incident that can close."""

from datetime import timedelta
from decimal import Decimal

import pytest

from apps.cloud.purchases.shipping.commands import pay_freight
from apps.cloud.settlement.models import Buyback
from apps.fulfillment.commands import return_package
from apps.incidents.commands import dismiss_incident
from apps.incidents.plans import commands
from apps.incidents.recall.commands import recall_output
from tests.cloud import cycle, offers
from tests.cloud.cycle import balance
from tests.cloud.pickup.desk import hand_over
from tests.factories import superuser
from tests.farm import rights
from tests.farm.either_kind import release_reservation
from tests.farm.harvest import season
from tests.fulfillment import flash
from tests.helpers import agreed, by, fresh, refused, run_jobs
from tests.incidents.remedies import cases
from tests.incidents.remedies.cases import answer, approved, assert_settled, drafted, gain, incident_on, offered
from tests.orders import shop

pytestmark = pytest.mark.django_db


def test_scarce_output_is_shared_in_proportion_and_the_rest_refunded():
    incident, (small, large), spare = cases.failed_crop("10", "30", spare="20")
    plan = drafted(incident, "make_up", output_batch=spare, refund_rest=True)
    first, second = approved(plan)
    assert [row["made_up"] for row in plan.shortage_snapshot[spare.output_no]["shares"]] == ["5.000", "15.000"]
    assert gain(first) == Decimal("300.00")
    assert fresh(incident).status == "executing"
    assert gain(second) == Decimal("300.00")
    assert (season.entitlement(small), season.entitlement(large)) == (("0", "5", "0", "5"), ("0", "15", "0", "15"))
    assert_settled(second)


def test_a_dead_animal_is_replaced_and_both_allocations_stay():
    incident, right, spare = cases.dead_sheep()
    remedy = offered(incident, "replace", right, asset=spare)
    assert gain(remedy) == 0
    assert list(right.allocations.order_by("pk").values_list("status", flat=True)) == [
        "replaced",
        "cancelled",
        "effective",
    ]
    assert fresh(right).current_allocation == incident.replacements.get().allocation
    assert fresh(right).current_allocation.asset == spare
    assert_settled(remedy)


def test_a_plan_makes_up_only_from_what_a_batchs_own_buyers_leave():
    incident, (right,), _spare = cases.failed_crop("10")
    batch = season.passed(season.garden("8").source, "12")
    remedy = offered(incident, "make_up", output_batch=batch, refund_rest=True)
    assert (remedy.quantity, remedy.rest_qty, remedy.order_id) == (4, 6, right.order_id)


@pytest.mark.parametrize("ending", ["decline", "refund", "replan"])
def test_an_offered_animal_is_kept_for_its_buyer_while_the_offer_stands(time, ending):
    incident, right, spare = cases.dead_sheep(minimum_qty=Decimal(1))
    plan = rights.adoption_plan(spare)
    remedy = offered(incident, "replace", right, asset=spare)
    time.skip(days=2)
    with refused("SOLD_OUT"):
        rights.unpaid_right(plan)
    with refused("ILLEGAL_STATE"):
        release_reservation(cases.maker(), spare.allocations.get())
    if ending == "replan":
        offered(incident, "replace", right, asset=spare)
        offered(incident, "refund", right)
    else:
        gain(remedy, ending)
    assert rights.allocated_right(plan, spare).status == "effective"


@pytest.mark.parametrize("days_later", [20, 120])
def test_the_default_refund_for_a_dead_animal_ends_the_service_on_the_day_of_its_death(time, days_later):
    incident, right, _spare = cases.dead_sheep(price=Decimal("2000.00"), service_rate=3000)
    time.advance(days=days_later)
    with refused("INCIDENT_UNFINISHED"):
        dismiss_incident(cases.maker(), incident, outcome="no_remedy", reason="Nothing to do")
    remedy = offered(incident, "refund")
    assert gain(remedy) == Decimal("1994.00")  # 1,400 for the meat, and 99 of 100 days of 600.
    assert fresh(right).status == "closed_early"
    assert_settled(remedy)


def test_a_delay_moves_the_output_and_the_term_once():
    incident, (right,), _spare = cases.failed_crop("10")
    remedy = offered(incident, "delay", days=20, extends_term=True)
    gain(remedy)
    run_jobs()
    later = fresh(right)
    assert later.term_end_at - right.term_end_at == later.expected_output_at - right.expected_output_at
    assert later.term_end_at - right.term_end_at == timedelta(days=20)
    step = remedy.steps.get()
    assert step.before_snapshot[right.right_no]["term_end_at"] < step.after_snapshot[right.right_no]["term_end_at"]
    assert_settled(remedy)


def test_a_lost_parcel_is_sent_again():
    source, (right,) = season.garden("10")
    batch = season.passed(source, "25")
    parcel = season.sent(season.allocate(batch)[0])
    remedy = offered(incident_on(parcel, "logistics"), "reship", output_batch=batch)
    gain(remedy)
    season.signed(season.sent(remedy.steps.get().result))
    assert (fresh(parcel).status, season.entitlement(right)) == ("returned", ("0", "0", "10", "0"))
    assert_settled(remedy)


def test_tainted_output_is_refunded_whether_delivered_or_still_in_store():
    source, (right,) = season.garden("10")
    batch = season.passed(source, "8")
    season.signed(season.sent(season.allocate(batch)[0], Decimal(5)))
    delivered, unshipped = approved(drafted(incident_on(batch), "refund"))
    assert (gain(delivered), gain(unshipped)) == (Decimal("300.00"), Decimal("180.00"))
    assert season.entitlement(right) == ("2", "0", "0", "8")
    assert_settled(delivered)


def test_a_refund_for_everyone_covers_only_what_the_incident_is_about():
    source, _rights = season.garden("10")
    batch = season.passed(source, "4")
    season.allocate(batch)
    for about, event_type, refunded in ((source, "short_harvest", 6), (batch, "quality", 4)):
        (remedy,) = drafted(incident_on(about, event_type), "refund").remedies.all()
        assert remedy.quantity == refunded


def test_part_of_a_returned_parcel_is_refunded():
    source, (right,) = season.garden("10")
    parcel = season.sent(season.allocate(season.passed(source, "5"))[0])
    agreed(return_package, by(superuser()), parcel, goods_intact=False, reason="Crushed")
    remedy = offered(incident_on(parcel, "parcel"), "refund", parcel, quantity=Decimal(2))
    assert gain(remedy) == Decimal("120.00")
    assert fresh(right).refunded_unfulfilled_qty == 2


def test_a_shipped_flash_purchase_is_an_impact_of_its_batch():
    purchase = offers.paid_with_choices()
    flash.shipping(purchase)
    impacts = incident_on(purchase.batch).impacts
    assert impacts.filter(target_type="purchases.purchase", target_id=purchase.pk).exists()


def test_shop_goods_are_refunded_and_do_not_go_back_on_sale():
    sku = shop.goods(stock=10)
    order = shop.paid({sku: 3})
    line = order.lines.get()
    remedy = offered(incident_on(rights.plot(), also=[line]), "refund", quantity=Decimal(2), about=line)
    assert gain(remedy) == Decimal("20.00")
    assert (order.lines.get().refunded_qty, fresh(sku).stock) == (2, 7)
    assert_settled(remedy)


def test_a_purchase_and_its_pickup_are_refunded_once():
    pickup = offers.awaiting_pickup()
    hand_over(pickup, 2)
    remedy = offered(incident_on(pickup, also=[pickup.cloud_order_item]), "refund")
    assert gain(remedy) == Decimal("50.00")
    assert_settled(remedy)


def test_shipped_flash_goods_and_resold_goods_are_refunded(time):
    resold = cycle.received(cycle.consigning_batch(time), 2)
    shipment = flash.shipping()
    also = [resold.lines.get(), shipment.order.purchases.get()]
    remedies = approved(drafted(incident_on(rights.plot(), also=also), "refund"))
    assert [gain(remedy) for remedy in remedies] == [Decimal("66.00"), resold.goods_amount]
    assert_settled(remedies[0])


@pytest.fixture
def overdue(time):
    """Three units at 10.00 were not collected."""
    pickup = offers.awaiting_pickup()
    hand_over(pickup, 2)
    pickup = offers.overdue_pickup(time, pickup)
    return pickup, incident_on(pickup, "pickup_overdue")


def test_a_pickup_is_extended(overdue):
    pickup, incident = overdue
    remedy = offered(incident, "extend_pickup", days=3)
    gain(remedy)
    hand_over(pickup, 3)
    assert fresh(pickup).status == "verified"
    assert_settled(remedy)


def test_a_pickup_is_shipped_once_its_freight_is_paid(overdue):
    pickup, incident = overdue
    remedy = offered(incident, "ship_home")
    assert answer(remedy)["purchase_id"] == pickup.cloud_order_item_id
    run_jobs()
    assert remedy.steps.get().status == "pending"
    pay_freight(by(pickup.user), flash.freight_order(pickup.cloud_order_item))
    run_jobs()
    assert remedy.steps.get().result.planned_qty == 3
    assert_settled(remedy)


def test_unpaid_freight_fails_the_step_and_a_new_version_refunds(overdue, time):
    _pickup, incident = overdue
    first = offered(incident, "ship_home")
    answer(first)
    time.advance(days=7)
    assert (first.steps.get().error_code, fresh(incident).status) == ("FREIGHT_UNPAID", "partial_failed")
    second = offered(incident, "refund")
    assert (fresh(first).status, first.steps.get().compensation) == ("void", "new_version")
    assert gain(second) == Decimal("30.00")
    assert_settled(second)


def test_a_pickup_is_bought_back_on_the_plans_review(overdue):
    pickup, incident = overdue
    remedy = offered(incident, "buy_back")
    assert gain(remedy) == remedy.amount == Decimal("30.00") * pickup.batch.buyback_rate / 10000
    buyback = Buyback.objects.get(pickup_id=pickup.pk)
    assert (buyback.prepared_by, buyback.reviewed_by) == (cases.maker().actor, cases.reviewer().actor)
    assert_settled(remedy)


def test_silence_gets_the_refund_that_was_quoted(time):
    incident, right, spare = cases.dead_sheep(exception_confirmation_days=3)
    time.skip(days=9, hours=12)
    remedy, before = offered(incident, "replace", right, asset=spare), balance(right.user)
    time.advance(days=2)
    assert fresh(remedy).status == "awaiting_answer"
    time.advance(days=1)
    assert balance(right.user) - before == remedy.refund_amount == Decimal("996.00")
    assert (fresh(right).status, fresh(remedy).answer) == ("closed_early", "timed_out")
    assert_settled(remedy)


def test_silence_can_mean_yes(time):
    incident, right, spare = cases.dead_sheep()
    remedy = offered(incident, "replace", right, asset=spare, timeout_strategy="accept")
    time.skip(days=7)
    with refused("ANSWER_TOO_LATE"):
        commands.decline_remedy(by(right.user), remedy)
    run_jobs()
    assert (fresh(right).current_allocation.asset, fresh(remedy).answer) == (spare, "timed_out")


def test_below_the_minimum_the_buyer_may_insist_on_a_refund():
    incident, (right,), spare = cases.failed_crop("10", minimum_qty=Decimal(8))
    remedy = offered(incident, "make_up", output_batch=spare)
    assert gain(remedy, "refund") == Decimal("600.00")
    assert (season.entitlement(right), fresh(spare).available_qty) == (("0", "0", "0", "10"), 100)
    assert_settled(remedy)


def test_a_recall_refunds_only_the_recalled_line_of_a_shop_order():
    batch, sku = season.passed(season.garden("1").source, "10"), season.shop_sku(price=Decimal("10.00"))
    season.on_sale(batch, 5, sku)
    order = shop.paid({sku: 2, season.shop_sku(stocked=5): 1})
    incident = recall_output(cases.maker(), batch, reason="Residue", message="Do not eat it.").incident
    (remedy,) = approved(drafted(incident, "refund"))
    assert gain(remedy) == Decimal("20.00")
    assert list(order.lines.order_by("sku").values_list("refunded_qty", flat=True)) == [2, 0]
