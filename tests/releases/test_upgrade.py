"""The demo as each release wrote it, after today's `fengcang upgrade`. Its people then go on with their work."""

import json
import shutil
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from django.db import connection
from django.test import Client

from apps.accounts.models import User
from apps.attachments.models import Attachment
from apps.catalog.models import Product
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.models import Buyback
from apps.core import clock
from apps.core.commands import COMMANDS
from apps.core.models import Freeze
from apps.ops.backups import database
from apps.ops.models import Upgrade
from apps.orders.models import Order
from apps.wallets.models import Wallet, Withdrawal
from config import __version__
from tests.cloud.cycle import balance
from tests.factories import PASSWORD
from tests.helpers import Api, Time, fresh, submit
from tests.installs import Install, as_default_database, empty_database
from tests.portal import merchants
from tests.releases import facts, lots, phones, providers, shipments
from tests.releases.kept import RELEASES, backup_of

pytestmark = pytest.mark.process
ROOT = Path(__file__).parents[2]
# An upgrade is itself recorded, flips the switches, and brings the templates of new messages.
GROWING = {"notifications.template", "console.upgrade", "core.auditlog", "core.statetransition"}
# Cells that an upgrade may change. A migration that moves data adds its columns here, and a test of where they went.
CHANGING = {"core_switch.version", "core_switch.updated_at", "core_switch.reason", "core_democlock.offset"}
# The ready-made roles are the release's own, and may lose a permission.
CHANGING |= {f"auth_group_permissions.{column}" for column in ("id", "group_id", "permission_id")}
# Only the job that copied refunds to freight orders read these.
CHANGING |= {"eb_farm_cloud_freight_order.refund_version", "eb_farm_fulfillment_freight_order.refund_version"}
# They went to the orders' parcels: see `shipments`.
CHANGING |= {f"orders_order.{column}" for column in ("carrier", "tracking_no", "receipt_due_at")}
# Each number got its one spelling: see `phones`.
CHANGING |= set(phones.COLUMNS)
# A closed refund goes on under a new number: see `providers`.
CHANGING |= providers.COLUMNS


def cells():
    """`table.column` -> id -> value, for whatever tables the database has."""
    found = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            key = connection.introspection.get_primary_key_column(cursor, table)
            cursor.execute(f"SELECT `{key}`, `{table}`.* FROM `{table}`")
            rows = cursor.fetchall()
            for index, (column, *_facts) in enumerate(cursor.description):
                found[f"{table}.{column}"] = {row[0]: row[index] for row in rows}
    return found


def altered(before, after):
    return {column for column, values in before.items() if values.items() - after.get(column, {}).items()}


@pytest.fixture(params=RELEASES)
def released(request, tmp_path, settings, django_db_blocker):
    """An install with the release's database, uploads and key, whose clock stands where the release left it."""
    backup, home = backup_of(request.param, connection.vendor, tmp_path), tmp_path / "home"
    manifest = json.loads((backup / "manifest.json").read_text())
    shutil.copytree(backup, home, ignore=shutil.ignore_patterns("database.*"))
    settings.SECRET_KEY, settings.MEDIA_ROOT = (home / "secret_key").read_text(), home / "uploads"
    with django_db_blocker.unblock(), empty_database() as url:
        install = Install(ROOT, home, url)
        with as_default_database(install.database_url):
            if connection.display_name != manifest["database"]:
                pytest.skip(f"{request.param} was kept on {manifest['database']}")
            database.load(backup / database.file_name())
            behind = datetime.fromisoformat(manifest["taken_at"]) - clock.now()
            with connection.cursor() as cursor:
                cursor.execute("UPDATE core_democlock SET `offset` = %s", [int(behind.total_seconds() * 10**6)])
            clock.forget_offset()
            yield install


def test_it_opens_whole_and_its_work_goes_on(released):
    shipments.add_harder_cases()
    phones.misspell()
    with_wechat = providers.add_cases()
    before, shipped = cells(), shipments.as_released()
    assert "Verified and recorded" in released.fengcang("upgrade", "--by=ops", "--rollback-point=backup", "--wait=0")
    released.fengcang("maintenance", "off")
    after = cells()
    assert altered(before, after) - CHANGING == set()
    phones.assert_respelled(before, after)
    shipments.assert_moved(shipped)
    lots.assert_given()
    providers.assert_carried_over(*with_wechat)
    assert_same_totals(json.loads((released.home / "facts.json").read_text())["totals"])
    assert Upgrade.objects.values_list("release", "kind").latest("pk") == (__version__, Upgrade.Kind.OFFLINE)
    outlets = {pk for ids in Batch.objects.values_list("resale_sku__product", "buyback_sku__product") for pk in ids}
    generated = Product.objects.filter(is_generated=True)
    assert outlets <= set(generated.values_list("pk", flat=True))
    assert set(generated.values_list("merchant__is_platform", flat=True)) == {True}

    look_around()
    hand_over_a_pickup()
    finish_the_withdrawals()
    finish_the_orders()
    finish_the_batches()
    assert "checks passed" in released.fengcang("verify")


def assert_same_totals(released):
    """Today's models read what the release counted, under the labels that it gave them."""
    now = facts.totals(without=shipments.NEW_ROWS | lots.NEW_ROWS)
    kept = {label: totals for label, totals in released.items() if label not in GROWING}
    assert {label: {name: now[label][name] for name in totals} for label, totals in kept.items()} == kept
    assert sum(totals["rows"] for totals in kept.values()) > 10_000


def browser_of(username, site="admin"):
    client = Client()
    assert client.post(f"/{site}/login/", {"username": username, "password": PASSWORD}).status_code == 302
    assert client.get(f"/{site}/").status_code == 200
    return client


def phone_of(username, root="/api/v1/"):
    api = Api(root=root)
    token = api.post("auth/login", {"username": username, "password": PASSWORD}).json()["token"]
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")
    return api


def do(client, code, row=None, **data):
    reply = submit(client, COMMANDS[code], row, **data)
    assert reply.status_code == 302, (code, reply.context and reply.context["form"].errors)


def frozen_ids(model):
    return Freeze.objects.filter(target_type=model._meta.label_lower, lifted_at=None).values("target_id")


def look_around():
    browser_of("merchant", "merchant")
    assert phone_of("field", "/api/field/v1/").get("tasks").json()["results"]
    picture = Attachment.objects.filter(is_public=True).earliest("pk")
    assert Client().get(f"/images/{picture.stored_name}").getvalue()


def hand_over_a_pickup():
    """Its voucher depends on the install's key."""
    pickup = Pickup.objects.get(status="pending")
    voucher = phone_of(pickup.user.username).get(f"cloud/pickups/{pickup.pk}/voucher").json()["voucher_code"]
    do(browser_of("operator"), "CW_PICKUP_VERIFY", pickup, voucher_code=voucher, quantity=pickup.remaining_qty)
    assert fresh(pickup).status == "verified"


def finish_the_withdrawals():
    waiting = list(Withdrawal.objects.filter(status__in=["pending_review", "pending_payout", "paying"]))
    assert {withdrawal.status for withdrawal in waiting} == {"pending_review", "pending_payout", "paying"}
    reviewer, finance = browser_of("reviewer"), browser_of("finance")
    for withdrawal in Withdrawal.objects.filter(status="pending_review"):
        do(reviewer, "WALLET_WITHDRAWAL_APPROVE", withdrawal)
    do(finance, "WALLET_PAYOUT_EXPORT")
    for withdrawal in Withdrawal.objects.filter(status="paying"):
        do(finance, "WALLET_WITHDRAWAL_PAID", withdrawal, reference=f"BANK-{withdrawal.pk}")
    # One waits on, as it did: its buyer is in debt.
    (unpaid,) = [withdrawal for withdrawal in map(fresh, waiting) if withdrawal.status != "succeeded"]
    assert (unpaid.status, Wallet.objects.get(user=unpaid.user).owed > 0) == ("pending_payout", True)


def finish_the_orders():
    """All but one that an incident has frozen, and one that waits for its refund."""
    unshipped = Order.objects.filter(status="pending_shipment", refund_status="none")
    orders = list(unshipped.exclude(pk__in=frozen_ids(Order)))
    operator = browser_of("operator")
    for order in orders:
        label = {"carrier": "顺丰速运", "tracking_no": f"SF{order.pk:013}"}
        if order.is_a_merchants:
            seller = browser_of(User.objects.filter(merchant=order.merchant).earliest("pk").username, "merchant")
            assert merchants.run(seller, COMMANDS["ORDER_SHIP"], order, **label).status_code == 302
        else:
            do(operator, "ORDER_SHIP", order, **label)
        assert phone_of(order.user.username).post(f"orders/{order.pk}/receive").status_code == 200
    Time().advance(minutes=1)
    assert [fresh(order).status for order in orders] == ["received"] * 4
    on_its_way = Order.objects.filter(status="shipped", refund_status="none").earliest("pk")
    assert phone_of(on_its_way.user.username).post(f"orders/{on_its_way.pk}/receive").json()["status"] == "received"


def finish_the_batches():
    """A buyer joins the sale that was running, and every batch that was under way is bought back."""
    buyer, account = phone_of("buyer"), User.objects.get(username="buyer")
    running = next(sale for sale in buyer.get("cloud/activities").json()["results"] if sale["phase"] == "running")
    terms = buyer.post("cloud/confirmations", {"activity_sku_id": running["skus"][0]["id"], "quantity": "1"}).json()
    purchase = buyer.post("cloud/purchases", {"confirmation_token": terms["confirmation_token"]}).json()
    had = balance(account)
    assert buyer.post(f"group-orders/{purchase['group_order']['id']}/pay", {"method": "balance"}).status_code == 200
    assert had - balance(account) == Decimal(running["skus"][0]["activity_unit_price"])
    assert buyer.post(f"cloud/purchases/{purchase['id']}/choice", {"disposition": "consign"}).status_code == 200

    under_way = list(Batch.objects.exclude(status="closed").order_by("pk"))
    for _month in range(6):
        Time().advance(days=30)
    do(browser_of("finance"), "CW_BUYBACK_RECALCULATE", Buyback.objects.get(status="rejected"), reason="Checked")
    reviewer = browser_of("reviewer")
    for batch in Batch.objects.filter(status="buying_back"):
        do(reviewer, "CW_BUYBACK_APPROVE_BATCH", batch)
    Time().advance(minutes=1)
    frozen = Holding.objects.get(pk__in=frozen_ids(Holding))  # Its batch waits for it.
    assert len(under_way) == 13
    assert [batch for batch in under_way if fresh(batch).status != "closed"] == [frozen.batch]
