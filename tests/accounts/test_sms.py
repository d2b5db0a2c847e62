"""SMS codes, through both providers' own SDKs."""

import pytest

from apps.accounts.models import SmsCode, User
from apps.accounts.sms import senders
from apps.accounts.sms.checks import sms_settings
from tests.factories import PASSWORD, BuyerFactory, funded_buyer
from tests.helpers import Api, everything, fresh, race
from tests.payments.fixtures import set_up_sms

pytestmark = pytest.mark.django_db
both_providers = pytest.mark.parametrize("sms", ["aliyun", "tencent"], indirect=True)
PHONE, OTHER = "13800138000", "13900139000"


@pytest.fixture(autouse=True)
def sms(request, settings, loopback):
    return set_up_sms(settings, loopback, getattr(request, "param", "tencent"))


def ask(phone=PHONE, address="127.0.0.1"):
    return Api().post("auth/sms-codes", {"phone": phone}, REMOTE_ADDR=address)


def proof(sms, phone=PHONE):
    assert ask(phone).status_code == 200
    return {"phone": phone, "code": sms.last_code(phone)}


def wrong(typed):
    return {**typed, "code": f"{(int(typed['code']) + 1) % 10**6:06}"}


def refusal(reply):
    return reply.status_code, reply.json()["code"]


@both_providers
def test_a_code_makes_an_account_once_and_later_ones_find_it(sms, time):
    assert ask("+86 138-0013-8000").json() == {"expires_in": 300, "retry_after": 60, "play_code": None}
    code = sms.last_code(PHONE)
    assert f"'{code}'" not in str(everything())
    first = Api().post("auth/sms", {"phone": PHONE, "code": f" {code[:3]} {code[3:]}"}).json()["user"]
    assert (first["verified_phone"], first["has_password"]) == (PHONE, False)
    assert refusal(Api().post("auth/sms", {"phone": PHONE, "code": code})) == (400, "SMS_CODE_EXPIRED")
    time.skip(minutes=1)
    assert Api().post("auth/sms", proof(sms)).json()["user"] == first
    assert (bool(User.objects.get().last_login), str(User.objects.get())[:12]) == (True, "138****8000 ")


def test_a_code_is_for_its_number_and_five_minutes(sms, time):
    typed = proof(sms)
    assert Api().post("auth/sms", {**typed, "phone": OTHER}).status_code == 400
    time.skip(minutes=5)
    assert (refusal(Api().post("auth/sms", typed)), User.objects.count()) == ((400, "SMS_CODE_EXPIRED"), 0)


def test_a_late_code_works_and_ends_the_newer_one(sms, time):
    late = proof(sms)
    time.skip(minutes=1)
    newer = proof(sms)
    assert [Api().post("auth/sms", typed).status_code for typed in (late, newer)] == [200, 400]


@pytest.mark.parametrize(("tries", "status"), [(4, 200), (5, 400)])
def test_five_wrong_tries_end_a_code(sms, tries, status):
    typed = proof(sms)
    assert {Api().post("auth/sms", wrong(typed)).json()["code"] for _try in range(tries)} == {"WRONG_SMS_CODE"}
    assert Api().post("auth/sms", typed).status_code == status


@pytest.mark.parametrize("phone", ["1380013800", "0571-88881234", "+12135550100", "abc", ""])
def test_only_a_mainland_mobile_gets_one(sms, phone):
    assert (ask(phone).status_code, sms.texts) == (400, [])


def test_one_number_gets_one_a_minute_five_an_hour_and_ten_a_day(sms, time):
    def waits(minutes):
        replies = []
        for address in range(6):
            replies.append(ask(address=f"10.0.0.{address}").json())
            time.skip(minutes=minutes)
        return [round(reply["details"]["retry_after"] / 60) for reply in replies if "code" in reply]

    assert waits(1) == [55]
    time.skip(hours=1)
    assert waits(1) == [24 * 60 - 71]
    time.skip(days=1)
    assert (waits(0), len(sms.texts)) == ([1] * 5, 11)


def test_one_address_and_one_day_have_limits(sms, settings, time):
    settings.SMS_CODES_AN_HOUR_FROM_ONE_ADDRESS, settings.SMS_CODES_A_DAY = 2, 3
    numbers = (f"1380013800{n}" for n in range(9))
    assert [ask(next(numbers)).json().get("code") for _try in range(3)] == [None, None, "SMS_ADDRESS_LIMIT"]
    assert [ask(next(numbers), "10.0.0.2").json().get("code") for _try in range(2)] == [None, "SMS_DAILY_LIMIT"]
    time.skip(days=1)
    assert (ask(next(numbers)).status_code, len(sms.texts)) == (200, 4)


@both_providers
def test_a_providers_refusal_costs_the_buyer_no_try(sms, settings):
    sms.fail("send", "limit")
    assert refusal(ask()) == (429, "SMS_TOO_SOON")
    settings.SMS["KEY_SECRET"] = "mistyped"
    assert (refusal(ask()), SmsCode.objects.count(), sms.texts) == ((424, "SMS_UNAVAILABLE"), 0, [])


@both_providers
def test_a_code_whose_sending_got_no_answer_is_not_repeated_and_works(sms, monkeypatch, caplog):
    monkeypatch.setattr(senders, "TIMEOUT_SECONDS", 0.3)
    sms.fail("send", "timeout")
    assert (refusal(ask()), len(sms.texts)) == ((424, "SMS_UNCERTAIN"), 1)
    assert Api().post("auth/sms", {"phone": PHONE, "code": sms.last_code(PHONE)}).status_code == 200
    assert PHONE not in caplog.text


def test_a_forgotten_password_is_set_anew_and_the_number_then_serves_as_a_username(sms):
    buyer, typed = BuyerFactory(verified_phone=PHONE), proof(sms)
    thief = Api(buyer)
    assert refusal(Api().post("auth/sms-password", {**typed, "new_password": "123"})) == (400, "WEAK_PASSWORD")
    assert Api().post("auth/sms-password", {**typed, "new_password": "a new phrase"}).json()["user"]["id"] == buyer.pk
    tries = [(buyer.username, PASSWORD), (buyer.username, "a new phrase"), ("138 0013 8000", "a new phrase")]
    logins = [Api().post("auth/login", {"username": name, "password": password}) for name, password in tries]
    assert [reply.status_code for reply in (thief.get("me"), *logins)] == [401, 401, 200, 200]
    assert refusal(Api().post("auth/register", {"username": PHONE, "password": PASSWORD})) == (409, "USERNAME_TAKEN")


def test_a_number_that_was_only_typed_opens_no_account(sms):
    squatter, typed = BuyerFactory(username=PHONE, phone=PHONE), proof(sms)
    assert refusal(Api().post("auth/sms-password", {**typed, "new_password": "a new phrase"})) == (409, "PHONE_UNKNOWN")
    assert Api().post("auth/sms", typed).json()["user"]["id"] != squatter.pk


def test_a_disabled_account_stays_shut(sms):
    BuyerFactory(verified_phone=PHONE, is_active=False)
    typed = {**proof(sms), "new_password": "a new phrase"}
    assert {refusal(Api().post(route, typed)) for route in ("auth/sms", "auth/sms-password")} == {
        (403, "ACCOUNT_DISABLED")
    }
    assert refusal(Api(BuyerFactory()).post("me/sms-phone", typed)) == (409, "PHONE_TAKEN")


def test_a_first_number_holds_nothing_but_a_change_holds_the_balance_and_signs_other_devices_out(sms):
    buyer = funded_buyer()
    other_device = Api(buyer)
    Api(buyer).post("me/sms-phone", proof(sms))
    assert other_device.get("wallet").json()["held_until"] is None
    Api(buyer).post("me/sms-phone", proof(sms, OTHER))
    assert (fresh(buyer).verified_phone, fresh(buyer).phone, buyer.resets.count()) == (OTHER, OTHER, 1)
    assert (other_device.get("me").status_code, bool(Api(buyer).get("wallet").json()["held_until"])) == (401, True)


def test_an_install_without_a_provider_says_so(settings):
    assert (Api().get("auth/ways").json()["sms"], sms_settings()) == (True, [])
    settings.SMS["SIGN_NAME"] = ""
    assert (Api().get("auth/ways").json()["sms"], refusal(ask())) == (False, (409, "SMS_NOT_CONFIGURED"))
    assert "SMS_SIGN_NAME" in sms_settings()[0].msg
    settings.SMS["PROVIDER"] = "huawei"
    assert sms_settings()[0].id == "accounts.E001"


def test_codes_are_pruned_once_they_no_longer_count(sms, settings, time):
    settings.KEEP_DAYS = 30
    proof(sms)
    time.advance(hours=23)
    assert SmsCode.objects.count() == 1
    time.advance(hours=2)
    assert SmsCode.objects.count() == 0


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_requests_at_once_send_one_code_use_it_once_and_get_five_guesses(sms):
    assert sorted(reply.status_code for reply in race([ask] * 4)) == [200, 429, 429, 429]
    typed = {"phone": PHONE, "code": sms.last_code(PHONE)}
    assert sorted(reply.status_code for reply in race([lambda: Api().post("auth/sms", typed)] * 4)) == [200, *[400] * 3]
    guess = wrong(proof(sms, OTHER))
    verdicts = [reply.json()["code"] for reply in race([lambda: Api().post("auth/sms", guess)] * 8)]
    assert verdicts.count("WRONG_SMS_CODE") == 5
