"""Real connections, all released at the same instant."""

from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.db.models import Sum

from apps.cloud.activities.commands import compose_sale, publish_activity
from apps.cloud.activities.models import Activity
from apps.cloud.purchases.commands import choose_disposition, consign_by_default
from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.cloud.settlement.commands import approve_buybacks, execute_buybacks, post_ledger_rows
from apps.core import clock
from apps.core.commands import Context
from apps.demo.catching_up import run_due_jobs
from apps.orders import commands as orders
from apps.wallets.models import Bill, Wallet
from tests.cloud import cycle
from tests.factories import BuyerFactory, funded_buyer
from tests.helpers import Api, assert_consistent, by, fresh, race, run_jobs
from tests.orders import shop

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]


def flash_order(buyer, batch, key=None):
    api, body = Api(buyer), {"confirmation_token": cycle.token(buyer, batch)}

    def place():
        reply = api.post("cloud/purchases", body, key=key)
        return reply.status_code, reply.json().get("code")

    return place


def refusals(results):
    return [result for result in results if isinstance(result, str)]


@pytest.mark.parametrize(("buyers", "units"), [(8, 1), (8, 1000), (200, 50)])
def test_buyers_racing_for_units(buyers, units):
    batch, sold = cycle.batch_on_sale(units, per_user_limit=1), min(buyers, units)
    results = race([flash_order(buyer, batch) for buyer in BuyerFactory.create_batch(buyers)])
    assert Counter(results) == Counter({(201, None): sold, (409, "SOLD_OUT"): buyers - sold})
    assert Purchase.objects.aggregate(units=Sum("purchase_qty"))["units"] == fresh(batch).locked_unpaid_qty == sold
    assert not UserQuota.objects.filter(locked_unpaid_qty__gt=1).exists()
    assert_consistent()


def test_one_buyer_with_a_limit_of_two_and_five_requests():
    batch, buyer = cycle.batch_on_sale(per_user_limit=2), BuyerFactory()
    results = race([flash_order(buyer, batch) for _ in range(5)])
    assert Counter(results) == {(201, None): 2, (409, "QUOTA_EXCEEDED"): 3}
    assert_consistent()


@pytest.mark.parametrize("units", [1, 10])
def test_one_request_sent_six_times_is_one_order(units):
    results = race([flash_order(BuyerFactory(), cycle.batch_on_sale(units), key="same")] * 6)
    assert (set(results), Purchase.objects.count()) == ({(201, None)}, 1)


def test_paying_twice_and_cancelling_at_once_has_one_outcome():
    purchase = cycle.ordered(cycle.batch_on_sale(), 2, funded_buyer("100.00"))
    ctx, group = by(purchase.user), purchase.group_order
    results = race([lambda: orders.pay_order(ctx, group)] * 2 + [lambda: orders.cancel_order(ctx, group)])
    assert refusals(results) == ["ILLEGAL_STATE"] * 2
    assert cycle.balance(purchase.user) == {"paid": 80, "cancelled": 100}[fresh(group).status]
    assert_consistent()


def test_one_balance_cannot_pay_two_orders():
    buyer = funded_buyer("15.00")
    groups = [cycle.ordered(cycle.batch_on_sale(), 1, buyer).group_order for _ in range(2)]
    results = race([lambda group=group: orders.pay_order(by(buyer), group) for group in groups])
    assert (refusals(results), cycle.balance(buyer)) == (["INSUFFICIENT_BALANCE"], 5)
    assert_consistent()


def test_two_activities_cannot_allocate_the_same_goods():
    supply, ctx = cycle.accepted_supply(100, shop.goods("15.00", freight="6.00")), cycle.root()
    drafts = [cycle.draft_activity(60, supply=supply) for _ in range(2)]
    assert refusals(race([lambda draft=draft: publish_activity(ctx, draft) for draft in drafts])) == ["PUBLISH_BLOCKED"]
    assert_consistent()


def test_two_one_page_sales_cannot_publish_the_same_goods():
    terms, ctx = cycle.RULES, cycle.root()
    sale = {"name": "Sale", "start_at": ctx.now, "end_at": ctx.now + timedelta(hours=1)}
    offers = [{"supply": cycle.accepted_supply(100, shop.goods("15.00", freight="6.00")), "activity_qty": 60}]
    results = race([lambda: compose_sale(ctx, offers=offers, terms=terms, publish=True, **sale)] * 2)
    assert (refusals(results), Activity.objects.get().status) == (["INSUFFICIENT_SUPPLY"], "scheduled")


def test_a_choice_against_the_deadline_makes_one_holding():
    purchase = cycle.paid(cycle.batch_on_sale(), 3)
    race(
        [
            lambda: choose_disposition(by(purchase.user), purchase, disposition="consign"),
            lambda: consign_by_default(Context(now=purchase.choice_deadline_at), ids=[purchase.pk]),
        ]
    )
    assert Holding.objects.get().initial_qty == 3
    assert_consistent()


def test_resale_buyers_racing_over_two_batches(time):
    supply = cycle.accepted_supply(10)
    batch, _other = (cycle.consigning_batch(time, [5], supply=supply) for _ in range(2))
    results = race(
        [lambda buyer=buyer: cycle.resale_order(batch, 3, buyer=buyer) for buyer in BuyerFactory.create_batch(8)]
    )
    assert refusals(results) == ["INSUFFICIENT_STOCK"] * 5
    assert_consistent()


def test_several_workers_settle_and_post_once(time):
    batch = cycle.consigning_batch(time)
    cycle.received(batch, 10)
    time.skip(days=1)
    runs = race([lambda: run_due_jobs(clock.now())] * 4)
    assert not [run.last_error for worker in runs for run in worker if run.failed_count]
    run_jobs()
    assert (fresh(batch).status, Bill.objects.filter(bill_type__startswith="cloud_").count()) == ("closed", 6)
    assert_consistent()


def test_buybacks_execute_and_post_once(time):
    batch = cycle.batch_in_buyback(time)
    approve_buybacks(cycle.root(), batch)
    assert refusals(race([lambda: execute_buybacks(Context(), batch)] * 3)) == ["ILLEGAL_STATE"] * 2
    ids = list(batch.ledger_rows.values_list("pk", flat=True))
    race([lambda: post_ledger_rows(Context(), ids=ids)] * 3)
    assert (fresh(batch.buyback_sku).stock, Bill.objects.filter(bill_type="cloud_buyback").count()) == (6, 3)
    assert_consistent()


def test_one_buyer_who_orders_pays_and_chooses_at_once_loses_nothing():
    """Paying locks the wallet and then the batch, and an order that is paid at once locks them the other way round."""
    batch, buyer = cycle.batch_on_sale(per_user_limit=6), funded_buyer("100.00")
    paid, unpaid = cycle.paid(batch, buyer=buyer), [cycle.ordered(batch, buyer=buyer) for _ in range(2)]
    at_once = {"confirmation_token": cycle.token(buyer, batch), "pay_now": True}
    requests = [
        *[("cloud/purchases", at_once)] * 4,
        *((f"cloud/purchases/{purchase.pk}/pay", {"method": "balance"}) for purchase in unpaid),
        (f"cloud/purchases/{paid.pk}/choice", {"disposition": "consign"}),
    ]
    replies = race([partial(Api(buyer).post, *request) for request in requests])
    assert Counter(reply.json().get("code") for reply in replies) == {None: 6, "QUOTA_EXCEEDED": 1}
    assert (fresh(batch).net_paid_qty, fresh(batch).consign_qty, Wallet.objects.get(user=buyer).balance) == (6, 1, 40)
    assert_consistent()


def test_a_payment_and_a_choice_sent_four_times_each_count_once_and_get_one_answer():
    purchase = cycle.ordered(cycle.batch_on_sale())
    for step, body in (("pay", {"method": "balance"}), ("choice", {"disposition": "consign"})):
        route = f"cloud/purchases/{purchase.pk}/{step}"
        replies = race([partial(Api(purchase.user).post, route, body, key=step) for _ in range(4)])
        assert [(reply.status_code, reply.json()) for reply in replies] == [(200, replies[0].json())] * 4
    assert (Bill.objects.filter(amount__lt=0).count(), Holding.objects.count()) == (1, 1)
    assert_consistent()
