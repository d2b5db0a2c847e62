"""A database that cannot be written to, and a secret key that has changed."""

import shutil
from contextlib import closing
from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection

from apps.farm.rights import allocating
from apps.ops.health.writing import forget_probe
from apps.ops.models import WriteProbe
from tests.cloud import offers
from tests.cloud.pickup.desk import clerk, field_api
from tests.factories import PASSWORD, superuser
from tests.helpers import Api, signed_in

pytestmark = pytest.mark.django_db


def health(client):
    forget_probe()
    reply = client.get("/healthz")
    return reply.status_code, reply.json()["status"]


def test_a_disk_with_no_room_left_is_not_ok(client, monkeypatch):
    assert health(client) == (200, "ok")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=32 * 2**20 - 1))
    assert health(client) == (503, "database disk full")


@pytest.mark.django_db(transaction=True)
def test_a_database_that_only_reads_is_not_ok(client):
    switch = "PRAGMA query_only = %d" if connection.vendor == "sqlite" else "SET SESSION tx_read_only = %d"
    if connection.vendor == "mysql" and not connection.mysql_is_mariadb:
        switch = switch.replace("tx_", "transaction_")
    with connection.cursor() as cursor:
        cursor.execute(switch % 1)
        found = health(client)
        cursor.execute(switch % 0)
    assert (found, health(client)) == ((503, "database cannot write"), (200, "ok"))


@pytest.mark.parametrize("cause", [(1114, "The table is full"), ("database or disk is full",)], ids=["MySQL", "SQLite"])
def test_a_request_that_found_no_room_is_reported_though_a_row_can_still_be_rewritten(client, cause):
    def no_room(execute, sql, *arguments):
        if sql.startswith("INSERT"):
            raise OperationalError(*cause)
        return execute(sql, *arguments)

    client.raise_request_exception = False
    with connection.execute_wrapper(no_room):
        client.post("/api/v1/auth/register", {"username": "new", "password": PASSWORD}, "application/json")
    assert health(client) == (503, "database disk full")


@pytest.mark.django_db(transaction=True)
def test_the_probe_does_not_queue_behind_a_long_write(client):
    with closing(connection.copy()) as importer, importer.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("UPDATE core_switch SET version = version + 1")
        assert health(client) == (200, "ok")
    if connection.vendor == "sqlite":
        assert not WriteProbe.objects.exists()
        assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (30_000,)


def test_a_changed_key_is_said_until_the_old_one_is_back_or_forgotten(client, settings):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "mistyped"
    assert health(client) == (200, "secret key changed")
    assert "vouchers and two-step sign-in" in client.get("/healthz").json()["message"]
    admin = signed_in(superuser())
    assert all("SECRET_KEY_FALLBACKS" in admin.get(page).text for page in ("/admin/", "/admin/health/"))
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new", [old]
    assert health(client) == (200, "ok")
    assert "SECRET_KEY" not in signed_in(superuser()).get("/admin/").text
    for lacking_one in (old, "new"):
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = lacking_one, []
        assert health(client) == (200, "secret key changed")
    call_command("forget_old_keys", stdout=StringIO())
    assert health(client) == (200, "ok")


def voucher(pickup):
    return Api(pickup.user).get(f"cloud/pickups/{pickup.pk}/voucher").json()["voucher_code"]


def test_what_the_old_key_made_works_while_it_is_a_fallback(settings):
    pickup, admin = offers.awaiting_pickup(), signed_in(superuser())
    desk, code = field_api(clerk(pickup.pickup_point)), voucher(pickup)
    handing = (f"pickups/{pickup.pk}/verify", {"voucher_code": code, "quantity": "1"})
    first = desk.post(*handing, key="once")
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new", [settings.SECRET_KEY]
    assert (voucher(pickup), admin.get("/admin/jsi18n/").status_code) == (code, 200)
    assert desk.post("pickups/lookup", {"voucher_code": code}).json()["id"] == pickup.pk
    again = desk.post(*handing, key="once")
    assert (again["Idempotent-Replay"], again.json()) == ("true", first.json())
    assert (desk.post(*handing).status_code, pickup.verifications.count()) == (200, 2)


def test_a_reservation_is_confirmed_across_a_change_of_key(settings):
    reservation = SimpleNamespace(_meta=WriteProbe._meta, allocation_no="A1", version=1, reservation_token_hash="")
    token = allocating.reservation_token(reservation)
    reservation.reservation_token_hash = allocating.token_hash(token)
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new", [settings.SECRET_KEY]
    assert allocating.reservation_token(reservation) == token


def test_without_the_old_key_a_buyer_opens_a_new_voucher_that_works(settings):
    pickup = offers.awaiting_pickup()
    desk, old = field_api(clerk(pickup.pickup_point)), voucher(pickup)
    settings.SECRET_KEY = "new"
    codes = (old, voucher(pickup))
    assert [desk.post("pickups/lookup", {"voucher_code": code}).status_code for code in codes] == [404, 200]
