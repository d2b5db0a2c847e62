"""A buyer who arrives in two ways ends with one account."""

import pytest

from apps.accounts import commands
from apps.accounts.models import User
from apps.core.defaults import BusinessDefaults
from apps.core.switches.models import Switch
from apps.core.switches.state import forget_switches
from apps.orders.models import Address, CartLine
from tests.cloud import cycle
from tests.factories import PASSWORD, BuyerFactory, fund, funded_buyer
from tests.helpers import Api, assert_consistent, by, corrupt, fresh, named_by, race, refused
from tests.orders import shop
from tests.payments.fixtures import gateway, link, set_up_sms, set_up_wechat  # noqa: F401

pytestmark = pytest.mark.django_db
PHONE = "13800138000"


@pytest.fixture
def wechat(settings, loopback):
    return set_up_wechat(settings, loopback)


@pytest.fixture
def code(settings, loopback, time):
    sms = set_up_sms(settings, loopback)

    def typed():
        time.skip(minutes=1)
        Api().post("auth/sms-codes", {"phone": PHONE})
        return {"phone": PHONE, "code": sms.last_code(PHONE)}

    return typed


def user_in(reply):
    return User.objects.get(pk=reply.json()["user"]["id"])


def through_wechat(wechat, person="alice"):
    return user_in(Api().post("auth/wechat-web", {"code": wechat.web_code(person, "snsapi_userinfo")}))


def test_wechat_first_and_sms_later(wechat, code):
    buyer = through_wechat(wechat)
    Api(buyer).post("me/sms-phone", code())
    assert user_in(Api().post("auth/sms", code())) == buyer


def test_sms_first_and_wechat_later_with_what_was_put_in_the_cart_meanwhile(wechat, code):
    regular, (both, only_new) = fund(user_in(Api().post("auth/sms", code())), "5.00"), (shop.goods(), shop.goods())
    newcomer = through_wechat(wechat)
    for buyer, sku, quantity in ((regular, both, 2), (newcomer, both, 1), (newcomer, only_new, 3)):
        Api(buyer).post("cart", {"sku_id": sku.pk, "quantity": quantity})
    usual, typed_now = (Api(buyer).post("addresses", cycle.ADDRESS).json()["id"] for buyer in (regular, newcomer))
    old_session = Api(newcomer)
    assert user_in(old_session.post("me/sms-phone", code())) == through_wechat(wechat) == regular
    assert dict(CartLine.objects.filter(user=regular).values_list("sku", "quantity")) == {both.pk: 2, only_new.pk: 3}
    assert dict(Address.objects.filter(user=regular).values_list("pk", "is_default")) == {usual: True, typed_now: False}
    assert (old_session.get("me").status_code, Api(regular).get("wallet").json()["held_until"]) == (401, None)
    with refused("ILLEGAL_STATE"):
        commands.enable_account(by(None), newcomer)
    assert_consistent()


def test_the_mini_programs_phone_button_finds_the_account_too(wechat, code):
    regular = user_in(Api().post("auth/sms", code()))
    newcomer = user_in(Api().post("auth/wechat", {"code": wechat.code("alice")}))
    joined = Api(newcomer).post("me/phone", {"phone_code": PHONE}).json()
    assert Api().get("me", HTTP_AUTHORIZATION=f"Bearer {joined['token']}").json()["id"] == joined["id"] == regular.pk
    regular.wechat_identities.all().delete()
    assert user_in(Api().post("auth/wechat", {"code": wechat.code("alice"), "phone_code": PHONE})) == regular


def test_a_password_keeps_working_whichever_account_stays(code):
    regular, registered = fund(user_in(Api().post("auth/sms", code())), "5.00"), BuyerFactory()
    assert user_in(Api(registered).post("me/sms-phone", code())) == regular
    assert user_in(Api().post("auth/login", {"username": registered.username, "password": PASSWORD})) == regular
    assert_consistent()


def test_an_account_in_use_takes_the_number_from_one_that_only_signed_in(code):
    bare, regular = user_in(Api().post("auth/sms", code())), funded_buyer()
    assert user_in(Api(regular).post("me/sms-phone", code())) == fresh(bare).joined_into == regular
    assert_consistent()


def test_a_numbers_earlier_owner_never_gets_into_the_new_owners_account(wechat, code):
    earlier, regular = through_wechat(wechat), funded_buyer()
    corrupt(earlier, verified_phone=PHONE)
    assert Api(regular).post("me/sms-phone", code()).json()["code"] == "PHONE_TAKEN"
    assert through_wechat(wechat) == earlier


def test_two_accounts_in_use_stay_apart_and_the_code_can_still_open_the_other(code):
    holder, typed = fund(BuyerFactory(verified_phone=PHONE), "5.00"), code()
    assert Api(funded_buyer()).post("me/sms-phone", typed).json()["code"] == "PHONE_TAKEN"
    assert user_in(Api().post("auth/sms", typed)) == holder


def test_so_an_account_from_wechat_shows_its_phone_before_its_first_order_or_top_up(wechat, code, gateway):  # noqa: F811
    api = Api(newcomer := through_wechat(wechat))
    order = {
        "lines": [{"sku_id": shop.goods().pk, "quantity": 1}],
        "address_id": api.post("addresses", cycle.ADDRESS).json()["id"],
    }
    attempts = (("group-orders", order), ("wallet/top-ups", {"amount": "1.00", "method": "alipay_qr"}))
    assert {api.post(*attempt).json()["code"] for attempt in attempts} == {"PHONE_REQUIRED"}
    corrupt(BusinessDefaults.load(), requires_verified_phone=False)
    assert api.post(*attempts[1]).status_code == 201
    corrupt(BusinessDefaults.load(), requires_verified_phone=True)
    assert (api.post(*attempts[0]).status_code, fresh(newcomer).verified_phone) == (201, None)


@pytest.mark.parametrize("kept", ["its way in", "money"])
def test_verify_finds_a_joined_account_that_kept_something(kept):
    old = fund(BuyerFactory(), "1.00") if kept == "money" else link(BuyerFactory(), "alice")
    corrupt(old, joined_into=BuyerFactory(), is_active=False, password="!")
    assert named_by("joined_accounts_keep_nothing") == [old]


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_two_newcomers_at_once_cannot_both_join(wechat):
    regular = fund(BuyerFactory(verified_phone=PHONE), "5.00")
    apis = [Api(through_wechat(wechat, person)) for person in ("alice", "bob")]
    replies = race([lambda api=api: api.post("me/phone", {"phone_code": PHONE}) for api in apis])
    assert (sorted(reply.status_code for reply in replies), regular.wechat_identities.count()) == ([200, 409], 1)
    assert_consistent()


def test_buyers_without_a_password_can_sign_in_during_maintenance(wechat, code):
    corrupt(Switch.objects.get(code=Switch.Code.WRITING), status=Switch.Status.OFF)
    forget_switches()
    by_sms = user_in(Api().post("auth/sms", code()))
    assert (through_wechat(wechat).is_active, Api(by_sms).post("me/sms-phone", code()).status_code) == (True, 503)
