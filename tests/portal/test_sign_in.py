import pytest
from django.test import Client

from apps.accounts import commands
from apps.accounts.commands import issue_reset_link
from apps.accounts.resets import reset_path
from tests.factories import PASSWORD, BuyerFactory, staff, superuser
from tests.helpers import Api, by, fresh, signed_in
from tests.portal.merchants import colleague

pytestmark = pytest.mark.django_db
NEW_PASSWORD = "another-long-password"


def sign_in(site, user, password=PASSWORD):
    typed = {"username": user.username, "password": password, "next": f"/{site}/"}
    return Client().post(f"/{site}/login/", typed, follow=True)


@pytest.mark.parametrize("site", ["admin", "merchant"])
def test_staff_land_on_their_own_site_wherever_they_sign_in(site):
    for user, home in ((colleague(), "/merchant/"), (staff("operator"), "/admin/"), (superuser(), "/admin/")):
        assert sign_in(site, user).wsgi_request.path == home
        assert signed_in(user).get(f"/{site}/", follow=True).wsgi_request.path == home


@pytest.mark.parametrize("kind", ["buyer", "service"])
def test_nobody_else_gets_in(kind):
    user = BuyerFactory(kind=kind)
    assert sign_in("merchant", user).context["form"].errors
    assert signed_in(user).get("/merchant/orders/order/", follow=True).wsgi_request.path == "/merchant/login/"


def test_five_wrong_passwords_lock_the_account_until_a_reset_link_is_used():
    user, client = colleague(), Client()
    for _attempt in range(5):
        sign_in("merchant", user, "wrong")
    assert sign_in("merchant", user).status_code == 429
    issue_reset_link(by(superuser()), user, reason="Asked")
    form_url = client.get(reset_path(fresh(user))).url
    done = client.post(form_url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})
    assert 'href="/merchant/"' in done.text
    assert sign_in("merchant", user, NEW_PASSWORD).wsgi_request.path == "/merchant/"


def test_changing_the_password_stays_in_the_portal_and_revokes_tokens():
    user = colleague()
    client, api = signed_in(user), Api(user)
    assert api.get("me").status_code == 200
    assert '"/admin/' not in client.get("/merchant/password_change/").text
    typed = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    reply = client.post("/merchant/password_change/", typed, follow=True)
    assert reply.wsgi_request.path == "/merchant/password_change/done/"
    assert fresh(user).check_password(NEW_PASSWORD)
    assert api.get("me").status_code == 401


def test_the_language_can_be_switched():
    client = signed_in(colleague(), "zh-hans")
    assert "待我处理" in client.get("/merchant/").text
    assert (
        "Waiting for you" in client.post("/i18n/setlang/", {"language": "en", "next": "/merchant/"}, follow=True).text
    )


def test_a_disabled_account_is_out_at_once():
    user = colleague()
    client = signed_in(user)
    commands.disable_account(by(colleague(user.merchant)), user, reason="Left")
    assert client.get("/merchant/").url.startswith("/merchant/login/")
