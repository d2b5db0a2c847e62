"""Limits of size and rate, on every API root and on the pages that need no account."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import Client, RequestFactory
from django_redis.cache import RedisCache

from apps.core.api import counting
from apps.core.api.rates import PageRate, Rate
from apps.core.api.sizes import MAX_UPLOAD_BYTES
from tests.crashes import processes
from tests.factories import PASSWORD, BuyerFactory, superuser
from tests.helpers import Api, fresh, signed_in, skip_unless

pytestmark = pytest.mark.django_db

MEGABYTE = 1024 * 1024
WRITES = [
    "/api/v1/auth/login",
    "/api/v1/cloud/purchases",
    "/api/v1/payment-callbacks/wechat",
    "/api/field/v1/barcodes",
    "/api/pda/v1/barcodes",
    "/api/platform/v1/operations/exports",
    "/admin/login/",
    "/merchant/login/",
    "/t/ABC",
]
LISTS = {
    "/api/v1/products": "page_size",
    "/api/field/v1/records": "page_size",
    "/api/pda/v1/inbound-plans": "pageSize",
    "/api/platform/v1/operations": "pageSize",
}
PAGES = ["/t/ABC", "/shop/", "/field/", "/pda/", "/admin/login/", "/merchant/", "/reset/a/b/", "/evidence/1"]
FILES = [f"/images/{'a' * 32}.jpg", "/api/v1/field-photos/A", "/operation-results/a"]


def chunked(body, terminated=True):
    """What a server hands over for a body in chunks: the bytes, and no length."""
    stream = {"wsgi.input": io.BytesIO(body), "wsgi.input_terminated": terminated}
    return {"HTTP_TRANSFER_ENCODING": "chunked", "CONTENT_LENGTH": "", "CONTENT_TYPE": "application/json", **stream}


@pytest.mark.parametrize("path", WRITES)
@pytest.mark.parametrize(("kind", "limit"), [("application/json", MEGABYTE), ("multipart/form-data", MAX_UPLOAD_BYTES)])
def test_a_body_that_is_announced_as_too_large_is_refused_unread(client, path, kind, limit):
    reply = client.generic("POST", path, CONTENT_TYPE=kind, CONTENT_LENGTH=str(limit + 1))
    assert (reply.status_code, str(limit) in reply.text) == (413, True)


@pytest.mark.parametrize("path", WRITES)
def test_a_body_in_chunks_is_read_only_as_far_as_the_limit(client, path):
    sent = chunked(b" " * 2 * MEGABYTE)
    assert client.generic("POST", path, **sent).status_code == 413
    assert sent["wsgi.input"].tell() == MEGABYTE + 1


def test_a_body_at_the_limit_is_taken_whole_or_in_chunks():
    buyer = BuyerFactory()
    api = Api(buyer, "")
    assert (
        api.generic("PATCH", "/api/v1/me", b'{"name": "Whole"}'.rjust(MEGABYTE), "application/json").data["name"]
        == "Whole"
    )
    assert (
        api.generic(
            "PATCH", "/api/v1/me", content_type="application/json", **chunked(b'{"name": "Chunks"}'.rjust(MEGABYTE))
        ).status_code
        == 200
    )
    assert fresh(buyer).name == "Chunks"


def test_chunks_that_the_server_does_not_join_are_refused_rather_than_taken_for_no_body(client):
    reply = client.generic("POST", "/api/v1/auth/login", **chunked(b"{}", terminated=False))
    assert (reply.status_code, reply.json()["code"]) == (411, "LENGTH_REQUIRED")


@pytest.mark.parametrize(("path", "size"), LISTS.items())
def test_a_page_has_at_most_a_hundred_rows(path, size):
    api = Api(superuser(), "")
    assert api.get(path, {size: 100}).status_code == 200
    for name, value in [(size, 101), (size, 0), (size, "many"), ("page", 0), ("page", "last")]:
        reply = api.get(path, {name: value})
        assert (reply.status_code, list(reply.json()["details"])) == (400, [name])


@pytest.fixture
def two_a_minute(monkeypatch, settings):
    """With no reserve. Gives the clock, 45 seconds into a minute."""
    settings.CROWD_RESERVE = 0
    now = [60_000_045]
    monkeypatch.setattr(Rate, "THROTTLE_RATES", dict.fromkeys(("user", "sign_in", "page"), "2/min"))
    monkeypatch.setattr(Rate, "timer", lambda self: now[0])
    return now


def assert_third_is_refused(ask):
    first, second, third = ask(), ask(), ask()
    assert first.status_code == second.status_code != 429
    assert (third.status_code, third["Retry-After"]) == (429, "15")
    return third


@pytest.mark.parametrize("path", LISTS)
def test_an_account_is_counted_across_its_tokens_until_the_next_minute(path, two_a_minute):
    refusal = assert_third_is_refused(lambda: Api(superuser(), "").get(path))
    assert refusal.json() == {"code": "THROTTLED", "message": "Too many requests. Try again in 15 seconds."}
    assert Api(superuser("another"), "").get(path).status_code == 200
    two_a_minute[0] += 15
    assert Api(superuser(), "").get(path).status_code == 200


@pytest.mark.parametrize("path", [*LISTS, "/api/v1/trace/ABC", "/api/docs/", *PAGES, *FILES])
def test_without_an_account_the_address_is_counted_whatever_it_claims(path, two_a_minute):
    claimed = (f"10.0.0.{number}" for number in range(3))
    assert_third_is_refused(lambda: Client().get(path, headers={"X-Forwarded-For": next(claimed)}))
    assert Client().get(path, REMOTE_ADDR="192.0.2.7").status_code != 429


@pytest.mark.parametrize("path", list(LISTS)[1:])
def test_requests_with_a_wrong_token_or_without_permission_count_too(path, two_a_minute):
    assert_third_is_refused(lambda: Client().get(path, headers={"Authorization": "Bearer guess"}))
    buyer = Api(BuyerFactory(), "")
    assert_third_is_refused(lambda: buyer.get(path))


@pytest.mark.parametrize(
    "path", ["/admin/login/", "/merchant/login/", "/api/v1/auth/login", "/api/field/v1/auth/login"]
)
def test_passwords_share_one_tighter_limit_at_every_door(path, two_a_minute, client):
    Rate.THROTTLE_RATES.update(user="99/min", page="99/min")
    for name in ("one", "two"):
        assert Api().post("auth/login", {"username": name, "password": PASSWORD}).status_code == 401
    assert client.post(path, {"username": "three", "password": PASSWORD}).status_code == 429
    assert client.get("/admin/login/").status_code == 200


def test_staff_at_work_monitors_and_providers_are_not_counted(two_a_minute, client):
    staff = signed_in(superuser())
    for _ in range(3):
        assert staff.get("/admin/jsi18n/").status_code == client.get("/healthz").status_code == 200
        assert client.post("/api/v1/payment-callbacks/wechat").status_code == 404


def test_requests_at_the_same_moment_cannot_pass_the_limit(two_a_minute):
    request = RequestFactory().get("/")
    with ThreadPoolExecutor(16) as pool:
        assert sum(pool.map(lambda _: PageRate().allow_request(request, None), range(200))) == 2


@pytest.fixture
def redis(tmp_path, monkeypatch):
    skip_unless(not processes.missing("redis-server"), "needs redis-server and setpriv")
    server = processes.redis(tmp_path)
    server.start()
    monkeypatch.setattr(counting, "cache", RedisCache(f"redis://{server.port}/0", {}))
    yield server
    server.kill()


def test_redis_counts_requests_at_the_same_moment_and_forgets_them_later(two_a_minute, redis):
    test_requests_at_the_same_moment_cannot_pass_the_limit(two_a_minute)
    [key] = counting.cache.keys("rate:*")
    assert (counting.cache.get(key), counting.cache.ttl(key) in range(1, 76)) == (200, True)


def test_a_process_counts_a_senders_first_requests_alone_and_then_tells_the_others(redis):
    assert [counting.count("sender", 60, alone=2) for _ in range(2)] == [1, 2]
    assert counting.cache.keys("*") == []
    assert [counting.count("sender", 60, alone=2) for _ in range(2)] == [3, 4]
    counting.forget_counts()  # As another process.
    assert [counting.count("sender", 60, alone=2) for _ in range(4)] == [1, 2, 7, 8]


def test_while_redis_is_down_requests_pass(two_a_minute, redis, client):
    redis.kill()
    assert {client.get(path).status_code for path in ("/api/v1/clock", "/shop/") * 3} == {200}


def test_the_schema_states_the_limits(client):
    paths = client.get("/api/schema/?format=json", headers={"Accept-Language": "en"}).json()["paths"]
    login, upload = paths["/api/v1/auth/login"]["post"], paths["/api/field/v1/evidence"]["post"]
    assert "60/min" in login["responses"]["429"]["description"]
    assert "600/min" in upload["responses"]["429"]["description"]
    assert str(MEGABYTE) in login["responses"]["413"]["description"]
    assert str(MAX_UPLOAD_BYTES) in upload["responses"]["413"]["description"]
    for path, size in LISTS.items():
        assert [item["schema"]["maximum"] for item in paths[path]["get"]["parameters"] if item["name"] == size] == [100]
