import re
from datetime import timedelta

import pytest

from apps.cloud.purchases import commands
from apps.cloud.purchases.models import Purchase, UserQuota
from apps.core import clock
from apps.core.models import Switch
from apps.core.switches.commands import switch_off
from apps.core.switches.state import forget_switches
from apps.orders import commands as orders
from tests.cloud import cycle
from tests.factories import BuyerFactory, SkuFactory, funded_buyer, staff
from tests.helpers import Api, assert_consistent, by, corrupt, everything, fresh, refused, statements

pytestmark = pytest.mark.django_db


def confirmation(api, batch, quantity=1):
    return api.post("cloud/confirmations", {"activity_sku_id": batch.activity_sku_id, "quantity": quantity})


def order(api, token, **options):
    return api.post("cloud/purchases", {"confirmation_token": token}, **options)


def test_the_confirmation_states_the_terms_and_is_kept_with_the_order():
    batch, api = cycle.batch_on_sale(), Api(funded_buyer())
    shown = confirmation(api, batch, "3").json()
    assert (shown["amount"], shown["worst_case_payout"], shown["default_disposition"]) == ("30.00", "24.00", "consign")
    assert "you pay 30.00 and get back 24.00" in shown["statements"][-1]

    placed = order(api, shown["confirmation_token"], HTTP_ACCEPT_LANGUAGE="zh-CN")
    assert placed.status_code == 201
    assert Purchase.objects.get().rule_snapshot["confirmation"]["statements"] == shown["statements"]
    assert api.get(f"cloud/purchases/{placed.json()['id']}").json()["choice_deadline_at"] == shown["choice_deadline_at"]
    assert cycle.pools(batch) == {"activity_available": 97, "primary_unpaid_locked": 3}
    assert_consistent()


def test_paying_takes_the_balance_and_leaves_the_source_sku_alone():
    batch = cycle.batch_on_sale(10, supply=cycle.accepted_supply(10, SkuFactory(stocked=15)))
    purchase = cycle.ordered(batch, 3, funded_buyer("30.00"))
    reply = Api(purchase.user).post(f"group-orders/{purchase.group_order_id}/pay", {"method": "balance"})
    assert reply.json()["status"] == "paid"
    assert (cycle.balance(purchase.user), fresh(purchase).status) == (0, "awaiting_choice")
    assert fresh(batch.source_value).stock == 5
    assert_consistent()


def test_too_low_a_balance_changes_nothing():
    purchase = cycle.ordered(cycle.batch_on_sale(), 3, funded_buyer("29.99"))
    before = everything()
    with refused("INSUFFICIENT_BALANCE"):
        orders.pay_order(by(purchase.user), purchase.group_order)
    assert everything() == before


def test_cancelling_and_lapsing_free_the_units_and_the_quota(time):
    batch, buyer = cycle.batch_on_sale(2, per_user_limit=2), funded_buyer()
    orders.cancel_order(by(buyer), cycle.ordered(batch, 2, buyer).group_order)
    late = cycle.ordered(batch, 2, buyer)
    time.skip(minutes=15)
    with refused("ORDER_EXPIRED"):
        orders.pay_order(by(buyer), late.group_order)
    time.advance(seconds=1)
    assert (fresh(late).status, UserQuota.objects.get().left_qty) == ("cancelled", 2)
    assert cycle.pools(batch) == {"activity_available": 2}
    assert_consistent()


def test_the_quota_counts_paid_and_unpaid_orders():
    batch, buyer = cycle.batch_on_sale(per_user_limit=3), funded_buyer()
    token = cycle.token(buyer, batch, 2)
    cycle.paid(batch, 1, buyer)
    cycle.ordered(batch, 1, buyer)
    with refused("QUOTA_EXCEEDED"):
        commands.place_flash_order(by(buyer), confirmation_token=token)


def test_a_token_is_good_for_one_buyer_for_ten_minutes(time):
    batch, buyer = cycle.batch_on_sale(), funded_buyer()
    token = cycle.token(buyer, batch)
    assert order(Api(funded_buyer()), token).json()["code"] == "INVALID_CONFIRMATION"
    assert order(Api(buyer), token[:-2] + "xx").json()["code"] == "INVALID_CONFIRMATION"
    assert order(Api(staff("operator")), token).status_code == 403
    time.skip(minutes=10)
    assert order(Api(buyer), token).json()["code"] == "CONFIRMATION_EXPIRED"


def test_the_sale_opens_and_closes_by_the_clock_alone():
    batch, buyer = cycle.batch_on_sale(starts_in=timedelta(minutes=5)), funded_buyer()
    token, instant = cycle.token(buyer, batch), timedelta(microseconds=1)
    with refused("SALE_NOT_STARTED"):
        commands.place_flash_order(by(buyer, now=batch.sale_start_at - instant), confirmation_token=token)
    assert commands.place_flash_order(by(buyer, now=batch.sale_start_at), confirmation_token=token)
    with clock.at(batch.sale_end_at - instant):
        token = cycle.token(buyer, batch)
    with refused("SALE_ENDED"):
        commands.place_flash_order(by(buyer, now=batch.sale_end_at), confirmation_token=token)


@pytest.mark.parametrize("quantity", [0, -1, "1.5", "NaN", 10**30, [1], None, True])
def test_a_bad_quantity_is_named(quantity):
    reply = confirmation(Api(funded_buyer()), cycle.batch_on_sale(), quantity)
    assert (reply.status_code, list(reply.json()["details"])) == (400, ["quantity"])


def test_the_last_units_buyer_gets_the_same_answer_on_a_retry():
    batch, buyer = cycle.batch_on_sale(1), funded_buyer()
    api, token = Api(buyer), cycle.token(buyer, batch)
    first, again = order(api, token, key="k"), order(api, token, key="k")
    assert (again.status_code, again.json(), again["Idempotent-Replay"]) == (201, first.json(), "true")
    assert order(api, token, key="K").json()["code"] == "SOLD_OUT"


def test_a_retry_orders_nothing_more_even_once_the_line_is_switched_off():
    batch, buyer = cycle.batch_on_sale(), funded_buyer()
    api, token = Api(buyer), cycle.token(buyer, batch)
    first, before = order(api, token, key="k").json(), everything()
    assert order(api, token, key="k").json() == first
    assert order(api, cycle.token(buyer, batch, 2), key="k").json()["code"] == "IDEMPOTENCY_CONFLICT"
    assert everything() == before
    switch_off(cycle.root(), Switch.objects.get(code="cloud"), reason="Stocktaking")
    forget_switches()
    assert order(api, token, key="k").json() == first
    assert order(api, token, key="new").json()["code"] == "SWITCHED_OFF"


def test_an_order_takes_at_most_22_statements_and_a_refusal_4_without_a_lock():
    batch, buyer = cycle.batch_on_sale(1), funded_buyer()
    api, token = Api(buyer), cycle.token(buyer, batch)
    clock.forget_offset()
    with statements() as placing:
        assert order(api, token).status_code == 201
    clock.forget_offset()
    with statements() as refusing:
        assert order(api, token).json()["code"] == "SOLD_OUT"
    assert len(placing) <= 21
    assert len(refusing) <= 4
    assert all(sql.startswith("SELECT") and "FOR UPDATE" not in sql for sql in refusing)


def test_each_write_answers_with_the_purchase_as_it_then_reads_and_locks_the_batch_last():
    batch, buyer = cycle.batch_on_sale(), funded_buyer()
    api = Api(buyer)
    route = f"cloud/purchases/{order(api, cycle.token(buyer, batch)).json()['id']}"
    assert Api(funded_buyer()).post(f"{route}/pay", {"method": "balance"}).status_code == 404
    assert api.post(f"{route}/pay", {"method": "wechat_h5"}).status_code == 400
    for step, body in (("pay", {"method": "balance"}), ("choice", {"disposition": "consign"})):
        with statements() as sql:
            answer = api.post(f"{route}/{step}", body, key=step).json()
        assert answer == api.get(route).json() == api.get("cloud/purchases").json()["results"][0]
        assert api.post(f"{route}/{step}", body, key=step).json() == answer
        assert api.post(f"{route}/{step}", body).json()["code"] == "ILLEGAL_STATE"
        assert all(re.search("cloud_batch|cloud_inventory_flow", statement) for statement in sql[-5:])
    assert (answer["goods_status"], api.get("ways-to-pay").json()["wallet"]["balance"]) == ("consigned", "9990.00")
    assert_consistent()


def test_another_buyers_order_does_not_exist():
    purchase, stranger = cycle.paid(cycle.batch_on_sale()), Api(funded_buyer())
    assert stranger.post(f"cloud/purchases/{purchase.pk}/choice", {"disposition": "consign"}).status_code == 404
    assert stranger.post(f"group-orders/{purchase.group_order_id}/cancel").status_code == 404
    assert stranger.get("orders").json()["count"] == 0


def test_a_sale_can_require_a_verified_phone(db):
    activity, buyer = cycle.draft_activity(), BuyerFactory(phone="13800138000")
    corrupt(activity, requires_verified_phone=True)
    cycle.publish(activity)
    api, batch = Api(buyer), activity.batches.get()
    wanted = {"activity_sku_id": batch.activity_sku_id, "quantity": 1}
    assert api.post("cloud/confirmations", wanted).json()["code"] == "PHONE_REQUIRED"

    corrupt(buyer, verified_phone="13800138000")
    order = {"confirmation_token": api.post("cloud/confirmations", wanted).json()["confirmation_token"]}
    corrupt(buyer, verified_phone=None)
    assert api.post("cloud/purchases", order).json()["code"] == "PHONE_REQUIRED"
    corrupt(buyer, verified_phone="13800138000")
    assert api.post("cloud/purchases", order).status_code == 201
