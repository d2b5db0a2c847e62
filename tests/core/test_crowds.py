"""Many buyers behind one carrier's address, under the default rates."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import AnonymousUser
from django.test import Client

from apps.core.api import crowds
from apps.core.api.rates import PageRate, Rate, SignInRate
from apps.orders.models import GroupOrder
from tests.cloud import cycle
from tests.factories import PASSWORD, BuyerFactory, funded_buyer
from tests.helpers import Api, assert_consistent

pytestmark = pytest.mark.django_db
CARRIER, ELSEWHERE = "192.0.2.1", "192.0.2.2"
FIRST_SCREENS = ("labels", "cloud/activities", "coupon-offers", "products", "land-plans", "adoption-plans", "clock")


@pytest.fixture(autouse=True)
def now(monkeypatch):
    """Everything happens within one minute."""
    seconds = [3_600_000]
    monkeypatch.setattr(Rate, "timer", lambda self: seconds[0])
    yield seconds
    crowds.leave()


def visitor(address, user=None):
    meta = {"REMOTE_ADDR": address}
    return SimpleNamespace(META=meta, headers={}, user=user or AnonymousUser(), authenticators=["any"])


def passes(rate, request, times):
    return sum(rate.allow_request(request, None) for _ in range(times))


@pytest.mark.parametrize(("rate", "at_once", "each_minute"), [(Rate, 12_600, 600), (SignInRate, 1260, 60)])
def test_an_address_has_one_reserve_an_hour_and_an_account_none(rate, at_once, each_minute, now):
    assert passes(rate(), visitor(CARRIER), at_once + 1) == at_once
    assert passes(rate(), visitor(CARRIER, BuyerFactory()), each_minute + 1) == each_minute
    now[0] += 60
    assert passes(rate(), visitor(CARRIER), each_minute + 1) == each_minute
    now[0] += 3540
    assert passes(rate(), visitor(CARRIER), each_minute + 1) == each_minute + 1


def test_past_its_rate_an_address_gets_one_thread_while_anyone_else_is_there(monkeypatch):
    monkeypatch.setattr(Rate, "THROTTLE_RATES", dict.fromkeys(("user", "sign_in", "page"), "1/min"))

    def ask(rate):
        try:
            return rate.allow_request(visitor(CARRIER), None), rate.wait()
        finally:
            crowds.leave()

    assert passes(SignInRate(), visitor(CARRIER), 2) == passes(PageRate(), visitor(CARRIER), 2) == 2
    with ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(ask, SignInRate()).result()[0]
        assert passes(Rate(), visitor(ELSEWHERE), 1) == 1
        assert other_thread.submit(ask, SignInRate()).result() == (False, 1)
        assert other_thread.submit(ask, PageRate()).result()[0]
        Client().get("/healthz")  # Any reply gives the thread back.
        assert other_thread.submit(ask, SignInRate()).result()[0]


def test_passwords_give_way_from_the_eleventh_in_a_minute():
    passes(Rate(), visitor(ELSEWHERE), 1)
    with ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(crowds.admit, CARRIER).result()
        passed = passes(SignInRate(), visitor(CARRIER), 12)
        other_thread.submit(crowds.leave)
    assert passed == 10


@pytest.mark.parametrize("path", ["labels", "trace/ABC"])
def test_with_a_token_an_open_route_counts_against_the_account(path, settings, monkeypatch):
    settings.CROWD_RESERVE = 0
    monkeypatch.setattr(Rate, "THROTTLE_RATES", {"user": "1/min"})
    usual = Api().get(path, HTTP_AUTHORIZATION="Bearer expired").status_code
    buyer = Api(BuyerFactory())
    assert usual == (404 if "trace" in path else 200)
    assert [client.get(path).status_code for client in (Api(), buyer, buyer)] == [429, usual, 429]


@pytest.mark.parametrize("count", [3, pytest.param(500, marks=pytest.mark.soak)])
def test_they_all_see_the_sale_sign_in_buy_and_pay(count):
    batch = cycle.batch_on_sale(count)
    for _ in range(count):
        api = Api()
        replies = [Client().get("/shop/"), *map(api.get, (*FIRST_SCREENS, f"cloud/activities/{batch.activity_id}"))]
        session = api.post("auth/login", {"username": funded_buyer().username, "password": PASSWORD}).json()
        api.credentials(HTTP_AUTHORIZATION=f"Bearer {session['token']}")
        terms = api.post("cloud/confirmations", {"activity_sku_id": batch.activity_sku_id, "quantity": "1"}).json()
        order = api.post("cloud/purchases", {"confirmation_token": terms["confirmation_token"]}).json()["group_order"]
        replies += [api.get("clock"), api.post(f"group-orders/{order['id']}/pay", {"method": "balance"})]
        assert {reply.status_code for reply in replies} == {200}
    assert GroupOrder.objects.filter(status="paid").count() == count
    assert_consistent()
