from decimal import Decimal

import pytest

from apps.core.commands import transact
from apps.core.freezes import place_freeze
from apps.farm.rights import refunding
from apps.farm.rights.entitlement import QuantityState
from apps.orders import commands as orders
from tests.factories import staff, superuser
from tests.farm import either_kind, rights
from tests.helpers import assert_consistent, by, everything, fresh, refused

pytestmark = pytest.mark.django_db


def tenant(**terms):
    plot = rights.plot()
    return rights.allocated_right(rights.land_plan(plot, **terms), plot)


def open_request(right):
    return right.refunds.latest("pk").after_sale


def ask(right, quantity):
    either_kind.give_up(by(right.user), right, quantity=Decimal(quantity), reason="Too much")
    return open_request(right)


def approve(request):
    return orders.approve_refund(by(superuser()), request).amount


def balance(right):
    return fresh(right.user).wallet.balance


def test_thirty_of_a_hundred_jin_then_ten_more():
    right = tenant()
    assert [approve(ask(right, quantity)) for quantity in (30, 10)] == [Decimal("180.00"), Decimal("60.00")]
    right = fresh(right)
    assert (right.status, right.remaining_qty, right.refunded_unfulfilled_qty) == ("effective", 60, 40)
    assert (balance(right), right.order.status, right.order.refund_status) == (9240, "paid", "partial")
    assert_consistent()


def test_rounding_is_cumulative_and_the_last_refund_closes_the_order():
    right = tenant(price=Decimal("10.00"), service_rate=0, promised_qty=Decimal(3))
    assert [str(approve(ask(right, 1))) for _unit in range(3)] == ["3.33", "3.34", "3.33"]
    right = fresh(right)
    assert (right.status, right.order.status, right.current_allocation.status) == (
        "closed_early",
        "refunded",
        "released",
    )
    assert_consistent()


def test_nothing_is_paid_before_the_review_and_the_quantity_is_held_meanwhile():
    right = tenant()
    request = ask(right, 70)
    assert (balance(right), fresh(right).allocatable_qty) == (9000, 30)
    with refused("ENTITLEMENT_EXCEEDED"):
        rights.move(right, 31, QuantityState.REMAINING, QuantityState.ON_THE_WAY)
    with refused("REFUND_OPEN"):
        ask(right, 1)
    with refused("REFUND_OPEN"):
        either_kind.delay_output(by(None), right, days=5, extend_term=True, reason="Rain")
    rights.assert_consistent_without_harvests()
    orders.reject_after_sale(by(staff("reviewer")), request, reason="The harvest is tomorrow")
    orders.withdraw_after_sale(by(right.user), ask(right, 10))
    assert (balance(right), fresh(right).allocatable_qty) == (9000, 100)
    rights.assert_consistent_without_harvests()


@pytest.mark.parametrize(
    ("quantity", "code"),
    [
        ("61", "ENTITLEMENT_EXCEEDED"),
        ("0", "INVALID_QUANTITY"),
        ("-1", "INVALID_QUANTITY"),
        ("1.5", "INVALID_QUANTITY"),
    ],
)
def test_only_whole_remaining_pieces_can_be_given_up(quantity, code):
    right = tenant(promised_unit="piece", crops=[rights.crop("Melon", unit_code="piece")])
    rights.move(right, 40, QuantityState.REMAINING, QuantityState.ON_THE_WAY)
    before = everything()
    with refused(code):
        ask(right, quantity)
    assert everything() == before


def test_ending_early_refunds_the_days_left_at_the_request_and_frees_the_plot(time):
    right = tenant()
    approve(ask(right, 30))
    rights.move(right, 20, QuantityState.REMAINING, QuantityState.ON_THE_WAY)
    time.skip(days=24, hours=12)
    either_kind.end_early(by(right.user), right, reason="Moving away")
    time.skip(days=3)
    # 600 × 80/100 + 400 × 75/100 - 180
    assert approve(open_request(right)) == 600
    right = fresh(right)
    assert (right.status, right.current_allocation.status, right.on_the_way_qty) == ("closed_early", "released", 20)
    # Goods that never arrive can still be given up, and the service is not refunded twice.
    rights.move(right, 20, QuantityState.ON_THE_WAY, QuantityState.REMAINING)
    assert approve(ask(right, 20)) == 120
    time.advance(minutes=2)
    assert (fresh(right.order).status, balance(right)) == ("completed", 9900)
    rights.assert_consistent_without_harvests()


def test_a_request_is_honoured_though_the_term_ends_before_its_review(time):
    right = tenant()
    time.skip(days=89, hours=12)
    either_kind.end_early_for_buyer(by(staff("support", domains=["shop"])), right, reason="By phone")
    time.advance(days=20)
    assert approve(open_request(right)) == 640
    assert_consistent()


def test_cancelling_pays_at_once_but_only_before_allocation():
    right = rights.paid_right(rights.adoption_plan(rights.breeding_batch()))
    with refused("ILLEGAL_STATE"):
        ask(right, 1)
    with refused("REFUND_NOT_SUPPORTED"):
        orders.request_after_sale(by(right.user), right.order, kind="money_only", reason="All of it")
    either_kind.cancel(by(right.user), right, reason="Wrong plan")
    assert (balance(right), fresh(right.order).status) == (10000, "refunded")
    allocated = tenant()
    with refused("ILLEGAL_STATE"):
        either_kind.cancel(by(allocated.user), allocated, reason="Too late")
    assert_consistent()


def test_a_buyer_cannot_ask_for_ever():
    right = tenant()
    for _request in range(5):
        orders.withdraw_after_sale(by(right.user), ask(right, 1))
    with refused("AFTER_SALE_LIMIT"):
        ask(right, 1)


def test_a_freeze_stops_a_reviewed_refund_but_not_one_by_key_which_pays_once():
    right = tenant()
    request = ask(right, 10)
    transact(by(None), lambda ctx: place_freeze(ctx, right, "posting", reason="Incident"))
    with refused("FROZEN"):
        approve(request)
    orders.reject_after_sale(by(superuser()), request, reason="The incident settles this")

    def step(ctx):
        return refunding.refund_now(ctx, right, "give_up", quantity=Decimal(50), reason="Hail", key="incident:1")

    assert transact(by(None), step) == transact(by(None), step)
    assert (balance(right), fresh(right).remaining_qty) == (9300, 50)
    assert_consistent()


def test_entitlement_that_is_worth_no_money_can_be_given_up():
    right = tenant(service_rate=10000)
    assert approve(ask(right, 100)) == 0
    assert (fresh(right).remaining_qty, fresh(right).status) == (0, "effective")
    assert_consistent()
