from base64 import b32decode
from importlib import import_module
from io import StringIO

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key

from apps.accounts import commands
from apps.accounts.models import Authenticator
from apps.core.models import AuditLog
from tests.accounts.codes import WRONG, enrolled
from tests.factories import PASSWORD, BuyerFactory, FarmFactory, MerchantFactory, staff, superuser
from tests.fulfillment.deliveries import packer
from tests.helpers import Api, by, everything, refused, signed_in

pytestmark = pytest.mark.django_db
PAGE = "/admin/two-step/"


def by_api(user, root="/api/v1/", **more):
    return Api(root=root).post("auth/login", {"username": user.username, "password": PASSWORD, **more})


def by_page(user, site="admin", **more):
    client = Client()
    client.post(f"/{site}/login/", {"username": user.username, "password": PASSWORD, **more})
    return client.get(f"/{site}/").status_code == 200


def test_turning_it_on_needs_the_password_and_a_code_and_ends_other_sessions():
    user = staff("operator")
    client, elsewhere, api = signed_in(user), signed_in(user), Api(user)
    key = b32decode(client.get(PAGE).context["secret"])
    assert "is not correct" in client.post(PAGE, {"password": "guess", "code": totp(key)}).text
    assert "code is wrong" in client.post(PAGE, {"password": PASSWORD, "code": WRONG}).text
    assert not TOTPDevice.objects.exists()
    assert client.post(PAGE, {"password": PASSWORD, "code": totp(key)}).status_code == 302
    assert [reply.status_code for reply in (client.get(PAGE), elsewhere.get(PAGE), api.get("me"))] == [200, 302, 401]
    assert "secret" not in client.get(PAGE).context
    assert key.hex() not in str(list(AuditLog.objects.values_list()))

    assert "code is wrong" in client.post(PAGE, {"password": PASSWORD, "code": WRONG}).text
    assert client.post(PAGE, {"password": PASSWORD, "code": totp(key, drift=1)}).status_code == 302
    assert by_page(user)


@pytest.mark.parametrize("site", ["admin", "merchant"])
def test_the_sign_in_page_wants_a_code_that_was_not_used_yet(site):
    user = staff() if site == "admin" else BuyerFactory(kind="merchant", merchant=MerchantFactory())
    code = enrolled(user)
    tries = ("", WRONG, f"{code[:3]} {code[3:]}", code)
    assert [by_page(user, site, code=typed) for typed in tries] == [False, False, True, False]


@pytest.mark.parametrize("root", ["/api/v1/", "/api/field/v1/"])
def test_the_api_wants_it_too(root):
    user = staff()
    code = enrolled(user)
    assert by_api(user, root).json()["code"] == "CODE_REQUIRED"
    assert by_api(user, root, code=WRONG).json()["code"] == "WRONG_CODE"
    assert "token" in by_api(user, root, code=code).json()


def test_wrong_codes_lock_the_account_until_an_administrator_resets_it():
    user = staff("finance")
    code = enrolled(user)
    for _attempt in range(2):
        by_page(user, code=WRONG)
        by_api(user, code=WRONG)
    by_api(user)  # The right password alone does not clear the count.
    assert by_api(user, code=WRONG).status_code == 429
    assert (by_api(user, code=code).status_code, by_page(user, code=code)) == (429, False)
    with refused("PERMISSION_DENIED"):
        commands.reset_two_step(by(staff("support")), user, reason="Lost phone")
    commands.reset_two_step(by(superuser()), user, reason="Lost phone")
    assert by_page(user)


def test_the_last_administrator_is_reset_from_the_shell_and_buyers_cannot_enrol():
    enrolled(superuser())
    with refused("OWN_ACCOUNT"):
        commands.reset_two_step(by(superuser()), superuser(), reason="Lost phone")
    call_command("reset_two_step", "root", stdout=StringIO())
    with pytest.raises(CommandError, match="No account named root has"):
        call_command("reset_two_step", "root")
    with refused("PERMISSION_DENIED"):
        commands.turn_on_two_step(by(BuyerFactory()), key=default_key(), code="1")


def test_service_staff_switch_it_through_the_field_api():
    user = packer(FarmFactory())
    api = Api(user, "/api/field/v1/")
    key = api.get("two-step").json()["key"]
    right = {"password": PASSWORD, "key": key, "code": str(totp(bytes.fromhex(key)))}
    for wrong in ({"password": "guess"}, {"code": WRONG}, {"key": "00"}):
        assert api.post("two-step", {**right, **wrong}).status_code == 400
    assert not TOTPDevice.objects.exists()
    token = api.post("two-step", right).json()["token"]
    assert (api.get("me").status_code, by_api(user).json()["code"]) == (401, "CODE_REQUIRED")

    api.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")
    assert api.get("two-step").json() == {"is_on": True}
    assert api.post("two-step", {"password": PASSWORD, "code": WRONG}).json()["code"] == "WRONG_CODE"
    api.post("two-step", {"password": PASSWORD, "code": str(totp(bytes.fromhex(key), drift=1))})
    assert by_api(user).status_code == 200
    assert Api(BuyerFactory(), "/api/field/v1/").get("two-step").status_code == 403


def test_the_database_holds_no_key_in_clear_and_an_old_secret_key_can_be_retired(settings):
    user, key = staff(), default_key()
    TOTPDevice.objects.create(user=user, name="app", key=key)
    import_module("apps.accounts.migrations.0003_seal_two_step_keys").seal_keys(apps, None)
    pending = signed_in(staff()).get(PAGE).context["secret"]
    stored = str(everything()) + str([session.get_decoded() for session in Session.objects.all()])
    assert [secret for secret in (key, b32decode(pending).hex()) if secret in stored] == []

    old, settings.SECRET_KEY = settings.SECRET_KEY, "a-new-key-" * 6
    code = f"{totp(bytes.fromhex(key)):06}"
    assert by_api(user, code=code).json()["code"] == "WRONG_CODE"
    settings.SECRET_KEY_FALLBACKS = [old]
    assert "token" in by_api(user, code=code).json()
    settings.SECRET_KEY_FALLBACKS = []
    assert Authenticator.objects.get().bin_key.hex() == key
