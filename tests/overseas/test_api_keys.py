import re

import pytest
from django.test import Client

from apps.accounts import commands as accounts
from apps.accounts.resets import link_tokens
from apps.core.api.rates import Rate
from apps.core.commands import require_second_person
from apps.core.models import AuditLog
from apps.overseas.resources.keys import commands
from apps.overseas.resources.models import ApiKey
from tests.factories import PASSWORD, staff, superuser
from tests.helpers import Api, by, everything, fresh, record_url, refused, signed_in, submit
from tests.overseas.site import Site, seen

SLOT = {"locationCode": "Z1", "zoneCode": "Z"}


def script(secret, root="/api/platform/v1/"):
    api = Api(root=root)
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    return api


def key_of(site, maker=None, **options):
    return commands.create_key(by(maker or site.boss), site.warehouse, name="Order sync", **options)


def slots(site):
    return f"warehouse-admin/{site.warehouse.pk}/locations"


def move(code, pallet):
    return {"locationCode": code, "reason": "Tidying", **seen(pallet)}


def status_of(key):
    return script(key.secret).get("inventory/pallets").status_code


def test_it_is_shown_once_and_stored_nowhere(site):
    office, typed = signed_in(site.boss), {"name": "Order sync", "access": "read", "request_key": "a" * 32}
    page = office.get(submit(office, commands.create_key, site.warehouse, **typed).url).text
    (secret,) = re.findall(r"fcapi_[0-9a-f]{64}", page)
    assert secret not in office.get(submit(office, commands.create_key, site.warehouse, **typed).url).text
    assert secret[12:] not in str(everything())
    assert ApiKey.objects.get().last_used_at is None
    assert script(secret).get(slots(site)).status_code == 200
    assert "127.0.0.1" in office.get(record_url(ApiKey.objects.get())).text
    assert script(secret[:-1]).get(slots(site)).status_code == 401


def test_only_a_writing_key_writes_and_the_audit_names_it(site):
    reader, writer, pallet = key_of(site), key_of(site, access="write"), site.received()
    assert script(reader.secret).post(slots(site), SLOT).json()["message"] == "This API key can only read."
    assert script(writer.secret).post(slots(site), SLOT).status_code == 201
    moved = script(writer.secret).post(f"inventory/pallets/{pallet.pk}/move", move("Z1", pallet))
    assert moved.status_code == 200
    entries = [entry for entry in AuditLog.objects.order_by("pk") if entry.api_key]
    assert {(entry.operator_id, entry.api_key) for entry in entries} == {(site.boss.pk, str(writer))}
    assert {entry.action_code for entry in entries} >= {"OS_LOCATION_CREATE", "OS_MOVE"}
    for row in (entries[0], site.warehouse):
        assert f"by API key {writer}" in signed_in(superuser()).get(record_url(row)).text


@pytest.mark.parametrize("maker", [superuser, lambda: staff("overseas", "finance")], ids=["superuser", "wide scope"])
def test_it_reaches_one_warehouse_and_few_permissions_whoever_made_it(site, maker):
    abroad, key = Site(code="HAM1"), key_of(site, maker(), access="write")
    here, there, api = site.received(), abroad.received(), script(key.secret)
    assert [row["id"] for row in api.get("inventory/pallets").json()["results"]] == [here.pk]
    assert api.post(slots(abroad), SLOT).status_code == 404
    assert api.post(f"inventory/pallets/{there.pk}/move", move("A0", there)).status_code == 404
    user = key.created_by
    user.acting_key = key.limits()
    assert user.has_perm("inventory.plan_inbound", site.warehouse)
    assert not user.has_perm("inventory.plan_inbound", abroad.warehouse)
    for perm in (
        "inventory.approve_count",
        "resources.manage_apikey",
        "resources.manage_operators",
        "core.export_lists",
    ):
        assert not user.has_perm(perm)
    with refused("SECOND_PERSON_REQUIRED"):
        require_second_person(by(user), key.created_by_id)


def test_it_opens_no_other_api_or_page(site):
    secret = key_of(site, superuser(), access="write").secret
    for path in ("v1/me", "field/v1/me", "pda/v1/pallets", "pda/v1/warehouses", "platform/v1/operations"):
        assert script(secret, "/api/").get(path).status_code == 401, path
    assert Client().get("/admin/", headers={"Authorization": f"Bearer {secret}"}).status_code == 302


def test_it_stops_when_it_expires_or_a_colleague_revokes_it(site, time):
    brief, lasting = key_of(site, days=1), key_of(site)
    time.skip(days=1)
    assert (status_of(brief), status_of(lasting)) == (401, 200)
    with refused("NOT_FOUND"):
        commands.revoke_key(by(Site(code="HAM1").boss), lasting, reason="Spite")
    commands.revoke_key(by(staff("overseas")), lasting, reason="Leaked")
    assert status_of(lasting) == 401


def test_it_works_only_while_its_maker_supervises_the_warehouse(site):
    key = key_of(site)
    accounts.revoke_scope(by(None), site.boss.scopes.get(), reason="Moved")
    assert status_of(key) == 401
    assert "no longer supervises" in signed_in(superuser()).get(record_url(key)).text
    accounts.grant_scope(by(None), site.boss, domain="overseas", root=site.warehouse)
    assert status_of(key) == 200
    site.boss.groups.set(staff("warehouse").groups.all())
    assert status_of(key) == 401


def test_disabling_its_maker_or_resetting_their_password_revokes_it_for_good(site):
    first = key_of(site)
    accounts.disable_account(by(superuser()), site.boss, reason="Stolen laptop")
    accounts.enable_account(by(superuser()), site.boss)
    second = key_of(site)
    assert (status_of(first), status_of(second)) == (401, 200)
    boss = accounts.issue_reset_link(by(superuser()), site.boss, reason="Stolen again")
    accounts.set_password_by_link(by(None), boss, token=link_tokens.make_token(boss), password=PASSWORD)
    assert (fresh(second).status, status_of(second)) == ("revoked", 401)


def test_each_key_has_a_rate_of_its_own(site, monkeypatch):
    monkeypatch.setitem(Rate.THROTTLE_RATES, "user", "2/day")
    busy, other = key_of(site), key_of(site)
    assert [status_of(key) for key in (busy, busy, busy, other)] == [200, 200, 429, 200]
    assert site.platform().get("inventory/pallets").status_code == 200


def test_who_may_make_one_and_how_many(site, monkeypatch):
    monkeypatch.setattr(commands, "MAX_KEYS", 1)
    with refused("PERMISSION_DENIED"):
        key_of(site, staff("warehouse"))
    with refused("NOT_FOUND"):
        key_of(site, Site(code="HAM1").boss)
    key_of(site)
    with refused("TOO_MANY_KEYS"):
        key_of(site)
