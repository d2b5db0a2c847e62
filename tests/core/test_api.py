import pytest

from tests.factories import BuyerFactory
from tests.helpers import Api

pytestmark = pytest.mark.django_db


@pytest.fixture
def api():
    return Api(BuyerFactory())


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b"{", 400, "PARSE_ERROR"),
        (b"[]", 400, "PARSE_ERROR"),
        (b'{"confirmation_token": NaN}', 400, "PARSE_ERROR"),
        (b'{"confirmation_token": "\\ud800"}', 400, "PARSE_ERROR"),
        (b"\xff\xfe", 400, "PARSE_ERROR"),
        (b"[" * 100_000, 400, "PARSE_ERROR"),
        (b'{"confirmation_token": "a\\u0000"}', 400, "INVALID_INPUT"),
        (b'{"confirmation_token": {"a": 1}}', 400, "INVALID_INPUT"),
        (b'{"confirmation_token": "x", "version": "new"}', 400, "INVALID_INPUT"),
        (b'{"confirmation_token": "' + b"x" * 1024 * 1024 + b'"}', 413, "BODY_TOO_LARGE"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_body_gets_a_code_and_a_message(api, body, status, code):
    reply = api.post("cloud/purchases", body, content_type="application/json")
    assert (reply.status_code, reply.json()["code"], bool(reply.json()["message"])) == (status, code, True)


@pytest.mark.parametrize("key", ["", "a b", "x" * 129, "é"])
def test_a_write_needs_a_usable_idempotency_key(api, key):
    assert api.post("cloud/purchases", key=key).json()["code"] == "IDEMPOTENCY_KEY_REQUIRED"


@pytest.mark.parametrize("path", ["nowhere", "orders/1", "orders/" + "9" * 30, "orders?page=5"])
def test_what_does_not_exist_is_a_json_404(api, path):
    reply = api.get(path)
    assert (reply.status_code, reply.json()["code"]) == (404, "NOT_FOUND")


def test_messages_are_chinese_unless_asked_otherwise(client):
    assert client.get("/api/v1/nowhere").json()["message"].startswith("记录不存在")
    assert (
        client.get("/api/v1/nowhere", headers={"Accept-Language": "en-GB"}).json()["message"].startswith("There is no")
    )


def test_health_and_docs_need_no_sign_in_and_no_other_host(client):
    assert client.get("/healthz").json() == {"status": "ok", "outbox_lag_seconds": 0, "failed_postings": 0}
    assert "https://" not in client.get("/api/docs/").text


def test_a_reply_is_json_whatever_the_client_says_it_accepts(api):
    assert api.get("wallet?format=xml", headers={"Accept": "image/*"}).json()["balance"] == "0.00"


def test_a_filter_does_not_tell_whether_an_id_exists(api):
    assert api.get("cloud/purchases", {"order": 999}).json()["results"] == []
    assert api.get("cloud/purchases", {"order": 2**63}).json()["code"] == "INVALID_INPUT"
