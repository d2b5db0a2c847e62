"""What everyone is shown alike."""

from datetime import datetime, timedelta

import pytest
from django.core.cache import cache
from django.test import Client

from apps.catalog.models import Product
from apps.core import clock, shared_replies
from apps.storefront.api import home
from tests.cloud import cycle
from tests.factories import BuyerFactory, SkuFactory
from tests.helpers import Api, statements

pytestmark = pytest.mark.django_db


@pytest.fixture
def now(settings, monkeypatch):
    seconds = [0.0]
    settings.SHARE_REPLIES = True
    monkeypatch.setattr(shared_replies, "monotonic", lambda: seconds[0])
    yield seconds
    shared_replies.forget_replies()


def test_the_home_reply_has_what_the_lists_have():
    cycle.batch_on_sale()
    featured = SkuFactory.create_batch(8, stocked=1)[0].product
    Product.objects.filter(pk=featured.pk).update(is_featured=True)
    api = Api()
    home = api.get("home?featured=true&page_size=1").json()
    lists = {"sales": "cloud/activities?open=true", "featured": "products?featured=true"}
    for name, route in {**lists, "products": "products?featured=false&page_size=6"}.items():
        assert home[name] == api.get(route).json()["results"] != []
    assert (home["with_more"], home["has_coupons"]) == (["products"], False)


def test_a_second_watcher_costs_no_statement_and_sees_the_stock_two_seconds_later(now):
    batch, watcher = cycle.batch_on_sale(5), Api(BuyerFactory())
    sale = f"cloud/activities/{batch.activity_id}"
    pages = ["/shop/", f"/shop/s/sale/{batch.activity_id}"]

    def watch(api, query):
        shown = [Client().get(page + query) for page in pages]
        return [reply.content for reply in (*shown, *map(api.get, ("home", sale, f"{sale}/descriptions")))]

    first = watch(Api(), "")
    cycle.ordered(batch)
    with statements() as sql:
        assert watch(watcher, "?from=timeline") == first
    assert sql == []
    now[0] += 2
    assert watcher.get(sale).json()["skus"][0]["available_qty"] == "4"


def test_a_shared_reply_tells_the_time_at_which_it_is_given(now):
    moment, api = clock.now().replace(microsecond=0) + timedelta(days=3), Api()
    with clock.at(moment):
        assert datetime.fromisoformat(api.get("home")["X-Now"]) == moment
    now[0] += 1.5
    assert datetime.fromisoformat(api.get("home")["X-Now"]) == moment + timedelta(seconds=1.5)


def test_while_one_request_makes_the_home_reply_the_others_wait_for_it_or_get_the_last(monkeypatch):
    made, seen_meanwhile = iter(range(1, 9)), []

    def make_beside_another():
        seen_meanwhile.append(home._kept_home())
        return {"edition": next(made)}

    monkeypatch.setattr(home, "_home", lambda: {"edition": next(made)})
    monkeypatch.setattr(home, "sleep", lambda seconds: cache.set("home:en", {"edition": "another's"}))
    cache.set("home:en:fresh", True)
    assert home._kept_home() == {"edition": "another's"}

    cache.delete("home:en:fresh")
    monkeypatch.setattr(home, "_home", make_beside_another)
    assert [home._kept_home(), home._kept_home()] == [{"edition": 1}] * 2
    assert seen_meanwhile == [{"edition": "another's"}]


def test_a_home_reply_that_never_comes_is_made_by_whoever_waited(monkeypatch):
    monkeypatch.setattr(home, "sleep", lambda seconds: None)
    cache.set("home:en:fresh", True)
    assert home._kept_home()["sales"] == []


def test_a_sale_opens_on_the_second(now):
    batch, api = cycle.batch_on_sale(starts_in=timedelta(hours=1)), Api()
    for seconds, phase in ((-0.5, "scheduled"), (0, "running")):
        now[0] = seconds
        with clock.at(batch.sale_start_at + timedelta(seconds=seconds)):
            assert api.get(f"cloud/activities/{batch.activity_id}").json()["phase"] == phase


def test_each_language_has_its_own_reply_and_nothing_personal_or_missing_is_kept(now):
    english = Client()
    english.cookies["django_language"] = "en"
    assert 'lang="zh-hans"' in Client().get("/shop/").text
    assert 'lang="en"' in english.get("/shop/").text
    for buyer in BuyerFactory.create_batch(2):
        assert Api(buyer).get("me").json()["id"] == buyer.pk
    assert Api().get("cloud/activities/999").status_code == 404
    assert len(shared_replies._kept) == 2


def test_while_one_thread_renews_a_reply_the_others_get_the_old_one_but_not_for_long(now):
    Client().get("/shop/")
    (key,) = shared_replies._kept
    now[0] = shared_replies.USUAL_SECONDS
    assert [bool(shared_replies._usable(key)) for _thread in range(2)] == [False, True]
    now[0] += shared_replies.RENEWAL_SECONDS
    assert not shared_replies._usable(key)
