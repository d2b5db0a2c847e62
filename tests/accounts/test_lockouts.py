"""Wrong passwords lock out their sender, not the account's owner."""

from datetime import timedelta

import pytest
from axes.models import AccessAttempt, AccessLog
from django.db.models import F
from django.test import Client

from tests.accounts.codes import WRONG, enrolled
from tests.factories import PASSWORD, BuyerFactory, staff
from tests.helpers import Api, signed_in

pytestmark = pytest.mark.django_db
DOORS = ["/admin/login/", "/merchant/login/", "/api/v1/auth/login", "/api/field/v1/auth/login"]
IN, REFUSED, LOCKED = "in", "refused", "locked"


def attempt(user, address, password=PASSWORD, door=DOORS[2], client=None, **more):
    typed = {"username": getattr(user, "username", user), "password": password, **more}
    is_api = door.startswith("/api/")
    options = {"content_type": "application/json"} if is_api else {}
    status = (client or Client()).post(door, typed, REMOTE_ADDR=address, **options).status_code
    return LOCKED if status == 429 else IN if status == (200 if is_api else 302) else REFUSED


def wait(**delta):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(**delta))


@pytest.mark.parametrize("door", DOORS)
def test_the_sender_is_locked_out_at_every_door_and_the_owner_is_not(door):
    user = staff("operator")
    assert [attempt(user, "192.0.2.1", "wrong", door) for _ in range(5)] == [REFUSED] * 4 + [LOCKED]
    assert attempt(user, "192.0.2.2", door=door) == IN
    assert {attempt(user, "192.0.2.1", door=other) for other in DOORS} == {LOCKED}
    assert attempt(BuyerFactory(), "192.0.2.1") == IN


@pytest.mark.parametrize("door", DOORS[::2])
def test_wrong_codes_lock_out_their_sender_alone(door):
    user = staff("operator")
    code = enrolled(user)
    assert [attempt(user, "192.0.2.1", door=door, code=WRONG) for _ in range(5)] == [REFUSED] * 4 + [LOCKED]
    assert [attempt(user, address, door=door, code=code) for address in ("192.0.2.1", "192.0.2.2")] == [LOCKED, IN]


def test_the_owners_browser_gets_in_from_the_senders_own_address():
    user, owner, guesser = BuyerFactory(), Client(), Client()
    assert attempt(user, "192.0.2.9", client=owner) == attempt(BuyerFactory(), "192.0.2.1", client=guesser) == IN
    for _ in range(5):
        attempt(user, "192.0.2.1", "wrong")
    assert [attempt(user, "192.0.2.1", client=client) for client in (owner, guesser)] == [IN, LOCKED]
    assert [attempt(user, f"10.0.0.{n}", "wrong", client=owner) for n in range(5)] == [REFUSED] * 4 + [LOCKED]


def test_a_sender_is_the_address_behind_the_proxy_or_a_whole_ipv6_network(settings):
    settings.REST_FRAMEWORK = {**settings.REST_FRAMEWORK, "NUM_PROXIES": 1}
    user = BuyerFactory()

    def forwarded(addresses, password):
        return attempt(user, "10.0.0.1", password, client=Client(headers={"X-Forwarded-For": addresses}))

    assert [forwarded(f"192.0.2.{n}, 2001:db8::{n}", "wrong") for n in range(5)] == [REFUSED] * 4 + [LOCKED]
    assert forwarded("2001:db8:0:1::1", PASSWORD) == IN


def test_guesses_from_many_addresses_get_one_try_in_30_seconds_and_known_senders_do_not_wait():
    browser = Client()
    browser.post("/api/v1/auth/register", {"username": "ann", "password": PASSWORD}, "application/json")
    assert [attempt("ann", f"10.0.0.{n}", "wrong") for n in range(12)] == [REFUSED] * 10 + [LOCKED] * 2
    reply = Api().post("auth/login", {"username": "ann", "password": PASSWORD}, REMOTE_ADDR="192.0.2.1")
    assert f"in {reply['Retry-After']} seconds" in reply.json()["message"]
    assert (attempt("ann", "127.0.0.1"), attempt("ann", "192.0.2.2", client=browser)) == (IN, IN)
    wait(seconds=30)
    attempt("ann", "10.0.1.1", "wrong")
    assert (attempt("ann", "192.0.2.1"), AccessAttempt.objects.count()) == (LOCKED, 11)
    wait(seconds=30)
    assert attempt("ann", "192.0.2.1") == IN


def test_guesses_at_a_code_are_slowed_more():
    user = staff()
    code = enrolled(user)
    for n in range(10):
        attempt(user, f"10.0.0.{n // 2}", code=WRONG)
    wait(seconds=120)
    assert attempt(user, "192.0.2.1", code=code) == LOCKED
    wait(seconds=60)
    assert attempt(user, "192.0.2.1", code=code) == IN


def test_an_address_that_tries_many_accounts_waits_a_minute():
    regular, newcomer = BuyerFactory(), BuyerFactory()
    attempt(regular, "192.0.2.1")
    tried = {"ip_address": "192.0.2.1", "failures_since_start": 1}
    AccessAttempt.objects.bulk_create(AccessAttempt(username=f"name-{n}", **tried) for n in range(58))
    assert [attempt(name, "192.0.2.1", "wrong") for name in "abc"] == [REFUSED, REFUSED, LOCKED]
    assert (attempt(regular, "192.0.2.1"), attempt(newcomer, "192.0.2.1")) == (IN, LOCKED)
    wait(seconds=60)
    assert attempt(newcomer, "192.0.2.1") == IN


@pytest.mark.parametrize("door", ["api", "admin"])
def test_a_stolen_session_cannot_guess_the_password_by_changing_it(door):
    user, new = staff("operator"), "another-long-password"
    client, path = (Api(user), "auth/password") if door == "api" else (signed_in(user), "/admin/password_change/")
    typed = {"new_password": new} if door == "api" else {"new_password1": new, "new_password2": new}
    replies = [client.post(path, {"old_password": old, **typed}) for old in ["a-guess"] * 5 + [PASSWORD]]
    assert [reply.status_code == 429 for reply in replies] == [False] * 4 + [True] * 2
    stored = str(list(AccessAttempt.objects.values_list()))
    assert ("a-guess" in stored, new in stored, attempt(user, "192.0.2.2")) == (False, False, IN)


def test_only_the_latest_senders_are_remembered():
    user = BuyerFactory()
    for n in range(12):
        attempt(user, f"10.0.0.{n}")
    known = list(AccessLog.objects.values_list("ip_address", flat=True))
    assert (len(known), "10.0.0.1" in known, "10.0.0.2" in known) == (20, False, True)
