"""Against a loopback stand-in for the mini-program API."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from apps.accounts.commands import disable_account, release_phone
from apps.accounts.models import User
from apps.accounts.wechat import client
from tests.factories import BuyerFactory, staff
from tests.helpers import Api, by, calls_to, everything, race

pytestmark = pytest.mark.django_db(transaction=True)
SECRET, SESSION_KEY = "app-secret-value", "session-key-value"


class MiniProgram(BaseHTTPRequestHandler):
    """A code `alice.1` identifies alice, once. A phone code is the number. `error.N` gives that error."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        name, _dot, rest = query["js_code"].partition(".")
        if name == "error" or query["secret"] != SECRET:
            return self.answer(errcode=int(rest))
        if query["js_code"] in self.server.used:
            return self.answer(errcode=40163)
        self.server.used.add(query["js_code"])
        return self.answer(openid=f"openid-{name}", session_key=SESSION_KEY)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/cgi-bin/stable_token":
            return self.answer(access_token=self.server.token, expires_in=7200)
        if not self.path.endswith(f"access_token={self.server.token}"):
            return self.answer(errcode=40001)
        country, _dash, number = body["code"].rpartition("-")
        return self.answer(errcode=0, phone_info={"countryCode": int(country or 86), "purePhoneNumber": number})

    def answer(self, **reply):
        self.send_response(502 if reply.get("errcode") == 502 else 200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def wechat(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), MiniProgram) as server:
        server.used, server.token = set(), "first"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        settings.WECHAT_API_URL = f"http://127.0.0.1:{server.server_port}"
        settings.WECHAT_APP_ID, settings.WECHAT_APP_SECRET = "wx-app", SECRET
        yield server
        server.shutdown()


def sign_in(code, phone=""):
    return Api().post("auth/wechat", {"code": code, "phone_code": phone})


def test_the_first_visit_creates_the_account_and_later_ones_find_it():
    first, again = sign_in("alice.1", "13800138000"), sign_in("alice.2")
    assert first.json()["user"] == again.json()["user"]
    assert (again.json()["user"]["verified_phone"], again.json()["user"]["has_wechat"]) == ("13800138000", True)
    assert SESSION_KEY not in first.text + str(everything())
    assert sign_in("alice.2").json()["code"] == "WECHAT_BAD_CODE"


def test_a_phone_belongs_to_one_account_until_staff_release_it():
    sign_in("alice.1", "13800138000")
    assert sign_in("bob.1", "13800138000").json()["code"] == "PHONE_TAKEN"
    assert User.objects.count() == 1
    release_phone(by(staff("support")), User.objects.get(kind="buyer"), reason="The number changed hands")
    assert sign_in("bob.2", "13800138000").status_code == 200


def test_a_password_account_links_wechat_and_verifies_a_foreign_phone(wechat):
    buyer = BuyerFactory()
    api = Api(buyer)
    assert api.post("me/wechat", {"code": "alice.1"}).json()["has_wechat"]
    assert Api(BuyerFactory()).post("me/wechat", {"code": "alice.2"}).json()["code"] == "WECHAT_TAKEN"
    assert api.post("me/phone", {"phone_code": "852-61234567"}).json()["verified_phone"] == "+85261234567"
    wechat.token = "second"
    assert api.post("me/phone", {"phone_code": "13800138000"}).json()["code"] == "PHONE_ALREADY_VERIFIED"
    user = sign_in("alice.3", "13800138000").json()["user"]
    assert (user["id"], user["verified_phone"]) == (buyer.pk, "+85261234567")


def test_a_typed_phone_is_never_verified():
    api = Api(BuyerFactory())
    changes = {"name": "Name", "email": "buyer@example.com", "phone": "13800138000", "verified_phone": "13800138000"}
    assert api.patch("me", changes).json().items() >= {**changes, "verified_phone": None}.items()
    assert api.patch("me", {"name": "Other"}).json()["email"] == "buyer@example.com"
    assert api.patch("me", {"email": "nonsense"}).status_code == 400


@pytest.mark.parametrize(("error", "status"), [(40029, 400), (40226, 403), (45011, 429), (-1, 424), (502, 424)])
def test_wechats_refusals_are_passed_on_without_the_secret(error, status, caplog):
    reply = sign_in(f"error.{error}")
    assert (reply.status_code, User.objects.count()) == (status, 0)
    assert SECRET not in reply.text + caplog.text


def test_a_disabled_account_cannot_sign_in():
    sign_in("alice.1")
    disable_account(by(None), User.objects.get(), reason="Asked")
    assert sign_in("alice.2").json()["code"] == "ACCOUNT_DISABLED"


def test_it_is_off_without_credentials(settings):
    settings.WECHAT_APP_SECRET = ""
    assert sign_in("alice.1").json()["code"] == "WECHAT_NOT_CONFIGURED"


@pytest.mark.mariadb
def test_two_first_visits_at_once_make_one_account():
    replies = race([lambda number=number: sign_in(f"alice.{number}", "13800138000") for number in range(4)])
    assert ({reply.status_code for reply in replies}, User.objects.count()) == ({200}, 1)


def test_a_wechat_that_does_not_answer_is_left_alone_for_a_while(settings, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.WECHAT_API_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert {sign_in("alice.1").json()["code"] for _attempt in range(5)} == {"WECHAT_UNAVAILABLE"}
        assert calls_to(silent) == 2
