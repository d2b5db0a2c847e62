"""Signing in through the mini-program and the service account, against the loopback stand-in."""

import socket

import pytest

from apps.accounts import commands
from apps.accounts.models import User, WeChatIdentity
from apps.accounts.wechat import client
from tests.factories import BuyerFactory, funded_buyer, staff
from tests.helpers import Api, agreed, assert_consistent, by, calls_to, everything, fresh, race
from tests.payments.fixtures import link, set_up_wechat
from tests.payments.gateway.wechat import SERVICE_APP_ID
from tests.payments.gateway.wechat_apps import SECRETS, SESSION_KEY

pytestmark = pytest.mark.django_db
SILENT = "snsapi_base"


@pytest.fixture(autouse=True)
def wechat(settings, loopback):
    return set_up_wechat(settings, loopback)


@pytest.fixture
def sign_in(wechat):
    return lambda person, phone="": Api().post("auth/wechat", {"code": wechat.code(person), "phone_code": phone})


@pytest.fixture
def on_the_web(wechat):
    def visit(person, scope="snsapi_userinfo", **more):
        return Api().post("auth/wechat-web", {"code": wechat.web_code(person, scope, **more)})

    return visit


def id_in(reply):
    return reply.json()["user"]["id"]


def test_the_first_visit_creates_the_account_and_later_ones_find_it(wechat, sign_in):
    first, code = sign_in("alice", "13800138000"), {"code": wechat.code("alice")}
    again = Api().post("auth/wechat", code)
    assert first.json()["user"] == again.json()["user"]
    assert (again.json()["user"]["verified_phone"], again.json()["user"]["has_wechat"]) == ("13800138000", True)
    assert SESSION_KEY not in first.text + str(everything())
    assert Api().post("auth/wechat", code).json()["code"] == "WECHAT_BAD_CODE"


def test_a_phone_belongs_to_one_account_until_staff_release_it(sign_in):
    sign_in("alice", "13800138000")
    assert sign_in("bob", "13800138000").json()["code"] == "PHONE_TAKEN"
    assert User.objects.count() == 1
    commands.release_phone(by(staff("support")), User.objects.get(kind="buyer"), reason="The number changed hands")
    assert sign_in("bob", "13800138000").status_code == 200


def test_a_password_account_links_wechat_and_verifies_a_foreign_phone(wechat, sign_in):
    buyer = BuyerFactory()
    api = Api(buyer)
    assert api.post("me/wechat", {"code": wechat.code("alice")}).json()["has_wechat"]
    assert Api(BuyerFactory()).post("me/wechat", {"code": wechat.code("alice")}).json()["code"] == "WECHAT_TAKEN"
    assert api.post("me/wechat", {"code": wechat.code("bob")}).json()["code"] == "WECHAT_TAKEN"
    assert api.post("me/phone", {"phone_code": "852-61234567"}).json()["verified_phone"] == "+85261234567"
    wechat.token = "second"
    assert api.post("me/phone", {"phone_code": "13800138000"}).json()["code"] == "PHONE_ALREADY_VERIFIED"
    user = sign_in("alice", "13800138000").json()["user"]
    assert (user["id"], user["verified_phone"]) == (buyer.pk, "+85261234567")


def test_a_typed_phone_is_never_verified():
    api = Api(BuyerFactory())
    changes = {"name": "Name", "email": "buyer@example.com", "phone": "13800138000", "verified_phone": "13800138000"}
    assert api.patch("me", changes).json().items() >= {**changes, "verified_phone": None}.items()
    assert api.patch("me", {"name": "Other"}).json()["email"] == "buyer@example.com"
    assert api.patch("me", {"email": "nonsense"}).status_code == 400


@pytest.mark.parametrize(("error", "status"), [(40029, 400), (40226, 403), (45011, 429), (-1, 424), (502, 424)])
def test_wechats_refusals_are_passed_on_without_the_secret(wechat, sign_in, on_the_web, error, status, caplog):
    wechat.fail("sign_in", error, times=2)
    for reply in (sign_in("alice"), on_the_web("alice")):
        assert (reply.status_code, User.objects.count()) == (status, 0)
        assert not [secret for secret in SECRETS.values() if secret in reply.text + caplog.text]


def test_a_disabled_account_cannot_sign_in_under_either_app_id(sign_in, on_the_web):
    sign_in("alice")
    commands.disable_account(by(None), User.objects.get(), reason="Asked")
    refusals = {sign_in("alice").json()["code"], on_the_web("alice").json()["code"]}
    assert (refusals, User.objects.count()) == ({"ACCOUNT_DISABLED"}, 1)


def test_each_is_off_without_its_credentials(settings, sign_in, on_the_web):
    assert Api().get("auth/ways").json()["wechat_web_url"].endswith(f"/authorize?appid={SERVICE_APP_ID}")
    settings.WECHAT_APP_SECRET = settings.WECHAT_SERVICE_APP_SECRET = ""
    assert {sign_in("alice").json()["code"], on_the_web("alice").json()["code"]} == {"WECHAT_NOT_CONFIGURED"}
    assert Api().get("auth/ways").json() == {"sms": False, "sms_is_play": False, "wechat_web_url": None}


def test_the_web_sign_in_is_silent_where_nobody_can_have_another_account(settings, on_the_web):
    settings.WECHAT_APP_SECRET = ""
    first = on_the_web("alice", SILENT)
    assert id_in(on_the_web("alice", SILENT)) == id_in(first) != id_in(on_the_web("bob", SILENT))
    assert first.json()["user"].items() >= {"has_wechat_web": True, "has_wechat": False, "has_password": False}.items()


def test_a_snapshots_placeholder_visitor_gets_no_account(on_the_web):
    assert (on_the_web("ghost", is_snapshotuser=1).json()["code"], User.objects.count()) == ("WECHAT_PREVIEW", 0)


def test_a_code_of_the_other_app_id_is_refused(wechat):
    assert Api().post("auth/wechat-web", {"code": wechat.code("alice")}).json()["code"] == "WECHAT_BAD_CODE"


def test_the_unionid_joins_the_mini_programs_buyers_on_the_web(wechat, sign_in, on_the_web):
    alice, bob = id_in(sign_in("alice")), id_in(sign_in("bob"))
    wechat.followers.add("alice")
    assert id_in(on_the_web("alice", SILENT)) == alice
    assert (on_the_web("bob", SILENT).json()["code"], User.objects.count()) == ("WECHAT_CONSENT_NEEDED", 2)
    assert id_in(on_the_web("bob")) == id_in(on_the_web("bob", SILENT)) == bob


def test_a_unionid_that_comes_later_joins_the_unused_account(wechat, sign_in, on_the_web):
    wechat.gives_unionids = False
    used = link(funded_buyer(), "alice")
    unused = id_in(on_the_web("alice"))
    wechat.gives_unionids = True
    assert id_in(sign_in("alice")) == id_in(on_the_web("alice")) == used.pk
    assert User.objects.get(pk=unused).joined_into == used
    assert_consistent()


def test_a_buyer_who_began_on_the_web_is_known_to_the_mini_program(wechat, sign_in, on_the_web):
    wechat.followers.add("alice")
    assert id_in(on_the_web("alice", SILENT)) == id_in(sign_in("alice"))


def test_an_identity_without_an_app_id_takes_the_configured_one_and_another_app_ids_is_not_used(sign_in):
    imported = WeChatIdentity.objects.create(user=BuyerFactory(), openid="o1-alice")
    foreign = WeChatIdentity.objects.create(user=BuyerFactory(), openid="o1-bob", app_id="wx-earlier")
    assert (id_in(sign_in("alice")), fresh(imported).app_id) == (imported.user_id, client.mini_program().id)
    assert id_in(sign_in("bob")) != foreign.user_id


def test_linking_takes_over_the_account_that_a_first_visit_made_but_not_one_in_use(wechat, on_the_web):
    buyer = funded_buyer()
    on_the_web("alice")
    assert Api(buyer).post("me/wechat-web", {"code": wechat.web_code("alice")}).json()["has_wechat_web"]
    assert id_in(on_the_web("alice")) == buyer.pk
    in_use = link(funded_buyer(), "bob", "service_account")
    in_use.set_unusable_password(), in_use.save()
    assert Api(BuyerFactory()).post("me/wechat-web", {"code": wechat.web_code("bob")}).json()["code"] == "WECHAT_TAKEN"
    assert_consistent()


def test_asking_who_pays_links_nobody(wechat):
    assert Api(BuyerFactory()).post("me/wechat-payer", {"code": wechat.web_code("alice")}).json()["payer"]
    assert not WeChatIdentity.objects.exists()


def test_unlinking_holds_the_balance_and_leaves_a_way_in(on_the_web):
    only_wechat = User.objects.get(pk=id_in(on_the_web("alice")))
    assert Api(only_wechat).post("me/unlink-wechat").json()["code"] == "LAST_WAY_IN"
    buyer = link(funded_buyer(), "bob", "service_account")
    other_device = Api(buyer)
    assert not Api(buyer).post("me/unlink-wechat").json()["user"]["has_wechat_web"]
    assert (other_device.get("me").status_code, bool(Api(buyer).get("wallet").json()["held_until"])) == (401, True)


def test_staff_unlink_an_account_with_money_only_with_a_second_person(on_the_web):
    buyer = link(funded_buyer(), "bob", "service_account")
    agreed(commands.wechat.unlink_wechat, by(staff("support")), buyer, reason="Lost the phone")
    assert id_in(on_the_web("bob")) != buyer.pk


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_two_first_visits_at_once_make_one_account(sign_in):
    replies = race([lambda: sign_in("alice", "13800138000")] * 4)
    assert ({reply.status_code for reply in replies}, User.objects.count()) == ({200}, 1)


def test_a_wechat_that_does_not_answer_is_left_alone_for_a_while(settings, monkeypatch, sign_in):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.WECHAT_API_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert {sign_in("alice").json()["code"] for _attempt in range(5)} == {"WECHAT_UNAVAILABLE"}
        assert calls_to(silent) == 2
