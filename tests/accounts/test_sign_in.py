import re
from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from knox.models import AuthToken

from apps.accounts import commands
from apps.accounts.models import User
from tests.factories import PASSWORD, BuyerFactory, staff, superuser
from tests.helpers import Api, by, everything, signed_in, submit

pytestmark = pytest.mark.django_db
NEW_PASSWORD = "another-long-password"


def log_in(user, password=PASSWORD):
    return Api().post("auth/login", {"username": user.username, "password": password})


def me(token):
    return Api().get("me", HTTP_AUTHORIZATION=f"Bearer {token}")


def test_a_buyer_registers_and_cannot_choose_to_be_more():
    wishes = {"is_staff": True, "is_superuser": True, "kind": "platform"}
    reply = Api().post("auth/register", {"username": "new", "password": PASSWORD, **wishes})
    user = User.objects.get()
    assert (reply.status_code, user.is_buyer, user.is_staff, user.is_superuser) == (201, True, False, False)
    assert me(reply.json()["token"]).json()["username"] == "new"
    assert PASSWORD not in str(everything())


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"username": "TAKEN"}, "USERNAME_TAKEN"),
        ({"password": "12345678"}, "WEAK_PASSWORD"),
        ({"username": "a b"}, "INVALID_INPUT"),
        ({"phone": "call me"}, "INVALID_INPUT"),
    ],
)
def test_bad_registrations_name_their_cause(change, code):
    BuyerFactory(username="taken")
    assert Api().post("auth/register", {"username": "new", "password": PASSWORD, **change}).json()["code"] == code
    assert User.objects.count() == 1


def test_a_token_ends_by_expiry_or_sign_out():
    user = BuyerFactory()
    first, second = (log_in(user).json()["token"] for _ in range(2))
    assert Api().post("auth/logout", HTTP_AUTHORIZATION=f"Bearer {first}").status_code == 204
    assert (me(first).status_code, me(second).status_code) == (401, 200)
    AuthToken.objects.update(expiry=timezone.now())
    assert me(second).status_code == 401


@pytest.mark.parametrize("token", ["", "nonsense", "\xff\xfe", "a b"])
def test_a_malformed_token_is_a_401(token):
    assert me(token).status_code == 401


def test_five_wrong_passwords_lock_out_their_sender_for_a_while(client):
    user, other = staff("operator"), BuyerFactory()
    assert [log_in(user, "wrong").status_code for _ in range(5)] == [401] * 4 + [429]
    assert log_in(user).json()["code"] == "ACCOUNT_LOCKED"
    assert client.post("/admin/login/", {"username": user.username, "password": PASSWORD}).status_code == 429
    assert log_in(other).status_code == 200
    assert "wrong" not in str(list(AccessAttempt.objects.values_list()))
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert log_in(user).status_code == 200


def test_signing_in_clears_the_count_of_failures():
    user = BuyerFactory()
    for _round in range(2):
        assert {log_in(user, "wrong").status_code for _ in range(4)} == {401}
        assert log_in(user).status_code == 200


def test_changing_the_password_revokes_every_token():
    user = BuyerFactory()
    api = Api(user)
    assert (
        api.post("auth/password", {"old_password": "x", "new_password": NEW_PASSWORD}).json()["code"]
        == "WRONG_PASSWORD"
    )
    reply = api.post("auth/password", {"old_password": PASSWORD, "new_password": NEW_PASSWORD})
    assert (api.get("me").status_code, me(reply.json()["token"]).status_code) == (401, 200)
    assert (log_in(user).status_code, log_in(user, NEW_PASSWORD).status_code) == (401, 200)


def test_changing_the_password_in_the_admin_revokes_every_token_too():
    user = staff("operator")
    api, typed = Api(user), {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    client = signed_in(user)
    assert client.post("/admin/password_change/", typed).status_code == 302
    assert (api.get("me").status_code, client.get("/admin/").status_code) == (401, 200)


def test_a_reset_link_works_once_lifts_a_lockout_and_is_stored_nowhere():
    user, support = BuyerFactory(), signed_in(staff("support"))
    for _ in range(5):
        log_in(user, "wrong")
    page = support.get(submit(support, commands.issue_reset_link, user, reason="Called us").url).text
    link = re.search(r"/reset/[\w-]+/([\w-]+)/", page)
    assert link[1] not in str(everything())

    visitor = Client()
    form_url = visitor.get(link[0]).url
    visitor.post(form_url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})
    assert log_in(user, NEW_PASSWORD).status_code == 200
    assert not Client().get(link[0], follow=True).context["validlink"]


def test_disabling_an_account_takes_effect_on_its_next_request():
    user = staff("operator")
    api, client = Api(user), signed_in(user)
    assert (api.get("me").status_code, client.get("/admin/").status_code) == (200, 200)
    commands.disable_account(by(superuser()), user, reason="Left")
    assert (api.get("me").status_code, client.get("/admin/").status_code, log_in(user).status_code) == (401, 302, 401)
    commands.enable_account(by(superuser()), user)
    assert log_in(user).status_code == 200


def test_bootstrap_creates_an_administrator_and_a_reviewer_once():
    output = StringIO()
    call_command("bootstrap", stdout=output)
    passwords = dict(re.findall(r"^  (\w+): (\S+)$", output.getvalue(), re.MULTILINE))
    admin, reviewer = (User.objects.get(username=name) for name in ("admin", "reviewer"))
    assert [user.check_password(passwords[user.username]) for user in (admin, reviewer)] == [True, True]
    assert (admin.is_superuser, reviewer.is_superuser, reviewer.has_perm("wallets.review_topup")) == (True, False, True)
    with pytest.raises(CommandError, match="already"):
        call_command("bootstrap")
